// The life of a chat page, faults included. A site supplies its markup and its transport:
//   editor            {read(), write(text)}; it calls chat.edited() and chat.submit()
//   thread            the element that holds the turns
//   mounted           how many turns stay in the page
//   drawTurn(turn, index)   creates or updates turn.nodes
//   drawControls({stoppable, filled})
//   send(turn), resume(turn)   resolve once the reply is over, for better or worse
//   stop(turn)
//   attachments       optional: an `Attachments`, whose accepted items become turn.files
import { reportToAnalytics } from "./analytics.js";
import { t } from "./labels.js";
import { showLimitDialog } from "./limit.js";
import { rescramble } from "./scrambling.js";
import { faults, report, settings, sleep } from "./settings.js";

const STOP_LINGERS_S = 0.1;

export class Chat {
  turns = [];
  current = null;
  #deadPresses = faults.dead_presses;
  #frameRequested = false;
  #savedText = "";

  constructor(site) {
    this.site = site;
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

  async openNew() {
    this.draw();
    if (!faults.saves_drafts || !settings.draft) return;
    await sleep(faults.draft_delay_s);
    this.site.editor.write(settings.draft + this.site.editor.read());
  }

  async openHistory(loading) {
    this.draw();
    const loaded = (await loading).map(newTurn);
    const earlier = loaded.filter(({ id }) => !this.turns.some((turn) => turn.id === id));
    for (const turn of earlier) turn.finished = !turn.running;
    this.turns.unshift(...earlier);
    this.draw();
    const last = earlier.at(-1);
    if (last?.running && !this.current) await this.#run(last, this.site.resume(last));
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
      prompt: faults.alters_prompt ? prompt.slice(0, prompt.length / 2) : prompt,
      files: this.site.attachments?.take() ?? [],
    });
    const reply = this.site.send(turn);
    if (faults.analytics) reportToAnalytics(prompt);
    // The page is not busy yet, so a second press in this time sends a second message.
    if (faults.accept_delay_s) await sleep(faults.accept_delay_s);
    this.site.editor.write("");
    this.turns.push(turn);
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

  async #run(turn, reply) {
    this.current = turn;
    this.draw();
    sleep(faults.stop_delay_s).then(() => {
      turn.stoppable = true;
      this.draw();
    });
    await reply;
    this.draw();
    if (turn.stoppable) await sleep(STOP_LINGERS_S);
    this.current = null;
    this.draw();
  }

  #paint() {
    const { thread } = this.site;
    const mounted = faults.shows_one_turn ? 1 : this.site.mounted;
    const first = Math.max(0, this.turns.length - mounted);
    for (const turn of this.turns.slice(0, first)) turn.nodes?.forEach((node) => node.remove());
    let place = thread.firstElementChild;
    this.turns.slice(first).forEach((turn, offset) => {
      this.site.drawTurn(turn, first + offset);
      for (const node of turn.nodes) {
        if (node === place) place = node.nextElementSibling;
        else thread.insertBefore(node, place);
      }
      if (turn.confirmPaint) report("painted", { id: turn.id });
      turn.confirmPaint = false;
    });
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

// A site calls turn.identify(id) once the server has named the turn.
function newTurn(fields) {
  const content = { text: "", reasoning: "", sources: [], images: [], files: [] };
  const turn = { ...content, finished: false, error: null, ...fields };
  turn.identified = new Promise((resolve) => {
    turn.identify = (id) => resolve((turn.id = id));
  });
  if (turn.id) turn.identify(turn.id);
  return turn;
}
