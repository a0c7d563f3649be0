// The plain page: addresses, requests and controls.
import { Chat } from "../web/chat.js";
import { faults, post, settings, sleep } from "../web/settings.js";
import { lineBatches } from "../web/streams.js";
import "./page.css";
import { drawTurn, LAYOUT } from "./view.js";

const RECONNECT_DELAY_S = 0.2;

document.querySelector("main").innerHTML = LAYOUT;
const [textarea, sendButton, stopButton] = document.querySelector(".bar").children;

// As in a controlled React field, the page knows only the text that came with an input event.
let typed = "";
function write(text) {
  typed = text.slice(0, faults.editor_limit ?? Infinity);
  if (textarea.value !== typed) textarea.value = typed;
  chat.edited();
}

const chat = new Chat({
  editor: { read: () => typed, write },
  thread: document.getElementById("thread"),
  mounted: 6,
  drawTurn,
  drawControls({ stoppable, filled }) {
    stopButton.toggleAttribute("hidden", !stoppable);
    sendButton.toggleAttribute("hidden", stoppable);
    sendButton.toggleAttribute("disabled", !filled);
  },
  load: async ({ id }) => (await fetch(`/api/history/${id}`)).json().catch(() => []),
  send,
  resume,
  stop: (turn) => post(`/api/halt/${turn.id}`, {}),
});
textarea.oninput = () => write(textarea.value);
textarea.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  chat.submit();
};
sendButton.onclick = () => chat.submit();
stopButton.onclick = () => chat.stop();

// Opened with the page and never closed, so its end says nothing about a reply.
const idleSockets = [settings.send_over, settings.resume_over].includes("socket") ? [openSocket()] : [];

function openSocket() {
  const opening = new WebSocket(`wss://${location.host}/api/socket`);
  return new Promise((resolve) => (opening.onopen = () => resolve(opening)));
}

async function send(turn) {
  const order = { say: turn.prompt, room: turn.owner.id ?? undefined };
  if (settings.send_over === "socket") await overSocket(turn, order);
  else await overFetch(turn, post("/api/say", order));
  if (turn.id && !turn.finished && (turn.moved || faults.reconnects)) {
    await sleep(RECONNECT_DELAY_S);
    await resume(turn);
  }
}

function resume(turn) {
  if (settings.resume_over === "socket") return overSocket(turn, { follow: turn.id });
  return overFetch(turn, fetch(`/api/follow/${turn.id}`));
}

async function overFetch(turn, request) {
  try {
    const response = await request;
    if (!(await chat.accepted(turn, response))) return;
    for await (const lines of lineBatches(response)) {
      for (const line of lines) take(turn, line);
      chat.draw();
    }
  } catch (error) {
    if (!error.message.match(/network|fetch/i)) throw error;
  }
}

async function overSocket(turn, order) {
  // A socket carries one reply at a time, and another chat's may still be running.
  const open = await (idleSockets.pop() ?? openSocket());
  open.send(JSON.stringify(order));
  await new Promise((resolve) => {
    open.onmessage = ({ data }) => {
      if (["end", "moved"].includes(take(turn, data))) resolve();
      chat.draw();
    };
  });
  idleSockets.push(open);
}

function take(turn, line) {
  const [operation, argument] = JSON.parse(line);
  if (operation === "set") {
    Object.assign(turn, argument).identify(argument.id);
    chat.list.name(turn, argument.conversation);
  } else if (operation === "add") turn.text += argument;
  else if (operation === "flicker") chat.flicker(turn, argument);
  else if (operation === "painted") chat.confirmPaint(turn);
  else if (operation === "moved") turn.moved = true;
  else if (operation === "end") Object.assign(turn, { finished: true, error: argument });
  return operation;
}

chat.open();
