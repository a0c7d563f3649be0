// The ChatGPT page: addresses, requests and controls.
import { Chat } from "../web/chat.js";
import { element } from "../web/dom.js";
import { t } from "../web/labels.js";
import { faults, post, settings } from "../web/settings.js";
import * as classic from "./classic.js";
import { proseMirror } from "./editor.js";
import { attachments } from "./files.js";
import "./page.css";
import { picker } from "./picker.js";
import * as shell from "./shell.js";
import { tools } from "./tools.js";
import { API, poll, Reply, storedTurns } from "./transport.js";

const layout = settings.layout === "classic" ? classic : shell;
const query = new URLSearchParams(location.search);

const main = document.querySelector("main");
const root = main.appendChild(element(layout.page));
const $ = (selector) => root.querySelector(selector);
main.before(element(`<nav><div role="alert">${t("History could not be loaded")}</div></nav>`));
if (faults.signed_out && !settings.unmarked_guest) {
  main.before(element(`<a href="/auth/login">${t("Sign in")}</a>`));
}
if (settings.hidden_copy) main.append(earlierPage());

// Left in the middle of a turn, with all its controls.
function earlierPage() {
  const copy = element(shell.page);
  const turn = { prompt: "Hello", text: "A stale answer.", reasoning: "Stale.", sources: [], images: [] };
  shell.drawTurn(turn, 0);
  copy.querySelector(".thread").append(...turn.nodes);
  copy.querySelector(".editor").contentEditable = "true";
  copy.querySelector(".control").append(element(shell.controls.stop));
  copy.dataset.appShellActivePage = "false";
  return copy;
}

const chosen = picker($(".picker"));
const files = attachments($("input:not([accept])"), $(".tray"));
const editor = proseMirror($(".editor"), {
  escapes: layout === shell,
  pill: query.get("hints") === "search",
  onChange: () => chat.edited(),
  onEnter: submit,
  onLongPaste: (file) => files.add(file),
});
tools($(".bar .row > button"), { temporary: query.has("temporary-chat"), onResearch: editor.mention });
$(".editor").addEventListener("focus", () => post(`${API}/f/conversation/prepare`, {}));
const controls = Object.fromEntries(
  Object.entries(layout.controls).map(([name, html]) => [name, element(html)]),
);

const chat = new Chat({
  editor,
  attachments: files,
  thread: $(".thread"),
  mounted: 5,
  // Every other row is a button, with no link.
  chatRow: (id, title, index) => ({
    attributes: `data-sidebar-chatgpt-conversation-key="chatgpt:conversation:${id}"`,
    inside: `<span data-thread-title>${title}</span>`,
    isButton: index % 2 === 1,
  }),
  drawTurn: layout.drawTurn,
  drawControls({ stoppable, filled }) {
    const wanted = controls[stoppable ? "stop" : filled ? "send" : "voice"];
    if (!wanted.isConnected) $(".control").replaceChildren(wanted);
  },
  load,
  send,
  resume: (turn) => poll(Object.assign(turn, { conversation: turn.owner.id })),
  stop: ({ owner }) => post(`${API}/stop_conversation`, { conversation_id: owner.id, exclude_async_types: [] }),
});
controls.send.onclick = (event) => (event.preventDefault(), submit());
controls.stop.onclick = () => chat.stop();

function submit() {
  // A send during an upload is dropped without a word.
  if (!files.items.some(({ state }) => state === "pending")) chat.submit();
}

async function send(turn) {
  const conversation = turn.owner.id ?? undefined;
  const temporary = turn.owner.query.has("temporary-chat");
  turn.promptId = crypto.randomUUID();
  const text = faults.alters_prompt ? turn.prompt : editor.serialize();
  const metadata = turn.files.length ? { attachments: turn.files.map(({ value }) => ({ id: value })) } : {};
  const content = { content_type: "text", parts: [text] };
  const body = {
    action: "next",
    messages: [{ id: turn.promptId, author: { role: "user" }, content, metadata }],
    conversation_id: conversation,
    conversation_mode: settings.project ? { kind: "gizmo_interaction", gizmo_id: `g-p-${settings.project}` } : { kind: "primary_assistant" },
    history_and_training_disabled: temporary || undefined,
    system_hints: editor.hints(),
    ...chosen(),
  };
  const provisional = layout === shell ? "local-chatgpt" : "WEB";
  if (!conversation && !temporary) chat.list.holdAt(turn, `/c/${provisional}:${crypto.randomUUID()}`);
  const path = faults.signed_out ? "/unauth-mweb/conversation/updates" : `${API}/f/conversation`;
  const settleIn = (id) => chat.list.name(turn, id, { temporary });
  const response = await post(path, body).catch(() => null);
  if (!response) turn.error = t("Something went wrong.");
  else if (await chat.accepted(turn, response)) await new Reply(chat, turn, settleIn).follow(response);
}

async function load({ id }, cursor) {
  const turns = await storedTurns(id, cursor);
  if (!turns) location.replace("/");
  return turns ?? [];
}

post(`${API}/conversation/init`, {});
chat.open();
