// The DeepSeek page: addresses, requests and controls.
import { Attachments } from "../web/attachments.js";
import { Chat } from "../web/chat.js";
import { ModelChoice, models } from "../web/choices.js";
import { fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { faults, report, settings, sleep } from "../web/settings.js";
import { reactEditor } from "./editor.jsx";
import { contentOf, patcher } from "./message.js";
import "./page.css";
import { chip, drawControl, drawTurn, LAYOUT, radio } from "./view.js";
import { call, request } from "./xhr.js";

const POLL_S = 0.1;
const RESUME_DELAY_S = settings.resume_delay_s ?? 0.2;

const $ = (selector) => document.querySelector(selector);
fill($("main"), LAYOUT);

// The model is fixed once the conversation exists, and its picker goes.
const radios = $("[role=radiogroup]");
const choice = new ModelChoice(drawRadios);
function drawRadios() {
  if (chat.shown.id || settings.radios === false) return radios.remove();
  if (!radios.isConnected) $("#tray").before(radios);
  fill(radios, models.map((model) => radio(model, model === choice.model)).join(""));
}
radios.onclick = ({ target }) => choice.choose(target.closest("[role=radio]").dataset.modelType);

const [thinking, search] = document.querySelectorAll(".ds-toggle-button");
const isOn = (toggle) => toggle.ariaPressed === "true";
function set(toggle, on) {
  toggle.ariaPressed = String(on);
  toggle.classList.toggle("ds-toggle-button--selected", on);
}
for (const toggle of [thinking, search]) {
  set(toggle, toggle === search);
  toggle.onclick = () => set(toggle, !isOn(toggle));
}

const attachments = new Attachments({
  async upload(file) {
    const form = new FormData();
    form.append("file", file);
    let { id, status } = await call("file/upload_file", form);
    while (["PENDING", "PARSING"].includes(status)) {
      await sleep(POLL_S);
      [{ status }] = (await call(`file/fetch_files?file_ids=${id}`)).files;
    }
    if (settings.parse_lag_s) await sleep(settings.parse_lag_s);
    return status === "SUCCESS" ? id : null;
  },
  draw(items) {
    fill($("#tray"), items.map(chip).join(""));
    chat.draw();
  },
});
attachments.watch($("[type=file]"));
const parsing = () => attachments.items.some(({ state }) => state === "pending");

let controlState = {};
const chat = new Chat({
  editor: reactEditor($("#editor"), {
    onChange: () => chat.edited(),
    onEnter: () => parsing() || chat.submit(),
  }),
  attachments,
  thread: $(".ds-virtual-list-visible-items"),
  mounted: 3,
  drawTurn,
  drawControls({ stoppable, filled }) {
    const loading = Boolean(chat.current) && !chat.current.stoppable;
    const disabled = !stoppable && (loading || !filled || parsing());
    drawControl($("#control"), (controlState = { stoppable, disabled, loading }));
  },
  load,
  onShow: drawRadios,
  send,
  resume,
  stop: (turn) => call("chat/stop_stream", idsOf(turn)),
});

$("#control").onclick = () => {
  if (controlState.stoppable) chat.stop();
  else if (!controlState.disabled) chat.submit();
};
addEventListener("click", ({ target }) => {
  if (target.closest("aside, #cf-overlay, .ds-virtual-list [role=button]")) {
    report("press", { label: target.closest("[class], [id]").outerHTML.slice(0, 80) });
  }
});

const idsOf = (turn) => ({ chat_session_id: turn.owner.id, message_id: Number(turn.id.split("/")[1]) });

async function send(turn) {
  const { owner } = turn;
  const model_type = owner.id ? null : choice.model.id;
  const previous = owner.turns.findLast(({ id }) => id);
  if (!owner.id) {
    chat.list.name(turn, (await call("chat_session/create", {})).id);
    drawRadios();
  }
  await call("chat/create_pow_challenge", { target_path: "/api/v0/chat/completion" });
  await read(turn, "chat/completion", {
    chat_session_id: owner.id,
    parent_message_id: previous ? idsOf(previous).message_id : null,
    model_type,
    prompt: turn.prompt,
    ref_file_ids: turn.files.map(({ value }) => value),
    thinking_enabled: isOn(thinking),
    search_enabled: isOn(search),
    action: null,
    preempt: false,
  });
  if (faults.reconnects) await resume(turn, RESUME_DELAY_S);
}

async function resume(turn, delay = 0) {
  for (let attempt = 0; attempt < 3 && turn.id && !turn.finished && !turn.error; attempt++) {
    await sleep(delay);
    await read(turn, "chat/resume_stream", idsOf(turn));
  }
}

async function read(turn, path, body) {
  const root = {};
  const apply = patcher(root);
  const xhr = await request(path, body, (events) => {
    for (const event of events) take(turn, event, apply);
    if (root.response) Object.assign(turn, contentOf(root.response));
    chat.draw();
  });
  if (xhr.status === 202) $("#cf-overlay").style.display = "block";
  else if (xhr.getResponseHeader("content-type") === "application/json") {
    takeReply(turn, JSON.parse(xhr.responseText));
  }
}

function take(turn, { name, data }, apply) {
  if (name === ":" && data[0] === "flicker") chat.flicker(turn, Number(data[1]));
  else if (name === ":" && data[0] === "painted") chat.confirmPaint(turn);
  else if (name === "ready") turn.identify(`${turn.owner.id}/${data.response_message_id}`);
  else if (name === "hint" && data.type === "error") turn.error = t(data.content);
  else if (name === "close" || name === "settled") turn.finished = true;
  else if (name === "message" && data.code) takeReply(turn, data);
  // A list is the format that only this page knows.
  else if (name === "message") apply(Array.isArray(data) ? data[0] : data);
}

function takeReply(turn, { code, data, reload }) {
  if (reload) location.reload();
  else if (code === 40003) location.assign("/sign_in");
  else if (data?.biz_code === 22) {
    Object.assign(turn, contentOf(data.biz_data.response), { finished: true });
  } else turn.error = t(data?.biz_data?.is_muted ? "Too many requests." : "Something went wrong.");
}

async function load({ id: session }) {
  const get = (path, more = "") => call(`${path}?chat_session_id=${session}${more}`).catch(() => ({ chat_messages: [] }));
  const fresh = await get("chat/history_messages", settings.cached ? "&cache_version=3" : "");
  const { chat_messages, chat_session: about } = settings.cached ? await get("cache") : fresh;
  return chat_messages
    .filter(({ role, message_id: id }) => role === "ASSISTANT" && id <= about.current_message_id)
    .map((message) => ({
      id: `${session}/${message.message_id}`,
      prompt: chat_messages[message.message_id - 2].fragments[0].content,
      running: message.status === "WIP",
      ...contentOf(message),
    }));
}

chat.open();
