"""A usage limit that shows with an answer fails the turn only if that answer is not whole."""

import pytest

from tests.standins import Drop, Gate, Painted

from .support import Live, codes, failure, only_tab

LIMIT = "You have reached your usage limit. Try again in 12 minutes."
SHOW = f"""document.querySelector("main").append(
  Object.assign(document.createElement("p"), {{ className: "remark", textContent: {LIMIT!r} }}))"""
AS_NOTICE, AS_WALL = {"page": {"notice": [".remark"]}}, {"walls": {"limit": [".remark"]}}
declared = pytest.mark.parametrize("where", [AS_NOTICE, AS_WALL], ids=["notice", "wall"])


async def with_limit_in_mid_answer(chat, chromium, site, *rest, **options):
    site.reply("The last answer", Painted(), gate := Gate(), *rest, **options)
    turn = await chat.start(site.name, "Hello")
    await Live(turn).until("The last answer")
    await chromium.evaluate(await only_tab(chromium, site), SHOW)
    return turn, gate


@declared
@pytest.mark.parametrize("capture", ["wire", "page"])
async def test_the_last_answer_before_a_limit_is_complete(
    chat, chromium, perplexity, site_file, capture, where
):
    site_file("perplexity", min_interval_s=0, settle_s=0, capture=capture, **where)
    turn, gate = await with_limit_in_mid_answer(chat, chromium, perplexity, " of the day.")
    gate.open()

    answer = await chat.result(turn.id)

    assert (answer.state, answer.text) == ("complete", "The last answer of the day.")
    assert (answer.capture, codes(answer)) == (capture, ["SITE_NOTICE"])
    assert LIMIT in answer.warnings[0].message


async def test_a_limit_that_shows_before_the_first_word_fails_no_answer(
    chat, chromium, perplexity, site_file
):
    site_file("perplexity", min_interval_s=0, settle_s=0, **AS_WALL)
    perplexity.reply(gate := Gate(), "The last answer.")
    turn = await chat.start("perplexity", "Hello")
    await gate.reached()
    await chromium.evaluate(await only_tab(chromium, perplexity), SHOW)
    gate.open()

    answer = await chat.result(turn.id)

    assert (answer.state, answer.text) == ("complete", "The last answer.")


async def test_an_answer_that_a_limit_cuts_off_is_not(chat, chromium, perplexity, site_file):
    site_file("perplexity", min_interval_s=0, settle_s=0, capture="page", **AS_WALL)
    perplexity.faults.reconnects = False
    turn, gate = await with_limit_in_mid_answer(chat, chromium, perplexity, Drop(), Gate())
    gate.open()

    error = await failure(chat.result(turn.id))

    assert (error.code, error.retry_after_s) == ("RATE_LIMITED", 720)
    assert error.partial_text == "The last answer"


async def test_a_limit_that_is_drawn_as_the_answer_is_no_answer(chat, plain, site_file):
    page = plain.hooks("done") | {"notice": [".bot .body"]}
    site_file("plain", url=plain.url, settle_s=0, page=page)
    plain.reply(LIMIT)

    assert (await failure(chat.ask("plain", "Hello"))).code == "RATE_LIMITED"
