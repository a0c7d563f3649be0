// The timeline transport. A turn's `parts` are {text, citations}, {thought}, {tool}, {path} or {report}.
import { t } from "../web/labels.js";
import { settings, sleep } from "../web/settings.js";
import { decode, encode, framed, messageBatches } from "./proto.js";

const RPC = "/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService";
const REOPEN_S = 0.1;

const call = (method, type, body, signal) =>
  fetch(`${RPC}/${method}`, { method: "POST", headers: { "content-type": type }, body, signal });

export function timeline(conversation, chat) {
  const { chatId } = conversation;
  const listening = new AbortController();
  const [messages, groups, blocks] = [new Map(), new Map(), new Map()];
  const loaded = Promise.withResolvers();
  let version = 0;
  // The page, and each reply that is being followed.
  let users = 1;
  const act = (action) =>
    call("PerformAction", "application/proto", encode({ 1: { 2: chatId }, ...action }));

  function take(event) {
    if (event.has(6) || (version && event.number(10) <= version)) return false;
    version = event.number(10);
    const [update, append] = [event.child(1), event.child(2)];
    for (const message of update.children(3)) messages.set(message.text(1), message);
    for (const group of update.children(4)) groups.set(group.text(1), group);
    for (const block of update.children(5)) blocks.set(block.text(1), readBlock(block));
    blocks.delete(update.text(12));
    const block = blocks.get(append.text(1));
    if (block) block.text += append.text(2);
    if (append.has(4)) block.citations.push(readCitation(append.child(4)));
    if (update.number(1)) loaded.resolve(turnsIn(update, update.text(29)));
    return true;
  }

  const partsOf = (id) => [...blocks.values()].filter((b) => groups.get(b.group).text(2) === id);

  async function older(cursor) {
    const response = await call("ReadConversationHistory", "application/proto", encode({ 90: chatId, 91: cursor }));
    if (!response.ok) return [];
    const reply = decode(new Uint8Array(await response.arrayBuffer()));
    return turnsIn(reply.child(1), reply.text(2));
  }

  function sync(turn) {
    const answer = messages.get(turn.id);
    // A chat that was opened again has a second timeline, which may be behind the first.
    if (!answer || turn.finished || (turn.listener ??= listening) !== listening) return;
    turn.parts = partsOf(turn.id);
    const errorClass = answer.child(16).child(7).number(1);
    if (errorClass === 1) turn.error = t("Paused: Your free usage returns at 3:00 PM");
    else if (errorClass) turn.error = t("This response ended early.");
    turn.finished = answer.number(6) > 0;
    if (turn.finished) turn.ended?.();
  }

  async function listen() {
    while (!listening.signal.aborted) {
      try {
        const asked = framed(encode({ 90: chatId, 91: version }));
        const response = await call("StreamTimeline", "application/connect+proto", asked, listening.signal);
        if (!response.ok) return loaded.resolve([]);
        for await (const batch of messageBatches(response)) {
          if (!batch.filter((message) => take(message.child(1))).length) continue;
          conversation.turns.forEach(sync);
          chat.draw();
        }
      } catch (error) {
        if (!listening.signal.aborted && !error.message.match(/network|fetch/i)) throw error;
      }
      await sleep(REOPEN_S);
    }
  }

  const resume = (turn) =>
    new Promise((resolve) => {
      turn.ended = resolve;
      if (turn.finished) resolve();
      else sync(turn);
    });

  async function send(turn, { first, model, effort, thinking, temporary, uploads, texts }) {
    await act({ 15: { 1: 1 } });
    const response = await act({
      2: {
        1: crypto.randomUUID(),
        2: turn.id,
        3: turn.prompt,
        ...(first ? { 7: { 2: model }, 9: settings.project ?? "", 10: Number(temporary) } : { 90: model }),
        91: [effort, thinking ? "thinking" : "no-thinking"],
        92: uploads,
        93: texts.map(({ name, text }) => ({ 1: name, 2: text })),
      },
    });
    if (await chat.accepted(turn, response)) await resume(turn);
  }

  // Chrome allows a host six connections, so a timeline that nothing needs is closed.
  function release() {
    if (--users === 0) listening.abort();
  }

  const holding = (follow) => (turn, options) => {
    users++;
    turn.listener = listening;
    return follow(turn, options).finally(release);
  };

  listen();
  return {
    send: holding(send),
    resume: holding(resume),
    stop: () => act({ 3: {} }),
    history: (cursor) => (cursor ? older(cursor) : loaded.promise),
    release,
  };
}

function turnsIn(update, cursor) {
  const owners = new Map(update.children(4).map((group) => [group.text(1), group.text(2)]));
  const parts = Map.groupBy(update.children(5).map(readBlock), ({ group }) => owners.get(group));
  const answers = update.children(3).filter((each) => each.number(3) === 2 && !each.text(1).startsWith("old-"));
  const turns = answers.map((answer) => ({
    id: answer.text(1),
    prompt: parts.get(answer.text(11))[0].text,
    parts: parts.get(answer.text(1)) ?? [],
    running: !answer.number(6),
  }));
  return Object.assign(turns, { cursor });
}

const readCitation = (citation) => ({ url: citation.text(3), end: citation.number(5) });

const readBlock = (block) => ({
  group: block.text(2),
  text: block.text(9),
  citations: block.children(11).map(readCitation),
  thought: block.child(12).text(1),
  tool: block.text(15),
  path: block.child(13).child(11).text(9),
  report: block.child(13).child(11).text(90),
});
