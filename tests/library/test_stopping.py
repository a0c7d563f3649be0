"""Stop keeps what came so far, and stops the site too."""

import pytest
import trio

import cdpchat
from tests.standins import Gate

from .support import Live, codes, failure, ways

SO_FAR = "So far, so good."


def endless(site):
    site.reply(SO_FAR, Gate(), " Never written.")


def assert_stopped_once(site):
    generation = site.generations[-1]
    assert (site.stops, generation.stopped) == ([generation.id], True)
    assert site.stray_presses == []


@ways("wire", matrix=["page", "plain"])
async def test_stop_waits_for_a_late_control_and_presses_no_look_alike(chat, way):
    way.site.faults.stop_delay_s = 1.3
    # An earlier answer brings a read-aloud button, with the same icon as stop.
    first = await chat.ask(way.provider, "First")
    endless(way.site)

    async with chat.stream(way.provider, "Second", session=first.session) as turn:
        await Live(turn).until(SO_FAR)
        await turn.stop()

    assert (turn.answer.state, turn.answer.text, codes(turn.answer)) == ("stopped", SO_FAR, [])
    assert_stopped_once(way.site)
    after = await chat.ask(way.provider, "Third", session=first.session)
    assert (after.state, after.text) == ("complete", "Echo: Third")


@ways("wire", "page", matrix=["plain"])
@pytest.mark.quick
async def test_stop_twice_and_from_other_tasks(chat, way):
    endless(way.site)
    turn = await chat.start(way.provider, "Hello")
    await Live(turn).until(SO_FAR)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(turn.stop)
        nursery.start_soon(chat.stop, turn.id)

    answer = await chat.result(turn.id)
    assert (answer.state, answer.text) == ("stopped", SO_FAR)
    assert_stopped_once(way.site)


@ways("page", matrix=["wire", "plain"])
async def test_a_site_that_ignores_stop_is_reported(chat, way):
    way.site.faults.ignores_stop = True
    endless(way.site)

    async with chat.stream(way.provider, "Hello") as turn:
        await Live(turn).until(SO_FAR)
        await turn.stop()

    assert (turn.answer.state, turn.answer.text) == ("stopped", SO_FAR)
    assert codes(turn.answer) == ["STOP_UNCONFIRMED"]
    assert way.site.stops
    assert (way.site.prompts, way.site.stray_presses) == (["Hello"], [])


@ways("wire", matrix=["page", "plain"])
async def test_a_reply_that_ends_before_its_stop_control_shows_needs_no_press(chat, way):
    way.site.faults.stop_delay_s = 60
    gate = Gate()
    way.site.reply(SO_FAR, gate)
    turn = await chat.start(way.provider, "Hello")
    await Live(turn).until(SO_FAR)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(turn.stop)
        await trio.lowlevel.checkpoint()
        gate.open()

    assert (turn.answer.text, codes(turn.answer)) == (SO_FAR, [])
    assert (way.site.prompts, way.site.stops, way.site.stray_presses) == (["Hello"], [], [])


async def test_an_exception_in_the_block_stops_the_site_and_comes_out_as_it_is(chat, perplexity):
    endless(perplexity)

    with pytest.raises(KeyError):
        async with chat.stream("perplexity", "Hello") as turn:
            await Live(turn).until(SO_FAR)
            raise KeyError

    assert_stopped_once(perplexity)


async def test_leaving_the_client_stops_its_turns(cdp_url, home, perplexity):
    endless(perplexity)

    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        await Live(await chat.start("perplexity", "Hello")).until(SO_FAR)

    assert_stopped_once(perplexity)


async def test_giving_up_on_a_result_stops_nothing(chat, perplexity):
    gate = Gate()
    perplexity.reply(SO_FAR, gate, " And the rest.")
    turn = await chat.start("perplexity", "Hello")

    async with trio.open_nursery() as nursery:
        nursery.start_soon(chat.result, turn.id)
        await gate.reached()
        nursery.cancel_scope.cancel()
    gate.open()

    answer = await chat.result(turn.id)
    assert (answer.text, perplexity.stops) == (f"{SO_FAR} And the rest.", [])


async def test_stopping_a_queued_turn_sends_nothing_and_spares_the_running_one(chat, perplexity):
    gate = Gate()
    perplexity.reply(SO_FAR, gate)
    running = await chat.start("perplexity", "First")
    queued = await chat.start("perplexity", "Second")
    await gate.reached()

    await queued.stop()
    gate.open()

    error = await failure(chat.result(queued.id))
    assert (error.code, error.sent) == ("CANCELLED", "no")
    assert (await chat.result(running.id)).state == "complete"
    assert (perplexity.prompts, perplexity.stops) == (["First"], [])
