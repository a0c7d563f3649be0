// The Gemini page: addresses, requests and controls.
import { Chat } from "../web/chat.js";
import { fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { faults, settings, sleep } from "../web/settings.js";
import { converse, openEarly } from "./channel.js";
import { quillEditor } from "./editor.js";
import "./page.css";
import { attachmentTray, pickers } from "./pickers.js";
import { at, call, contentOf, post } from "./transport.js";
import { drawTurn, icon, LAYOUT } from "./view.js";

const ASK = "assistant.lamda.BardFrontendService/StreamGenerate?bl=stand-in";
const POLL_S = 0.2;
const LIMITS = [1037, 429];

fill(document.querySelector("main"), LAYOUT);
const attachments = attachmentTray(document.getElementById("tray"));
const chosen = pickers(attachments);
const control = document.querySelector(".send-button");
const button = control.querySelector("button");
let shown;

const chat = new Chat({
  editor: quillEditor(document.querySelector("input-container rich-textarea"), {
    onChange() {
      openEarly();
      chat.edited();
    },
    onEnter: () => chat.submit(),
  }),
  attachments,
  thread: document.querySelector("infinite-scroller"),
  mounted: 6,
  grows: true,
  chatRow: (id, title) => ({
    tag: "gem-nav-list-item",
    attributes: 'data-test-id="conversation"',
    inside: `<span class="title-text">${title}</span>`,
  }),
  drawTurn: (turn) => drawTurn(turn, startResearch),
  drawControls({ stoppable, filled }) {
    control.className = `send-button ${stoppable ? "stop" : filled ? "submit" : ""}`;
    button.ariaDisabled = !(stoppable || filled);
    button.ariaLabel = t(stoppable ? "Stop response" : "Send message");
    fill(button, icon(stoppable ? "stop" : "send"));
  },
  load,
  onShow(conversation) {
    if (conversation === shown) return;
    shown = conversation;
    chosen.setTemporary(false);
    fill(document.querySelector("immersive-panel"), "");
  },
  send,
  resume,
  stop(turn) {
    turn.stopped = true;
    call("NkpXw", `r_${turn.id}`);
  },
});
button.onclick = () => (control.matches(".stop") ? chat.stop() : chat.submit());

function startResearch() {
  chat.site.editor.write("Start research");
  chat.submit();
}

async function send(turn) {
  const conversation = turn.owner.id;
  turn.temporary = chosen.temporary;
  const files = turn.files.map(({ value }) => value);
  const fields = Object.assign(Array(99).fill(null), {
    0: [turn.prompt, 0, null, files.length ? files : null, null, null, 0],
    2: [conversation ? `c_${conversation}` : "", "", ""],
    45: chosen.temporary ? 1 : null,
    49: chosen.tool,
    80: chosen.level,
  });
  const onRecords = (records) => {
    for (const record of records) take(turn, record);
    chat.draw();
  };
  if (settings.channel) {
    const status = await converse(fields, chosen.model, onRecords, () => turn.settled || turn.error);
    if (!status) turn.error = t("Something went wrong.");
    return resume(turn);
  }
  const request = await post(ASK, [null, JSON.stringify(fields)], onRecords, {
    "x-goog-ext-525001261-jspb": JSON.stringify([1, null, null, null, chosen.model]),
  });
  if (request.getResponseHeader("x-reload")) location.reload();
  if (request.status || faults.reconnects) await resume(turn);
}

// How the real page gets the rest of an answer is not known. This one loads the chat again.
async function resume(turn) {
  while (turn.id && !turn.settled && !turn.error) {
    await sleep(POLL_S);
    const saved = (await load(turn.owner)).find(({ id }) => id === turn.id);
    if (!saved) return;
    Object.assign(turn, saved);
    chat.draw();
  }
  turn.finished = Boolean(turn.settled);
}

function take(turn, record) {
  const [kind, cue, argument] = record;
  if (cue === "flicker") chat.flicker(turn, argument);
  if (cue === "painted") chat.confirmPaint(turn);
  const code = kind === "er" ? record[5] : at(record, 5, 2, 0, 1, 0);
  if (code && !(code === 1096 && turn.text)) {
    const limited = LIMITS.includes(code);
    turn.error = t(limited ? "You have reached your usage limit." : "Something went wrong.");
  }
  if (kind !== "wrb.fr" || !argument) return;
  const payload = JSON.parse(argument);
  const [chatId, responseId] = payload[1];
  turn.identify(responseId.slice(2));
  if (chatId) chat.list.name(turn, chatId.slice(2), { temporary: turn.temporary });
  if (at(payload, 4, 0)) Object.assign(turn, contentOf(at(payload, 4, 0)));
}

async function load({ id: conversation }, cursor) {
  const [turns = [], next] = (await call("hNvQHb", `c_${conversation}`, faults.page_turns ?? 1000, cursor)) ?? [];
  const read = turns.toReversed().map((turn) => {
    const content = contentOf(at(turn, 3, 0, 0));
    return { id: turn[0][1].slice(2), prompt: turn[2][0][0], running: !content.settled, ...content };
  });
  return Object.assign(read, { cursor: next });
}

chat.open();
