"""An answer that someone else stopped, or that the site cut short, is never `complete`."""

from tests.library.support import Live, codes, failure
from tests.standins import Gate

from .support import HANGS_AFTER_S, REST, START, conversations, every_way


@every_way("plain", "chatgpt-wire", "gemini-page", "claude-wire")
async def test_an_answer_that_the_user_stops_in_the_page_is_truncated(chat, way, site):
    site.reply(START, Gate(), REST)

    async with chat.stream(site.name, "Hello", timeout_s=HANGS_AFTER_S) as turn:
        live = Live(turn)
        await live.until(START[:20])
        await (await way.user()).press_stop()
        answer = await live.finish()

    assert (answer.state, answer.text, codes(answer)[0]) == ("truncated", START, "STREAM_CUT")
    assert "stopped in the browser" in answer.warnings[0].message


@every_way("plain", "deepseek-wire")
async def test_a_stop_before_any_text_is_told_as_that(chat, way, site):
    site.reply(gate := Gate(), START)

    turn = await chat.start(site.name, "Hello", timeout_s=HANGS_AFTER_S)
    await gate.reached()
    await (await way.user()).press_stop()
    error = await failure(Live(turn).finish())

    assert (error.code, error.sent) == ("SITE_ERROR", "yes")
    assert "stopped in the browser" in error.message


@every_way("plain", "perplexity-page")
async def test_the_answer_to_the_users_own_message_is_not_ours(chat, way, site):
    site.reply(START, Gate(), REST)
    site.reply("This is for the user alone.")

    async with chat.stream(site.name, "Hello", timeout_s=HANGS_AFTER_S) as turn:
        live = Live(turn)
        await live.until(START[:20])
        await (await way.user()).press_stop()
        await (await way.user()).send("Never mind that")
        answer = await live.finish()

    await site.asked(2)
    assert (answer.state, answer.text) == ("truncated", START)
    assert site.prompts == ["Hello", "Never mind that"]


@every_way("plain", "claude-page")
async def test_a_turn_after_a_stopped_one_is_complete(chat, way, site):
    site.reply(START, Gate())
    turn = await chat.start(site.name, "Hello", timeout_s=HANGS_AFTER_S)
    await Live(turn).until(START[:20])
    await (await way.user()).press_stop()
    first = await Live(turn).finish()

    answer = await chat.ask(site.name, "Again", session=first.session)

    assert (answer.state, answer.text, codes(answer)) == ("complete", "Echo: Again", [])
    assert len(set(conversations(site))) == 1
