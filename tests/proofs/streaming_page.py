"""A sketched page that reads server-sent events, and acts the part of its user too."""

import json

from .support import PRIVATE, REST, START

WHOLE = START + REST

_SCRIPT = r"""
const [START, REST, PRIVATE] = %s;
const record = (fields) => `data: ${JSON.stringify(fields)}\n\n`;
const DONE = "data: [DONE]\n\n";
const words = (text) => text.split(/(?= )/).flatMap((word) => [record({ word }), 0.02]);
const WHOLE = [...words(START + REST), DONE];
let request;
box.onkeydown = ({ key }) => key === "Enter" && send.onclick();

async function read(asked, into) {
  request = new AbortController();
  const options = { method: "POST", body: JSON.stringify(asked), signal: request.signal };
  const reader = (await fetch("/stream", options)).body.pipeThrough(new TextDecoderStream());
  try {
    for await (const piece of reader.values({ preventCancel: true })) {
      for (const line of piece.split("\n")) {
        if (line === DONE.trim()) return;
        if (line.startsWith("data:")) into?.append(JSON.parse(line.slice(5)).word ?? "");
      }
    }
  } catch {}
}

function put(html, parent = document.body, where = "beforeend") {
  parent.insertAdjacentHTML(where, html);
  return where === "beforeend" ? parent.lastElementChild : parent.firstElementChild;
}

function showPrivateChat() {
  thread.replaceChildren();
  add("me", "What did the clinic say?");
  add("bot", PRIVATE);
}

const click = (target) => target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
const type = (key) => box.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));

async function answer(prompt) {
  add("me", prompt); busy(true);
  const bot = add("bot", "");
  const reply = (steps) => read({ prompt, steps }, bot);
  const halfWay = (act) => new MutationObserver((_, observer) => {
    if (bot.textContent === START) { observer.disconnect(); setTimeout(act, 100); }
  }).observe(bot, { childList: true });
  %s;
  busy(false);
}
%s"""


def streaming_page(turn, on_load=""):
    """The script of a page that runs `turn` for each prompt."""
    return _SCRIPT % (json.dumps([START, REST, PRIVATE]), turn, on_load)
