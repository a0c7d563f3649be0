"""Telling our question from one like it, and an earlier conversation from a greeting."""

import pytest

from .page import answer, question

TEMPLATE = "You are a careful reviewer. Read the notes that follow, and say what they show about "
PROMPT = TEMPLATE + "rivers"
NONE = {"parts": [], "sure": False}


@pytest.mark.parametrize(
    "other", [TEMPLATE + "my health", PROMPT + " and my health insurance", TEMPLATE + "livers"]
)
async def test_after_a_reload_only_the_whole_prompt_vouches_for_an_answer(page, questions, other):
    page.open("", question=questions)
    page.begin_turn(PROMPT)
    page.add(question(PROMPT))
    await page.call("ownAnswer")
    page.do("growAnchor(turn.anchor, []); resumeTurn(turn)")

    page.show(question(other) + answer("Not ours."))
    assert await page.call("ownAnswer") == NONE
    page.show(question(PROMPT) + answer("Ours."))
    assert (await page.call("ownAnswer"))["parts"] == ["Ours."]


@pytest.mark.parametrize(
    "drawn",
    [
        "<h1>Plan</h1><ol><li>See <a>the map</a></li></ol><pre>x = 1</pre>",
        "<b>You</b> <span>Plan See the map x = 1</span> <time>12:04</time>",
    ],
    ids=["as-markdown", "labelled"],
)
async def test_a_prompt_is_known_however_it_is_drawn(page, drawn):
    page.open("")
    page.begin_turn("# Plan\n\n1. See [the map](https://a.test/x)\n\n```python\nx = 1\n```")
    page.add(f'<div class="q">{drawn}</div>')
    await page.call("ownAnswer")
    page.add(answer("Ours."))
    assert await page.call("ownAnswer") == {"parts": ["Ours."], "sure": True}


@pytest.mark.parametrize(
    "style",
    ["display: flex; flex-direction: column-reverse", "transform: scaleY(-1)"],
    ids=["column-reverse", "upside-down"],
)
async def test_a_reversed_thread_is_read_in_the_order_on_screen(page, questions, style):
    def add(html):
        page.do(f"document.body.firstChild.insertAdjacentHTML('afterbegin', '{html}')")

    page.open(f'<div style="{style}">{answer("Old.")}{question("Hi")}</div>', question=questions)
    page.begin_turn("Hi")
    add(question("Hi"))
    assert await page.call("ownAnswer") == NONE
    add(answer("First part."))
    add(answer("Second part."))
    assert (await page.call("ownAnswer"))["parts"] == ["First part.", "Second part."]


@pytest.mark.parametrize(
    ("html", "path", "is_earlier"),
    [
        ("<h1>Helper</h1><p>Ask anything</p>" + answer("How can I help?"), "/", False),
        ('<div class="msg user">Hi</div>' + answer("Hello."), "/", True),
        ("<div>Hi</div>" + answer("Hello."), "/c/123", True),
        (answer("How can I help?") + "<div>Hi</div>" + answer("Hello."), "/", True),
    ],
    ids=["greeting", "named-row", "own-address", "between-answers"],
)
async def test_with_no_hook_an_earlier_chat_is_told_from_a_greeting(page, html, path, is_earlier):
    page.open(html, path=path, question=())
    assert await page.call("showsQuestion") is is_earlier
