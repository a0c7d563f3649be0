"""A site that fails, or waits, is not taken for one that has changed."""

import json
from pathlib import Path

import pytest
import trio

from tests.library.sketch import HOOKS
from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Gate, Reply

from .support import START, every_way

INPUTS = Path(__file__).parent / "inputs"
# Well below the waits after which a selector is blamed, and well above what these cases take.
PROMPTLY_S = 14

DRAWS = """async function answer(prompt) {
  busy(true); await (await post(prompt, { text: "%s" })).json();
  thread.innerHTML = %s; busy(false);
}"""


def markup(name):
    return (INPUTS / name).read_text("utf-8")


@pytest.fixture
def drawing(sketch, site_file):
    """Has a shipped site's selectors read a saved piece of its markup, in a live page."""

    def draw(name):
        hooks = {key: HOOKS[key] for key in ("composer", "send", "stop")}
        site = name.partition("-")[0]
        site_file(site, url=sketch.url, capture="page", settle_s=0, page=hooks)
        sketch.draw(DRAWS % (START, json.dumps(markup(name))))

    return draw


async def test_geminis_mark_of_a_stopped_answer(chat, drawing):
    drawing("gemini-stopped.html")
    answer = await chat.ask("gemini", "A question")
    assert (answer.state, answer.text[-11:]) == ("truncated", "and the sec")
    assert "Resposta interrompida" in answer.warnings[0].message


async def test_an_answer_that_is_all_canvas(chat, drawing):
    drawing("gemini-canvas-only.html")
    answer = await chat.ask("gemini", "A question", timeout_s=PROMPTLY_S)
    assert (answer.state, codes(answer)) == ("truncated", ["REPORT_NOT_CAPTURED"])


async def test_a_card_that_waits_for_approval(chat, drawing, sketch):
    drawing("chatgpt-approval-card.html")
    error = await failure(chat.ask("chatgpt", "Add the tide to my calendar.", timeout_s=PROMPTLY_S))
    assert (error.code, error.sent) == ("INPUT_REQUIRED", "yes")
    assert "Let the calendar app add an event?" in error.message


async def test_a_stream_that_ends_after_thinking_alone(chat, chatgpt):
    chatgpt.queue(Reply.recording((INPUTS / "chatgpt-thinking-only.sse").read_bytes()))
    error = await failure(chat.ask("chatgpt", "A question", timeout_s=PROMPTLY_S))
    assert (error.code, error.sent) == ("SITE_ERROR", "yes")


@pytest.mark.parametrize(
    "shown",
    [
        "<details><summary>Thought for 12 seconds</summary></details>",
        matrix("<p>Something went wrong.</p><button>Try again</button>"),
    ],
)
async def test_a_page_that_shows_something_else_in_the_answers_place(chat, sketch, shown):
    sketch.draw(DRAWS % (START, json.dumps(f"<div>Hello</div>{shown}")))
    error = await failure(chat.ask("sketch", "Hello", timeout_s=PROMPTLY_S))
    assert (error.code, error.sent) == ("SITE_ERROR", "yes")
    assert shown.split("</")[0].rpartition(">")[2] in error.message


@pytest.mark.parametrize(
    ("html", "status", "words"),
    [
        (markup("chatgpt-error-page.html"), 200, "Algo deu errado"),
        matrix("<h1>Tämä sivu ei toimi</h1>", 200, "Tämä sivu ei toimi", id="no-known-word"),
        matrix("<p>nginx</p>", 502, "502", id="status"),
    ],
    ids=lambda value: str(value)[-15:],
)
async def test_an_error_page_in_place_of_the_chat(chat, sketch, html, status, words):
    sketch.html, sketch.status = html, status
    error = await failure(chat.ask("sketch", "Hello", timeout_s=PROMPTLY_S))
    assert (error.code, error.sent) == ("SITE_ERROR", "no")
    assert words in error.message


@every_way("plain", "chatgpt-wire")
async def test_a_page_that_crashes_mid_answer(chat, way, site):
    site.faults.reconnects = False
    site.reply(START, Gate())
    headline = "Object.assign(document.createElement('h1'), { textContent: 'Algo deu errado' })"
    crash = f"stop(); document.body.replaceChildren({headline})"

    turn = await chat.start(site.name, "Hello")
    await Live(turn).until(START[:20])
    await way.chromium.evaluate(await way.tab(), crash)
    with trio.fail_after(PROMPTLY_S):
        error = await failure(Live(turn).finish())

    assert (error.code, error.sent, error.partial_text[:20]) == ("SITE_ERROR", "yes", START[:20])
    assert "Algo deu errado" in error.message


@pytest.mark.parametrize(
    ("name", "state", "code"),
    [
        ("claude-paid-overage.sse", "complete", "PAID_FROM_CREDITS"),
        ("gemini-stopped.html", "truncated", "STREAM_CUT"),
    ],
)
async def test_replay_says_the_same(cli, name, state, code):
    done = await cli("replay", name.partition("-")[0], INPUTS / name, "--json")
    answer = json.loads(done.out)
    assert (answer["state"], answer["warnings"][0]["code"]) == (state, code)
