"""What a page shows beside text is returned or named, by a turn and by `replay` alike."""

import json
import re

import pytest

from cdpchat.browser.page import PageState
from cdpchat.chat.exchange.page_witness import beyond_the_wire
from cdpchat.chat.repair.replay import replay
from cdpchat.errors import ChatError
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site
from cdpchat_drivers.omissions import left_out
from tests.library.sketch import HOOKS
from tests.library.support import Live, codes
from tests.selection import matrix
from tests.standins import Gate
from tests.standins.bundle import bundle

from .support import START
from .test_failing_sites import DRAWS, PROMPTLY_S, markup

CARD, DRAWING, FRAME = map(left_out, ("a card", "a drawing", "an embedded page"))
MISSING = ["REPORT_NOT_CAPTURED"]
CHART = '<svg style="width: 400px; height: 200px"><rect width="9" height="9"/></svg>'
PAGES = {
    "chatgpt-approval-card": "INPUT_REQUIRED",
    "chatgpt-diagram": (
        "complete",
        f"The order is as follows.\n\n{DRAWING}\n\nDo not swap them.",
        MISSING,
    ),
    "chatgpt-error-page": "SITE_ERROR",
    "chatgpt-folded-sources": ("complete", "High tide is at six. [1]", ["SOURCES_INCOMPLETE"]),
    "chatgpt-image-only": ("complete", "", ["IMAGE_NOT_CAPTURED"]),
    "claude-artifact-card": ("complete", f"{CARD}\n\nI made the chart.", MISSING),
    "claude-inline-widget": (
        "complete",
        f"The chart shows it.\n\n{FRAME}\n\nThe drier month is plain to see.",
        MISSING,
    ),
    "claude-no-question-row": (
        "complete",
        "First: these figures are estimates.\n\nSecond: June is the driest.",
        [],
    ),
    "gemini-canvas-only": ("truncated", CARD, MISSING),
    "gemini-hidden-code-and-file": (
        "complete",
        "Your CSV file is ready\n\n[File: tides.csv]",
        ["FILE_NOT_CAPTURED"],
    ),
    "gemini-stopped": (
        "truncated",
        "Three things lift scale. The first is vinegar, and the sec",
        ["STREAM_CUT", "SITE_NOTICE"],
    ),
}
BY_DEFAULT = ("claude-inline-widget",)


def outcome(answer):
    text = re.sub(r"See <[^>]*>\]", "See the conversation.]", answer.text)
    return answer.state, text, codes(answer)


@pytest.fixture
def replayed(home, tmp_path):
    def play(site, html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        try:
            return outcome(replay(load_site(Home.locate(home), site), tmp_path / "page.html"))
        except ChatError as error:
            return error.code

    return play


@pytest.fixture
def asked(chat, sketch, site_file):
    """Has a shipped site's selectors read a piece of its markup, in a live page."""

    async def play(site, html):
        hooks = {key: HOOKS[key] for key in ("composer", "send", "stop")}
        site_file(site, url=sketch.url, capture="page", settle_s=0, page=hooks)
        sketch.draw(DRAWS % (START, json.dumps(html)))
        if "<title>" in html:
            sketch.html = html
        prompt = re.search(r"A question|Chart the rainfall\.|(Put|Add) the tide[^<]*|$", html)[0]
        try:
            return outcome(await chat.ask(site, prompt or "A question", timeout_s=2 * PROMPTLY_S))
        except ChatError as error:
            return error.code

    return play


@pytest.mark.parametrize("name", PAGES)
def test_a_saved_page(replayed, name):
    assert replayed(name.partition("-")[0], markup(f"{name}.html")) == PAGES[name]


@pytest.mark.parametrize("name", [n if n in BY_DEFAULT else matrix(n) for n in PAGES])
async def test_a_turn_says_what_replay_does(asked, replayed, name):
    site, html = name.partition("-")[0], markup(f"{name}.html")
    said = replayed(site, html)
    if name == "claude-no-question-row":  # Drawn at once and with no question, it leaves a doubt.
        said = (*said[:2], ["END_INFERRED"])
    assert await asked(site, html) == said


def claudes_turn(*pieces):
    blocks = (
        p if p[0] == "<" else f'<div class="standard-markdown"><p>{p}</p></div>' for p in pieces
    )
    return (
        '<div data-testid="user-message">A question</div>'
        f'<div data-testid="assistant-message" data-is-streaming="false">{"".join(blocks)}</div>'
    )


async def test_other_things_around_an_answer_are_read_alike_both_ways(asked, replayed):
    icon = '<svg viewBox="0 0 24 24"><path d="M0 0h9"/></svg>'
    html = claudes_turn(
        f'<div>{icon}<button aria-expanded="false">Searched the web</button></div>',
        "One.",
        '<div><input value="Tides"><textarea>Dear Ann,\nsix it is.</textarea></div>',
        '<div class="standard-markdown"><p>Two.</p>'
        f"<div>{CHART}<pre hidden>graph TD\nA-->B</pre></div></div>",
        '<div><tide-map style="display: block; height: 200px"></tide-map></div>',
        "Three.",
        "<div><video controls></video></div>",
    )
    parts = ["One.", "Tides", "Dear Ann,\nsix it is.", "Two.", "```mermaid\ngraph TD\nA-->B\n```"]
    parts += [left_out("a widget"), "Three.", left_out("a video")]
    assert (
        await asked("claude", html)
        == replayed("claude", html)
        == ("complete", "\n\n".join(parts), MISSING)
    )


RAIN, DRY = "It rains in May.", "June is the driest month."
DRAFT = "Dear Ann, the boat leaves the harbour at six on Friday."


@pytest.mark.parametrize(
    ("shown", "written", "note"),
    [
        pytest.param(CHART, "", DRAWING, id="drawing"),
        matrix(CHART, "\n\n```mermaid\npie\n```", "", id="drawing with its source"),
        matrix(f"<textarea>{DRAFT}</textarea>", "", CARD, id="card"),
        matrix(f"<p>{DRAFT}</p>", f"\n\n{DRAFT}", "", id="card with its text"),
        matrix('<button aria-expanded="false">Searched</button>', "", "", id="step"),
    ],
)
async def test_a_drawing_that_the_wire_does_not_account_for(
    chat, claude, chromium, site_file, shown, written, note
):
    site_file("claude", min_interval_s=0, settle_s=0)
    gate = Gate()
    claude.reply(RAIN, gate, written)
    turn = await chat.start("claude", "When does it rain?", timeout_s=2 * PROMPTLY_S)
    await claude.asked()
    (tab,) = await chromium.tabs(f"https://{claude.host}")
    message = "document.querySelector('[data-testid=assistant-message]')"
    await chromium.until(tab, f"{message}?.querySelector('p')?.textContent === '{RAIN}'")
    html = json.dumps(f"<div>{shown}</div>")
    await chromium.evaluate(tab, f"{message}.insertAdjacentHTML('beforeend', {html})")
    gate.open()

    answer = await Live(turn).finish()

    text = f"{RAIN}\n\n{note}" if note else RAIN + written
    assert (answer.capture, *outcome(answer)) == ("wire", "complete", text, MISSING * bool(note))


@pytest.mark.parametrize(
    ("wire", "noted"),
    [
        (f"{RAIN}\n\n{DRY}", f"{RAIN}\n\n{DRAWING}\n\n{DRY}"),
        (f"```\n{RAIN}\n\n```\n\n{DRY}", f"```\n{RAIN}\n\n```\n\n{DRAWING}\n\n{DRY}"),
        (f"{RAIN}\n\n{left_out('a chart')}\n\n{DRY}", ""),
        (f"{RAIN}\n\n| Month | mm |\n| --- | --- |\n| May | 9 |\n\n{DRY}", ""),
    ],
)
async def test_the_note_goes_at_its_place_in_the_wires_text(wire, noted):
    blocks = [f"<p>{RAIN}</p>", f"<div>{CHART}</div>", f"<p>{DRY}</p>"]
    found = await beyond_the_wire(blocks, wire, PageState(done=True))
    assert (found.wire_text, found.left_out) == (noted, ("a drawing",) * bool(noted))


CODE = "\n".join(f"line_{number} = {number}" for number in range(300))


@pytest.mark.parametrize(
    "editor", ["six", matrix("five"), matrix("six, sealed"), matrix("five, sealed")]
)
async def test_code_in_an_editor_that_draws_only_some_lines(chat, sketch, editor):
    draw = """async function answer(prompt) {
      add("me", prompt); busy(true); await (await post(prompt, { text: %s })).json();
      const bot = add("bot", ""); bot.innerHTML = "<p>%s</p><div></div><p>Done.</p>";
      mountEditor(bot.children[1], %s, %s); busy(false);
    }"""
    sketch.draw(
        draw % (json.dumps(f"{START} {CODE} Done."), START, json.dumps(CODE), json.dumps(editor))
    )
    sketch.html += f"<style>{editors('css')}</style><script>{editors('js')}</script>"

    answer = await chat.ask("sketch", "Write it", timeout_s=2 * PROMPTLY_S)

    if "sealed" in editor:
        assert (answer.state, codes(answer)) == ("truncated", ["STREAM_CUT", *MISSING])
        assert re.search(r"line_0 = 0\n.*```\n\n\[Not captured: some lines", answer.text, re.S)
    else:
        assert outcome(answer) == (
            "complete",
            f"{START}\n\n```\n{CODE}\n```\n\nDone.",
            [],
        )


def editors(suffix):
    return (bundle("editors") / f"editors.{suffix}").read_text("utf-8")
