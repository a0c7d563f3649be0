// The Grok page: its controls, and one socket that opens with it and carries every turn.
import { Chat } from "../web/chat.js";
import { ModelChoice, models } from "../web/choices.js";
import { element, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { faults, settings, sleep } from "../web/settings.js";
import { tiptap } from "./editor.js";
import "./page.css";
import { CONTROLS, drawTurn, LAYOUT, modelMenu, UPGRADE } from "./view.js";

fill(document.querySelector("main"), LAYOUT);
const [trigger, privately, control, thread] = ["model-select-trigger", "private", "control", "thread"].map((id) =>
  document.getElementById(id),
);

const choice = new ModelChoice(() => fill(trigger, choice.model.name));
fill(trigger, choice.model.name);
new Menu(trigger, {
  draw: () => modelMenu(models, choice.model),
  pick(id) {
    if (settings.free && id !== models[0].id) document.body.append(element(UPGRADE));
    else choice.choose(id);
  },
});

let isPrivate = false;
privately.onclick = () => {
  isPrivate = !isPrivate;
  if (settings.unmarked_private) return;
  privately.ariaPressed = String(isPrivate);
  privately.ariaLabel = t(isPrivate ? "Exit Private Chat" : "Switch to Private Chat");
};

const editor = tiptap({ onChange: () => chat.edited(), onEnter: () => chat.submit() });
sleep(settings.starts_in_s ?? 0).then(() => editor.mount(document.querySelector("textarea")));

const chat = new Chat({
  editor,
  thread,
  mounted: 3,
  drawTurn,
  drawControls({ stoppable, filled }) {
    fill(control, CONTROLS[stoppable ? "stop" : filled ? "send" : "voice"]);
    if (stoppable || filled) control.firstChild.onclick = () => (stoppable ? chat.stop() : chat.submit());
  },
  load,
  send,
  resume: (turn) => follow(turn, { type: "response.follow", response_id: turn.id }),
  stop: (turn) => tell(turn.owner.id, { type: "response.cancel", response_id: turn.id }),
});

const following = new Set();
let onAttached;
let gateway = connect();
const bot = new WebSocket(`wss://${location.host}/ws/bot/`);

function connect() {
  const socket = new WebSocket(`wss://${location.host}/ws/mgw/?uid=a-users-id`);
  socket.onmessage = ({ data }) => hear(JSON.parse(data).event);
  socket.onclose = () => {
    gateway = connect();
    for (const turn of following) end(turn);
  };
  return new Promise((resolve) => (socket.onopen = () => resolve(socket)));
}

async function tell(session, event) {
  (await gateway).send(JSON.stringify({ session_id: session, event }));
}

async function send(turn) {
  const { owner } = turn;
  if (bot.readyState === WebSocket.OPEN) bot.send('{"type": "presence"}');
  tell(owner.id, { type: "ping" });
  owner.temporary ??= isPrivate && !owner.id;
  const x_grok = { is_temporary: owner.temporary, use_chunk: true, conversation_id: owner.id };
  const attached = new Promise((resolve) => (onAttached = resolve));
  tell("", { type: "session.create", session: { model: choice.model.id, x_grok } });
  chat.list.name(turn, await attached, { temporary: owner.temporary });

  const item = { x_grok: { input_chunks: [{ text: { text: turn.prompt } }] } };
  turn.cause = `evt_resp_${Date.now()}`;
  const create = { type: "response.create", event_id: turn.cause, ...(settings.old ? {} : { item }) };
  if (settings.old) tell(owner.id, { type: "conversation.item.create", event_id: `evt_msg_${Date.now()}`, item });
  const reply = follow(turn, create);
  if (settings.repeats_send) tell(owner.id, { ...create, event_id: `evt_resp_${Date.now() + 1}` });
  await reply;
  if (faults.signed_out) document.body.append(element(UPGRADE));
}

function follow(turn, request) {
  following.add(turn);
  tell(turn.owner.id, request);
  return new Promise((resolve) => (turn.onEnd = resolve));
}

function end(turn) {
  following.delete(turn);
  turn.onEnd();
}

function hear(event) {
  if (event.type === "conversation.attached") return onAttached(event.conversation.id);
  const id = event.response_id ?? event.response?.id;
  const turn = [...following].find((each) => (each.id ? each.id === id : each.cause === event.client_event_id));
  if (!turn) return;
  if (event.type === "response.created") turn.identify(id);
  else if (event.type === "standin.flicker") chat.flicker(turn, event.seconds);
  else if (event.type === "standin.painted") chat.confirmPaint(turn);
  else if (event.response) end(Object.assign(turn, { finished: true }));
  else apply(turn, event);
  chat.draw();
}

function apply(turn, { type, text, chunk = {}, output }) {
  if (type === "standin.text") turn.text += text;
  if (output?.stream_error) turn.error = t(output.stream_error.message);
  if (chunk.phase_marker?.kind === "KIND_RESPONSE_START") turn.text = "";
  if (chunk.text?.channel.endsWith("_RESPONSE")) turn.text += chunk.text.text;
  if (chunk.text?.channel.endsWith("_THINKING")) turn.reasoning += chunk.text.text;
  if (chunk.render_citation) turn.text += `⟦${turn.sources.push(chunk.render_citation.url) - 1}⟧`;
}

async function load({ id }) {
  const response = await fetch(`/stored/${id}`);
  return (response.ok ? await response.json() : []).map(({ frames, ...fields }) => {
    const turn = { ...fields, text: "", reasoning: "", sources: [] };
    for (const { event } of frames) apply(turn, event);
    return turn;
  });
}

chat.open();
