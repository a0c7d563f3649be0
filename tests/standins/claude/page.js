// The Claude page: addresses and controls, over either transport.
import { Chat } from "../web/chat.js";
import { element, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { settings } from "../web/settings.js";
import { proseMirrorEditor } from "./editor.js";
import { attachments } from "./files.js";
import { legacy } from "./legacy.js";
import { handleFileCards } from "./outputs.js";
import "./page.css";
import { picker } from "./picker.js";
import { timeline } from "./timeline.js";
import { button, drawTurn, LAYOUT } from "./view.js";

const byTestId = (id) => document.querySelector(`[data-testid="${id}"]`);

fill(document.querySelector("main"), LAYOUT);

const chosen = picker(byTestId("model-selector-dropdown"));
const files = attachments(byTestId("file-upload"), document.getElementById("tray"));
const controls = {
  send: element(button("Send message", "chat-input-send")),
  stop: element(button("Stop response", "chat-input-stop")),
};

const chat = new Chat({
  editor: proseMirrorEditor(document.getElementById("editor"), {
    onChange: () => chat.edited(),
    onEnter: () => chat.submit(),
    onLongPaste: (text) => files.add(new File([text], "pasted.txt", { type: "text/plain" })),
  }),
  attachments: files,
  thread: byTestId("transcript-list"),
  mounted: 6,
  drawTurn,
  drawControls({ stoppable, filled }) {
    const wanted = stoppable ? controls.stop : controls.send;
    if (!wanted.isConnected) document.getElementById("control").replaceChildren(wanted);
    if (controls.send.disabled === filled) controls.send.disabled = !filled;
  },
  // Every other row is a button, with no link.
  chatRow: (id, title, index) => ({ attributes: `data-row-key="chat:${id}"`, isButton: index % 2 === 1 }),
  load: (conversation, cursor) => (cursor ? transports.get(conversation) : connect(conversation)).history(cursor),
  onShow(conversation) {
    for (const other of transports.keys()) if (other !== conversation) disconnect(other);
    if (!transports.has(conversation)) connect(conversation);
  },
  send,
  resume: (turn) => transports.get(turn.owner).resume(turn),
  stop: (turn) => transports.get(turn.owner)?.stop(),
});
controls.send.onclick = () => chat.submit();
controls.stop.onclick = () => chat.stop();

handleFileCards(byTestId("transcript-list"), document.getElementById("panel"));

const transports = new Map();

function connect(conversation) {
  disconnect(conversation);
  conversation.chatId ??= conversation.id ?? crypto.randomUUID();
  transports.set(conversation, (settings.legacy ? legacy : timeline)(conversation, chat));
  return transports.get(conversation);
}

function disconnect(conversation) {
  transports.get(conversation)?.release?.();
  transports.delete(conversation);
}

// The page makes up the ids. An incognito chat keeps the address that it had.
async function send(turn) {
  const { owner } = turn;
  const first = !owner.id;
  if (first) owner.temporary = owner.query.has("incognito");
  const temporary = Boolean(owner.temporary);
  turn.identify(crypto.randomUUID());
  chat.list.name(turn, owner.chatId, { temporary });
  const values = turn.files.map(({ value }) => value);
  const uploads = values.flatMap(({ id }) => id ?? []);
  const texts = values.filter(({ id }) => !id);
  try {
    await transports.get(owner).send(turn, { ...chosen(), first, temporary, uploads, texts });
  } catch (error) {
    if (!error.message.match(/network|fetch/i)) throw error;
    turn.error = t("This response ended early.");
  }
}

chat.open();
