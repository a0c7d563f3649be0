// The Qwen page: addresses, requests and controls.
import { Chat } from "../web/chat.js";
import { ModelChoice, models } from "../web/choices.js";
import { fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { faults, post, settings, sleep } from "../web/settings.js";
import { eventBatches } from "../web/streams.js";
import { messageInput } from "./editor.jsx";
import "./page.css";
import { CONTROLS, drawTurn, LAYOUT, modelList, MORE_MODELS, toast } from "./view.js";

const COMPLETIONS = "/api/v2/chat/completions";
const REFUSED_CHARS = 150_000;
const RESUMES = 3;

fill(document.querySelector("main"), LAYOUT);
const [trigger, temporarily, control, thread, place] = [
  ".wms-trigger",
  ".temporary-chat-entry",
  "#control",
  "#thread",
  "#editor",
].map((selector) => document.querySelector(selector));

const choice = new ModelChoice(() => fill(trigger, choice.model.name));
fill(trigger, choice.model.name);
new Menu(trigger, {
  draw: () => modelList(models.filter((model) => !model.in_submenu), choice.model, MORE_MODELS),
  drawMore: () => modelList(models.filter((model) => model.in_submenu), choice.model),
  pick: (id) => choice.choose(id),
});

const isTemporary = ({ query }) => query.get("temporary-chat") === "true";
const editor = messageInput(place, { onChange: () => chat.edited(), onEnter: submit });
const chat = new Chat({
  editor,
  thread,
  mounted: 50,
  drawTurn,
  drawControls({ stoppable, filled }) {
    fill(control, CONTROLS[stoppable ? "stop" : filled ? "send" : "empty"]);
    control.firstChild.onclick = stoppable ? () => chat.stop() : submit;
  },
  onShow: (shown) => (temporarily.ariaPressed = String(isTemporary(shown) && !settings.unmarked_temporary)),
  load,
  send,
  resume,
  stop: (turn) => post(`${COMPLETIONS}/stop?chat_id=${turn.owner.id}`, { response_id: turn.id }),
});

function submit() {
  if (editor.read().length < REFUSED_CHARS) chat.submit();
}

async function send(turn) {
  const { owner } = turn;
  const temporary = isTemporary(owner);
  const chat_mode = faults.signed_out ? "guest" : temporary ? "local" : "normal";
  if (!owner.id) {
    if (!temporary) chat.list.holdAt(turn, faults.signed_out ? "/c/guest" : "/c/new-chat");
    const { data } = await (await post("/api/v2/chats/new", { chat_mode })).json();
    chat.list.name(turn, data.id, { temporary, addressed: !temporary && !faults.signed_out });
  }
  const message = { content: turn.prompt, files: [], chat_type: "t2t", feature_config: { thinking_mode: "Auto" } };
  await read(turn, post(`${COMPLETIONS}?chat_id=${owner.id}`, { chat_mode, model: choice.model.id, messages: [message] }));
  if (faults.reconnects) await resume(turn, 0.2);
}

async function resume(turn, delay = 0) {
  for (let left = RESUMES; left && turn.id && !(turn.finished || turn.error); left--) {
    await sleep(delay);
    if (!settings.resumes_midway) Object.assign(turn, { text: "", reasoning: "" });
    await read(turn, fetch(`${COMPLETIONS}?chat_id=${turn.owner.id}&response_id=${turn.id}`));
  }
}

async function read(turn, request) {
  try {
    const response = await request;
    const type = response.headers.get("content-type");
    if (type.includes("html")) location.reload();
    else if (type.includes("json")) take(turn, { error: (await response.json()).data });
    else {
      for await (const events of eventBatches(response)) {
        for (const { data } of events) take(turn, JSON.parse(data));
        chat.draw();
      }
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error; // The connection broke.
  }
}

function take(turn, { "response.created": created, "response.stopped": stopped, error, standin, ...record }) {
  if (created?.response_index === "0") turn.identify(created.response_id);
  else if (created) turn.rival = "";
  if (error) toast((turn.error = t(error.details)));
  if (stopped || standin?.over) turn.finished = true;
  if (standin?.painted) chat.confirmPaint(turn);
  if (standin?.flicker !== undefined) chat.flicker(turn, standin.flicker);
  apply(turn, { standin, ...record });
}

function apply(turn, { choices, response_id: id, standin }) {
  if (standin) turn.text = standin.set ?? turn.text + (standin.add ?? "");
  const { phase, content, status, extra } = choices?.[0].delta ?? {};
  if (phase === "thinking_summary" && extra) turn.reasoning = extra.summary_thought.content.join("");
  if (phase === "web_search") turn.sources = extra.tool_result.docs;
  if (phase !== "answer") return;
  turn[id === turn.id ? "text" : "rival"] += content;
  turn.finished ||= status === "finished" && id === turn.id;
}

async function load({ id }) {
  const stored = await fetch(`/stored/${id}`).then((response) => (response.ok ? response.json() : []));
  for (const turn of stored) {
    Object.assign(turn, { text: "", reasoning: "" });
    turn.records.forEach((record) => apply(turn, record));
  }
  return stored;
}

chat.open();
