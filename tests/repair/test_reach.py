"""Learning and asking on pages that hide their chat in other trees, or draw it in pieces."""

import json

import pytest

from tests.library.sketch import Sketch
from tests.library.support import Live
from tests.selection import matrix

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("attached")]

REPLY = "The first paragraph is here.\n\nA second one follows it.\n\nAnd this is the last."
PAGE = """<!doctype html><meta charset="utf-8"><body><script type="module">
const make = (parent, tag, more) =>
  parent.appendChild(Object.assign(parent.ownerDocument.createElement(tag), more));
const shadow = (parent, className = "") =>
  make(parent, "x-part", { className }).attachShadow({ mode: "open" });
const framed = () =>
  make(document.body, "iframe", { width: 700, height: 500 }).contentDocument.body;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let [app, stopsAt] = [document.body, Infinity];
let [inside, paragraph] = [(part) => part, (row) => make(row, "p")];
%s
const thread = make(app, "div", { className: "thread" });
const bar = make(app, "div");
const box = make(inside(bar), "textarea", { cols: 50 });
const send = make(bar, "button", { className: "send", textContent: "Go" });
const stop = make(bar, "button", { className: "stop", textContent: "Halt", hidden: true });
const post = (prompt) => fetch("/post", { method: "POST", body: JSON.stringify({ prompt }) });
let stopped = false;
stop.onclick = () => post("STOP").then(() => (stopped = true));
send.onclick = async () => {
  const prompt = box.value;
  [box.value, stopped, stop.hidden] = ["", false, false];
  make(inside(make(thread, "div", { className: "user" })), "span", { textContent: prompt });
  await post(prompt);
  const row = inside(make(thread, "div", { className: "bot" }));
  let words = 0;
  for (const text of (prompt === "long" ? "on and ".repeat(5000) : %s).split("\\n\\n")) {
    const block = paragraph(row);
    for (const word of text.split(/(?= )/)) {
      if (stopped) break;
      block.append(word);
      stop.hidden = ++words > stopsAt && prompt !== "long";
      await sleep(50);
    }
  }
  stop.hidden = true;
};
box.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), send.click());
</script>"""
WRAPPED = """paragraph = (row) => {
  row.lastChild?.classList.remove("block--unstable");
  return make(make(row, "div", { className: "block block--unstable" }), "p");
};"""
LAYOUTS = {
    "shadow": "app = make(shadow(shadow(app)), 'div'); inside = (part) => shadow(part);",
    "frame": "app = framed();",
    "wrapped paragraphs": WRAPPED,
    "stop leaves early": "stopsAt = 12;",
}


@pytest.fixture
def site(standin_server):
    with standin_server.mount(Sketch()) as site:
        yield site


def draw(site, layout):
    site.html = PAGE % (layout, json.dumps(REPLY))


@pytest.mark.parametrize(
    "layout", ["shadow", "frame", matrix("wrapped paragraphs"), matrix("stop leaves early")]
)
async def test_it_is_learned_asked_and_stopped(site, cli, chat, layout):
    draw(site, LAYOUTS[layout])
    learned = json.loads((await cli("sites", "learn", "mine", site.url, "--yes", "--json")).out)
    assert "error" in learned["unlearned"]

    answer = await chat.ask("mine", "Hello", session="s")
    async with chat.stream("mine", "long", session="s") as turn:
        await Live(turn).until("on and on")

    assert (answer.state, answer.text) == ("complete", REPLY)
    assert (turn.answer.state, site.posts[2:]) == ("stopped", ["Hello", "long", "STOP"])


async def test_doctor_finds_a_selector_that_gives_only_the_last_paragraph(site, cli, site_file):
    draw(site, WRAPPED)
    hooks = {"composer": ["textarea"], "answer": [".bot:last-child .block--unstable"]}
    site_file("mine", url=site.url, page=hooks | {"stop": [".stop"], "question": [".user"]})
    done = await cli("doctor", "mine", "--probe")
    assert done.returncode == 1
    assert "leaves out 'The first paragraph is here.'" in done.out + done.err


async def test_nothing_is_written_if_the_second_reply_has_text_elsewhere(site, cli, home):
    apart = "row.querySelector('p') && thread.children.length > 2 ? thread : row"
    draw(site, f"paragraph = (row) => make({apart}, 'p');")
    error = json.loads((await cli("sites", "learn", "mine", site.url, "--yes", "--json")).out)[
        "error"
    ]
    assert "leaves out 'A second one follows it.'" in error["message"]
    assert not (home / "sites/mine.toml").exists()
