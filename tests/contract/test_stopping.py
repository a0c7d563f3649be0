"""Stopping and cancelling stop the site too, and leave it usable."""

import trio

from tests.library.support import Live, codes
from tests.standins import Gate

from .support import core, every_way

SO_FAR = "So far, so good."


def assert_stopped_once(site):
    assert (len(site.stops), site.generations[0].stopped, site.stray_presses) == (1, True, [])


@core
async def test_stop_keeps_what_came(chat, site):
    site.reply(SO_FAR, Gate(), " Never written.")

    async with chat.stream(site.name, "Hello") as turn:
        await Live(turn).until(SO_FAR)
        await turn.stop()

    assert (turn.answer.state, turn.answer.text, codes(turn.answer)) == ("stopped", SO_FAR, [])
    await site.idle()
    assert_stopped_once(site)


@core
async def test_cancelling_stops_the_site_and_the_session_goes_on(chat, ask, site):
    site.reply(SO_FAR, Gate(), " Never written.")

    with trio.CancelScope() as scope:
        async with chat.stream(site.name, "Hello", session="notes") as turn:
            await Live(turn).until(SO_FAR)
            scope.cancel()
            await trio.lowlevel.checkpoint()
    after = await ask("Again", session="notes")

    assert scope.cancelled_caught
    assert_stopped_once(site)
    assert (after.state, after.text) == ("complete", "Echo: Again")
    assert site.generations[0].conversation == site.generations[1].conversation


@every_way("claude-wire")
async def test_cancelling_before_the_first_word(ask, site):
    gate = Gate()
    site.reply(gate, "Never written.")

    async with trio.open_nursery() as nursery:
        nursery.start_soon(ask, "Hello")
        await gate.reached()
        nursery.cancel_scope.cancel()

    await site.idle()
    assert (await ask("Again")).text == "Echo: Again"
    assert (site.prompts, site.stray_presses) == (["Hello", "Again"], [])
