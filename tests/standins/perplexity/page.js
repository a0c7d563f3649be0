// The Perplexity page: addresses, requests and controls.
import { Chat } from "../web/chat.js";
import { idInAddress } from "../web/chat-list.js";
import { element } from "../web/dom.js";
import { t } from "../web/labels.js";
import { faults, post, settings, sleep } from "../web/settings.js";
import { eventBatches } from "../web/streams.js";
import { Blocks } from "./blocks.js";
import { lexicalEditor } from "./editor.js";
import { attachments } from "./files.js";
import "./page.css";
import { pickers } from "./pickers.js";
import { button, drawTurn, LAYOUT } from "./view.js";

const ASK = "/rest/sse/perplexity_ask";
const RECONNECT_DELAY_S = 0.2;

document.querySelector("main").innerHTML = LAYOUT;
const chosen = pickers({ onThread: Boolean(idInAddress()) });

const controls = {
  voice: document.querySelector("#controls > button"),
  submit: element(button("Submit", "arrow-up")),
  stop: element(button("Stop response (Esc)", "player-stop-filled")),
};

const chat = new Chat({
  editor: lexicalEditor(document.getElementById("ask-input"), {
    onChange: () => chat.edited(),
    onEnter: () => chat.submit(),
  }),
  attachments: attachments(document.querySelector("[type=file]"), document.getElementById("tray")),
  thread: document.getElementById("thread"),
  mounted: 5,
  drawTurn,
  drawControls({ stoppable, filled }) {
    const wanted = controls[stoppable ? "stop" : filled ? "submit" : "voice"];
    if (!wanted.isConnected) document.querySelector("#controls > button").replaceWith(wanted);
  },
  load,
  send,
  resume,
  stop: (turn) =>
    post("/rest/sse/perplexity_terminate", {
      entry_uuid: turn.id,
      context_uuid: turn.context,
      model_preference: "turbo",
      terminate_requested_at_ms: Date.now(),
    }),
});
controls.submit.onclick = () => chat.submit();
controls.stop.onclick = () => chat.stop();
addEventListener("keydown", ({ key }) => key === "Escape" && chat.stop());

async function send(turn) {
  const params = { ...chosen(), mode: "copilot", attachments: turn.files.map(({ value }) => value) };
  const { id: slug, turns } = turn.owner;
  turn.temporary = params.is_incognito;
  if (settings.project) params.target_collection_uuid = settings.project;
  // The slug is the first turn's id, and has to do until the history has loaded.
  if (slug) params.last_backend_uuid = turns.findLast(({ id }) => id)?.id ?? slug;
  else chat.list.holdAt(turn, `/search/new/${crypto.randomUUID()}`);
  await read(turn, (signal) => post(ASK, { query_str: turn.prompt, params }, { signal }));
  if (faults.reconnects) await resume(turn, RECONNECT_DELAY_S);
}

async function resume(turn, delay = 0) {
  for (let attempt = 0; attempt < 3 && turn.id && !turn.finished && !turn.error; attempt++) {
    await sleep(delay);
    await read(turn, (signal) => fetch(`${ASK}/reconnect/${turn.id}`, { signal }));
  }
}

async function read(turn, request) {
  const abort = new AbortController();
  const blocks = new Blocks();
  try {
    const response = await request(abort.signal);
    if (!(await chat.accepted(turn, response))) return;
    for await (const events of eventBatches(response)) {
      for (const event of events) {
        if (take(turn, blocks, event)) turn.finished = true;
      }
      if (turn.finished) return abort.abort();
      chat.draw();
    }
  } catch (error) {
    if (!error.message.match(/network|fetch/i)) throw error;
  }
}

// True for the event that ends the reply.
function take(turn, blocks, { name, data }) {
  if (name === ":") {
    const [cue, argument] = data.split(" ");
    if (cue === "flicker") chat.flicker(turn, Number(argument));
    if (cue === "painted") chat.confirmPaint(turn);
    return false;
  }
  const frame = JSON.parse(data);
  if (name === "v2") {
    const [operation, text] = frame;
    if (text !== undefined) turn.text = operation === 0 ? turn.text + text : text;
    return operation === 2;
  }
  if (name === "postscript") {
    blocks.postscript = frame.body;
    Object.assign(turn, blocks.content());
  }
  if (name !== "message") return name === "end_of_stream";
  turn.identify(frame.backend_uuid);
  turn.context = frame.context_uuid;
  if (frame.thread_url_slug) {
    chat.list.name(turn, frame.thread_url_slug, { temporary: turn.temporary, addressed: true });
  }
  Object.assign(turn, blocks.update(frame.blocks).content());
  if (frame.status === "FAILED") turn.error = frame.text ?? t("You have reached your usage limit.");
  return frame.settled;
}

async function load({ id: slug }, cursor) {
  const newer = Boolean(settings.from_first);
  const response = await fetch(`/rest/thread/${slug}?from_first=${newer}${cursor ? `&cursor=${cursor}` : ""}`);
  const { entries, next_cursor: next } = response.ok ? await response.json() : { entries: [] };
  const turns = entries.map((entry) => ({
    id: entry.backend_uuid,
    prompt: entry.query_str,
    running: entry.status === "PENDING",
    ...new Blocks().update(entry.blocks).content(),
  }));
  return Object.assign(turns, { cursor: next, newer });
}

fetch("/api/auth/session").then((response) => response.json());
chat.open();
