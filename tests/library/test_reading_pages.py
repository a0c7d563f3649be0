"""Reading a conversation from pages that no driver knows, and from the real sites' saved ones."""

import json
import re

import pytest

import cdpchat
from cdpchat.chat.chrome.backend import open_backend
from cdpchat.conversation import Message, RecentChat
from cdpchat.errors import ChatError
from cdpchat.testing import Script, connect
from cdpchat_drivers.catalog import builtin_site_tables
from tests.selection import matrix

from .sketch import HOOKS, Sketch
from .support import failure

URL = f"{Sketch.url}c/chat-0001"

# A pane of rows 60 px high. It has a dozen nodes, and gives each the text of whichever row is due.
VIRTUAL = """
thread.style.cssText = "height: 400px; overflow: auto; position: relative";
const space = add("space", "");
space.style.height = `${said.length * 60}px`;
const nodes = Array.from({ length: 12 }, () => add("", ""));
let draws = 0;
function draw() {
  const due = Math.floor(thread.scrollTop / 60) - 2 + skew();
  const first = Math.max(0, Math.min(said.length - 12, due));
  nodes.forEach((node, offset) => {
    node.className = (first + offset) % 2 ? "bot" : "me";
    node.textContent = said[first + offset];
    node.style.cssText = `position: absolute; height: 60px; top: ${(first + offset) * 60}px`;
  });
  post("drawn");
}
thread.onscroll = draw;
thread.scrollTop = 1e9;
draw();
"""
NO_SKEW = "const skew = () => 0;"
# The newest row comes first in the document, and older ones come late, as over a socket.
REVERSED = """
thread.style.cssText = "height: 400px; overflow: auto; display: flex; flex-flow: column-reverse";
let left = said.length, loading = false;
function more() {
  for (const end = Math.max(0, left - 14); left > end; ) {
    add(--left % 2 ? "bot" : "me", said[left]).style.cssText = "flex: 0 0 60px";
  }
  loading = false;
}
thread.onscroll = () => {
  if (loading || thread.scrollHeight + thread.scrollTop > 450) return;
  loading = true;
  setTimeout(more, 200);
};
more();
"""


@pytest.fixture
async def provider(cdp_url, home, sketch, site_file):
    async with open_backend(home=home, cdp_url=cdp_url) as backend:

        def described(page=None, **tables):
            site_file(
                "sketch", url=Sketch.url, page=page or HOOKS | {"question": [".me"]}, **tables
            )
            return backend.provider("sketch")

        yield described


def draw(sketch, said, script):
    sketch.draw(f"const said = {json.dumps(said)}; {script}")
    return [Message("assistant" if n % 2 else "user", text) for n, text in enumerate(said)]


@pytest.mark.parametrize(
    ("script", "turns"),
    [
        pytest.param(NO_SKEW + VIRTUAL, 24, id="reused nodes"),
        matrix(NO_SKEW + VIRTUAL, 500, id="500 turns"),
        matrix(REVERSED, 24, id="reversed"),
    ],
)
async def test_like_messages_are_each_read_once_in_few_steps(sketch, provider, script, turns):
    expected = draw(sketch, ["first", *["yes"] * (2 * turns - 2), "last"], script)
    conversation = await (await provider()).read(URL)
    assert conversation.messages == expected
    assert (conversation.complete, conversation.warnings) == (True, [])
    assert len(sketch.posts) <= 8 + turns / 4  # Each drawing brings nine rows more.


@pytest.mark.parametrize(
    ("script", "words"),
    [
        pytest.param(
            "const skew = () => (thread.scrollTop > 500 ? 8 : 0);" + VIRTUAL, "jumped", id="gap"
        ),
        matrix(
            'thread.append(Object.assign(document.createElement("button"), '
            '{textContent: "Load earlier messages"})); add("me", "Hi"); add("bot", "Hello")',
            "button",
            id="button",
        ),
    ],
)
async def test_what_may_be_missing_is_said(sketch, provider, script, words):
    draw(sketch, [f"Message {n}" for n in range(40)], script)
    conversation = await (await provider()).read(URL)
    assert (conversation.complete, conversation.warnings[0].code) == (False, "HISTORY_INCOMPLETE")
    assert words in conversation.warnings[0].message


async def test_a_site_file_is_told_which_key_it_lacks(provider):
    lacking = await provider(HOOKS)
    with pytest.raises(ChatError, match=r"page\.question"):
        await lacking.read(URL)
    with pytest.raises(ChatError, match=r"recent\.item"):
        await lacking.history()


async def test_a_site_files_own_list_is_read(sketch, provider):
    rows = (
        '<ul><li data-key="chat:b2">Second<p>Today</p></li><li><a href="/c/a1">First</a></li></ul>'
    )
    sketch.draw("", box=f'{rows}<textarea id="box"></textarea>')
    recent = {"item": ["li"], "id_attribute": "data-key", "path": "/c/{id}"}
    assert await (await provider(recent=recent)).history() == [
        RecentChat("Second", f"{Sketch.url}c/b2"),
        RecentChat("First", f"{Sketch.url}c/a1"),
    ]


@pytest.mark.parametrize(
    ("rest", "script", "code"),
    [
        pytest.param('</nav><a href="/c/0123456789abcdef">Tea</a>', "", "SITE_CHANGED", id="apart"),
        matrix('<button aria-expanded="false">Chats</button></nav>', "", "SITE_CHANGED", id="fold"),
        matrix("</nav>", 'post("list", {status: 403})', "SITE_ERROR", id="denied"),
        matrix(
            '<button aria-expanded="false" aria-haspopup="menu">Me</button></nav>',
            'post("avatar", {status: 404})',
            None,
            id="empty",
        ),
    ],
)
async def test_a_list_that_may_have_chats_is_not_called_empty(sketch, provider, rest, script, code):
    sketch.draw(script, box=f'<nav><a href="/">New chat</a>{rest}<textarea id="box"></textarea>')
    site = await provider(recent={"item": ["nav li"], "list": ["nav"]})
    if code is None:
        assert await site.history() == []
    else:
        assert (await failure(site.history())).code == code


async def test_a_script_keeps_its_conversations():
    script = Script().reply("site", "Hello.").reply("site", "Again.")
    async with connect(script) as chat:
        url = (await chat.ask("site", "Hi", session="s")).conversation_url
        await chat.ask("site", "More", session="s")
        conversation = await chat.read(url)
        assert [m.text for m in conversation.messages] == ["Hi", "Hello.", "More", "Again."]
        assert (conversation.complete, await chat.history("site")) == (
            True,
            [RecentChat("Hi", url)],
        )


async def test_the_demo_says_that_it_keeps_no_chats(home):
    async with cdpchat.connect() as chat:
        with pytest.raises(ChatError, match="keeps no chats"):
            await chat.history("demo")


# How many turns each holds, some words of its last answer, and its warnings.
SAVED = {
    "perplexity/thread-old-layout-2026-02-27": (3, r"\int_0^1 x^2", []),
    "chatgpt/classic-citations-2026-06": (1, "For a bedroom air", ["SOURCES_INCOMPLETE"]),
    "chatgpt/classic-formatting-2026-07": (1, "## Fictional Widget Factory", []),
    "chatgpt/classic-split-answer-2026-06": (1, "a small bag for cleanup.", []),
    "chatgpt/shell-blocks-2026-11": (1, "245テスト成功", []),
    "chatgpt/shell-streaming-2026-11": (1, "46 prime numbers", ["STILL_ANSWERING"]),
    "claude/dom-formatting-2026-11": (1, "everything on the list.", []),
    "claude/dom-artifact-panel-2026-07": (1, "Both pieces are below.", ["FILE_NOT_CAPTURED"]),
    "gemini/conversation-2026-07": (3, "Center of Pressure (CoP).", ["REPORT_NOT_CAPTURED"]),
    "gemini/deep-research-2026-07": (2, "\n# ", ["REPORT_NOT_CAPTURED"]),
}


@pytest.mark.parametrize("name", [next(iter(SAVED)), *map(matrix, [*SAVED][1:])])
async def test_a_real_page_gives_every_turn(sketch, provider, captures, name):
    html = (captures / f"{name}.html").read_text("utf-8")
    sketch.html = '<!doctype html><meta charset="utf-8">' + re.sub("(?i)<!doctype[^>]*>", "", html)
    sketch.headers = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'"}
    hooks = builtin_site_tables()[name.partition("/")[0]]["page"]
    conversation = await (await provider(hooks)).read(URL)
    (turns, words, codes), messages = SAVED[name], conversation.messages
    assert [message.role for message in messages] == ["user", "assistant"] * turns
    assert all(message.text == message.text.strip() != "" for message in messages)
    assert words in messages[-1].text
    assert [warning.code for warning in conversation.warnings] == codes
    assert conversation.complete == ("STILL_ANSWERING" not in codes)
