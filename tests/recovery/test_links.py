"""The link, the tab or the browser is lost, and nothing is sent again."""

from contextlib import suppress

import pytest
import trio

import cdpchat
from tests.library.support import Live, codes, failure, only_tab
from tests.standins import launch_chromium
from tests.standins.chromium import LEAN, DevToolsError

from .support import WHOLE, every_site, held_reply


async def half_answered(chat, site, **options):
    gate = held_reply(site)
    turn = await chat.start(site.name, "Question", **options)
    await Live(turn).until("First half")
    await gate.reached()
    return gate, turn


async def assert_recovered(chat, site, turn):
    answer = await chat.result(turn.id)
    assert (answer.state, answer.text, site.prompts) == ("complete", WHOLE, ["Question"])
    assert "RECOVERED" in codes(answer)
    assert (await chat.ask(site.name, "More", session=answer.session)).text == "Echo: More"
    assert len({generation.conversation for generation in site.generations}) == 1


@every_site("perplexity", "claude")
async def test_the_answer_is_recovered_after_a_dropped_link(linked, link, site, chromium):
    gate, turn = await half_answered(linked, site)
    link.drop()
    gate.open()
    await assert_recovered(linked, site, turn)
    assert len(await chromium.tabs(f"https://{site.host}")) == 1


@every_site("gemini")
async def test_the_answer_is_recovered_after_a_silent_link(linked, link, site):
    gate, turn = await half_answered(linked, site)
    link.silence()
    gate.open()
    await assert_recovered(linked, site, turn)


async def test_a_stop_gets_past_a_silent_link(linked, link, perplexity):
    _, turn = await half_answered(linked, perplexity)
    link.silence()
    await turn.stop()
    assert (turn.answer.state, turn.answer.text, codes(turn.answer)) == (
        "stopped",
        "First half,",
        [],
    )
    assert perplexity.generations[0].stopped


@every_site("chatgpt")
async def test_a_closed_tab(chat, chromium, site):
    gate, turn = await half_answered(chat, site)
    (tab,) = await chromium.tabs(f"https://{site.host}")
    await chromium.close_tab(tab)
    gate.open()
    await assert_recovered(chat, site, turn)


async def test_a_crashed_tab(chat, chromium, perplexity):
    gate, turn = await half_answered(chat, perplexity)
    tab = await only_tab(chromium, perplexity)
    with trio.move_on_after(1), suppress(DevToolsError):  # A crash sends no reply.
        await chromium.call_in(tab, "Page.crash")
    gate.open()
    await assert_recovered(chat, perplexity, turn)


async def test_a_killed_chrome_is_reported_and_its_answer_collected_later(
    linked, link, perplexity, standin_server, chromium
):
    with launch_chromium(standin_server, flags=LEAN) as link.chromium:
        gate, turn = await half_answered(linked, perplexity)
        link.chromium.process.kill()
        error = await failure(linked.result(turn.id))
    assert (error.code, error.sent, error.partial_text) == ("CDP_UNAVAILABLE", "yes", "First half,")
    assert "closed" in error.message
    assert f"cdpchat result {turn.id}" in error.message

    gate.open()
    link.chromium = chromium
    answer = await linked.result(turn.id)
    assert (answer.state, answer.text, perplexity.prompts) == ("complete", WHOLE, ["Question"])


async def test_a_chrome_that_restarts_at_once(linked, link, perplexity, standin_server, chromium):
    with launch_chromium(standin_server, flags=LEAN) as link.chromium:
        gate, turn = await half_answered(linked, perplexity)
        link.chromium.process.kill()
        link.chromium = chromium
    gate.open()
    await assert_recovered(linked, perplexity, turn)


@every_site("deepseek")
async def test_the_user_takes_our_tab_to_another_chat(chat, chromium, site):
    theirs = await chat.ask(site.name, "Question")
    gate, turn = await half_answered(chat, site)
    (tab,) = await chromium.tabs(f"https://{site.host}")
    await chromium.call_in(tab, "Page.navigate", url=theirs.conversation_url)
    await chromium.until(tab, "document.body.innerText.includes('Echo: Question')")
    gate.open()

    answer = await chat.result(turn.id)

    assert (answer.state, answer.text) == ("complete", WHOLE)
    assert answer.conversation_url != theirs.conversation_url
    assert (await chromium.tabs())[tab] == theirs.conversation_url


async def test_a_lost_temporary_chat_says_so(chat, chromium, perplexity):
    gate, turn = await half_answered(chat, perplexity, temporary=True)
    await chromium.close_tab(await only_tab(chromium, perplexity))
    gate.open()
    with pytest.raises(cdpchat.NotFound, match="cannot be identified") as caught:
        await chat.result(turn.id)
    assert (caught.value.sent, caught.value.partial_text) == ("yes", "First half,")
