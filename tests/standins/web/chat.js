// The life of a chat page, faults included. A site supplies its markup and its transport:
//   editor            {read(), write(text)}; it calls chat.edited() and chat.submit()
//   thread            the element that holds the turns
//   mounted           how many turns stay in the page
//   drawTurn(turn, index)   creates or updates turn.nodes
//   drawControls({stoppable, filled})
//   load(conversation, cursor)   resolves to its stored turns. If there are more, the list has a
//                     `cursor`, and `newer` if those come after it
//   grows             optional: when scrolled, it keeps every turn in the page
//   chatRow           optional: see chat-list.js
//   onShow(conversation)   optional: it has taken over the page
//   send(turn), resume(turn)   resolve once the reply is over, for better or worse
//   stop(turn)
//   attachments       optional: an `Attachments`, whose accepted items become turn.files
// A turn's `owner` is its conversation (see chat-list.js), which need not be the one that is shown.
import { reportToAnalytics } from "./analytics.js";
import { ChatList } from "./chat-list.js";
import { t } from "./labels.js";
import { showLimitDialog } from "./limit.js";
import { rescramble } from "./scrambling.js";
import { Scrolling } from "./scrolling.js";
import { faults, report, settings, sleep } from "./settings.js";

const STOP_LINGERS_S = 0.1;

export class Chat {
  list;
  shown;
  #scrolling = null;
  // The visit whose history is awaited, if any.
  #loading = null;
  #nodes = [];
  #deadPresses = faults.dead_presses;
  #frameRequested = false;
  #savedText = "";

  constructor(site) {
    this.site = site;
    this.list = new ChatList((conversation) => this.#visit(conversation), site.chatRow);
    this.shown = this.list.arrive();
    if (faults.reversed_thread) site.thread.style.cssText = "display: flex; flex-direction: column-reverse";
    if (faults.scrolls) {
      this.#scrolling = new Scrolling(site.thread, site.grows);
      addEventListener("scroll", () => (site.grows || this.draw(), this.#loadMore()));
    }
    if (faults.limit_dialog) showLimitDialog(faults.limit_dialog);
    if (faults.asks_before_unload) {
      addEventListener("beforeunload", (event) => event.preventDefault());
    }
    addEventListener("click", ({ target }) => {
      // A client has no business with a button that has no handler.
      const button = target.closest("button");
      if (button && !button.onclick && !button.matches("[data-pick], [data-more]")) {
        report("press", { label: button.ariaLabel ?? button.textContent });
      }
    });
  }

  get current() {
    return this.shown.current;
  }

  async open() {
    const conversation = this.shown;
    for (const { id } of faults.prefetches ? settings.chats.listed : []) {
      if (id !== conversation.id) await this.site.load({ id, turns: [] });
    }
    this.#visit(conversation);
    if (conversation.id) return this.#show(conversation);
    this.list.reopenLast();
    if (!faults.saves_drafts || !settings.draft) return;
    await sleep(faults.draft_delay_s);
    this.site.editor.write(settings.draft + this.site.editor.read());
  }

  edited() {
    const text = this.site.editor.read();
    if (faults.saves_drafts && text !== this.#savedText) {
      this.#savedText = text;
      report("draft", { text, stamp: performance.timeOrigin + performance.now() });
    }
    this.#drawControls();
  }

  async submit() {
    const prompt = this.site.editor.read();
    if (!prompt.trim() || this.current || this.#deadPresses-- > 0) return;
    const turn = newTurn({
      owner: this.shown,
      prompt: faults.alters_prompt ? prompt.slice(0, prompt.length / 2) : prompt,
      files: this.site.attachments?.take() ?? [],
    });
    const reply = this.site.send(turn);
    if (faults.analytics) reportToAnalytics(prompt);
    // The page is not busy yet, so a second press in this time sends a second message.
    if (faults.accept_delay_s) await sleep(faults.accept_delay_s);
    this.site.editor.write("");
    turn.owner.turns.push(turn);
    await this.#run(turn, reply);
  }

  async stop() {
    const turn = this.current;
    if (!turn?.stoppable) return;
    await turn.identified;
    this.site.stop(turn);
  }

  // False if the response is a refusal, which the page has then dealt with.
  async accepted(turn, response) {
    if (response.ok) return true;
    if ((await response.json()).reload) location.reload();
    else turn.error = t(response.status === 429 ? "Too many requests." : "Something went wrong.");
    return false;
  }

  async flicker(turn, footerSeconds) {
    turn.quietAt = turn.text;
    turn.falseFooter = footerSeconds > 0;
    await sleep(footerSeconds);
    turn.falseFooter = false;
    this.draw();
  }

  confirmPaint(turn) {
    turn.confirmPaint = true;
  }

  draw() {
    if (!faults.paints_on_frames) return this.#paint();
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.#paint();
    });
  }

  // The thread that is on screen stays there, and takes the sends, until the history has come.
  async #visit(conversation) {
    const visit = (this.#loading = {});
    this.list.mark(null);
    const outdated = conversation.turns.filter((turn) => turn !== conversation.current);
    const stored = conversation.id && (await this.site.load(conversation));
    if (this.#loading !== visit) return;
    this.#loading = null;
    if (!stored) return this.#show(conversation);

    // The page knows more than the history does of a turn that it has been following.
    const live = conversation.turns.filter((turn) => !outdated.includes(turn));
    const restore = (fields) => newTurn({ ...fields, owner: conversation, finished: !fields.running });
    const turns = stored.map((fields) => live.find((turn) => isSame(turn, fields)) ?? restore(fields));
    conversation.turns = [...new Set([...turns, ...live])];
    Object.assign(conversation, { cursor: stored.cursor, newer: stored.newer });
    this.#show(conversation);
    if (this.#scrolling && !stored.newer) scrollTo(0, document.documentElement.scrollHeight);
    const last = turns.findLast((turn) => !live.includes(turn));
    if (last?.running && !conversation.current) await this.#run(last, this.site.resume(last));
  }

  async #loadMore() {
    const conversation = this.shown;
    const { cursor, newer } = conversation;
    if (!cursor || this.#scrolling.edge !== (newer ? "bottom" : "top")) return;
    conversation.cursor = null;
    const stored = await this.site.load(conversation, cursor);
    const turns = stored.map((fields) => newTurn({ ...fields, owner: conversation, finished: true }));
    conversation.turns = newer ? [...conversation.turns, ...turns] : [...turns, ...conversation.turns];
    if (newer) this.#paint();
    else this.#scrolling.keepingPlace(() => this.#paint());
    conversation.cursor = stored.length ? stored.cursor : cursor;
  }

  #show(conversation) {
    this.shown = conversation;
    this.site.onShow?.(conversation);
    this.draw();
  }

  async #run(turn, reply) {
    turn.owner.current = turn;
    this.draw();
    sleep(faults.stop_delay_s).then(() => {
      turn.stoppable = true;
      this.draw();
    });
    await reply;
    this.draw();
    if (turn.stoppable) await sleep(STOP_LINGERS_S);
    turn.owner.current = null;
    this.draw();
    turn.over.resolve();
  }

  #paint() {
    const { thread } = this.site;
    const mounted = faults.shows_one_turn ? 1 : this.site.mounted;
    const [first, end] = this.#scrolling?.range(this.shown.turns) ?? [Math.max(0, this.shown.turns.length - mounted)];
    const turns = this.shown.turns.slice(first, end);
    turns.forEach((turn, offset) => this.site.drawTurn(turn, first + offset));
    const nodes = turns.flatMap((turn) => turn.nodes);
    if (faults.reversed_thread) nodes.reverse();
    for (const node of this.#nodes) if (!nodes.includes(node)) node.remove();
    this.#nodes = nodes;
    let place = thread.firstElementChild;
    for (const node of nodes) {
      if (node === place) place = node.nextElementSibling;
      else thread.insertBefore(node, place);
    }
    this.#scrolling?.measure(turns);
    for (const turn of turns) {
      if (turn.confirmPaint) report("painted", { id: turn.id });
      turn.confirmPaint = false;
    }
    this.list.mark(this.#loading ? null : this.shown);
    this.#drawControls();
  }

  #drawControls() {
    const turn = this.current;
    this.site.drawControls({
      stoppable: Boolean(turn?.stoppable) && turn.quietAt !== turn.text,
      filled: this.site.editor.read().trim() !== "",
    });
    rescramble();
  }
}

// A site whose turns get their lasting id late gives each a `promptId` as well.
const isSame = (turn, stored) => turn.id === stored.id || (turn.promptId && turn.promptId === stored.promptId);

// A site calls turn.identify(id) once the server has named the turn.
function newTurn(fields) {
  const content = { text: "", reasoning: "", sources: [], images: [], files: [] };
  const turn = { ...content, finished: false, error: null, over: Promise.withResolvers(), ...fields };
  turn.identified = new Promise((resolve) => {
    turn.identify = (id) => resolve((turn.id = id));
  });
  if (turn.id) turn.identify(turn.id);
  return turn;
}
