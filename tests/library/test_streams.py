"""Streams that move, break or do not tell the whole story."""

import pytest

import cdpchat
from tests.selection import matrix
from tests.standins import Drop, Garble, Gate, Handoff, Painted, Pause, Unlisted

from .support import PAUSE_S, Live, codes, ways

START = "The stream begins with this sentence."
REST = " Then comes a second passage, quite as long and every bit as important as the first."


@pytest.mark.parametrize("pause_s", [1.5, matrix(PAUSE_S)])
@pytest.mark.parametrize(
    ("way", "over"),
    [
        ("wire", "fetch"),
        matrix("page", "fetch"),
        matrix("plain", "fetch"),
        matrix("plain", "socket"),
    ],
    indirect=["way"],
)
async def test_a_reply_that_moves_to_another_request_is_followed(chat, way, over, pause_s):
    way.site.options["resume_over"] = over
    way.site.reply(Handoff(), Pause(0.4), START, Pause(pause_s), REST)

    answer = await chat.ask(way.provider, "Hello")

    assert (answer.state, answer.text, answer.capture) == ("complete", START + REST, way.capture)


@pytest.mark.parametrize(
    ("steps", "code"),
    [((Garble(), START, REST), "WIRE_UNREADABLE"), ((START, Garble(), REST), "WIRE_INCOMPLETE")],
    ids=["at once", "midway"],
)
async def test_an_unknown_format_falls_back_to_the_page(chat, perplexity, steps, code):
    perplexity.reply(*steps)

    async with chat.stream("perplexity", "Hello") as turn:
        live = Live(turn)
        answer = await live.finish()

    assert live.text == answer.text == START + REST
    assert (answer.state, answer.capture) == ("complete", "page")
    assert codes(answer) == [code]


@ways("wire", matrix=["page", "plain"])
async def test_an_empty_reply_is_no_success(chat, way):
    way.site.reply()

    with pytest.raises(cdpchat.ChatError) as caught:
        await chat.ask(way.provider, "Hello")

    assert caught.value.sent == "yes"


@pytest.mark.parametrize("wait", [[Painted()], []], ids=["drawn first", "drawn at the end"])
async def test_a_stream_that_lacks_a_passage_gives_way_to_the_page(chat, perplexity, wait):
    perplexity.reply(START, Unlisted(REST), *wait)

    answer = await chat.ask("perplexity", "Hello")

    assert (answer.state, answer.text) == ("complete", START + REST)
    assert (answer.capture, codes(answer)) == ("page", ["WIRE_INCOMPLETE"])


async def test_a_stream_with_no_end_signal_ends_with_the_page(chat, perplexity):
    perplexity.reply(START, REST, end_signal=False)

    answer = await chat.ask("perplexity", "Hello")

    assert (answer.state, answer.text) == ("complete", START + REST)
    assert (answer.capture, codes(answer)) == ("page", ["WIRE_NO_END"])


async def test_a_broken_stream_is_followed_through_the_pages_reconnect(chat, way):
    gate = Gate()
    way.site.reply(START, Painted(), Drop(), " Missed meanwhile.", gate, REST)

    async with chat.stream(way.provider, "Hello") as turn:
        live = Live(turn)
        await live.until("Missed meanwhile.")
        gate.open()
        answer = await live.finish()

    assert live.text == answer.text == f"{START} Missed meanwhile.{REST}"
    assert (answer.state, answer.capture) == ("complete", way.capture)
    assert way.site.prompts == ["Hello"]


@ways("wire", matrix=["page", "plain"])
async def test_a_stream_that_stays_broken_is_never_complete(chat, way):
    way.site.faults.reconnects = False
    way.site.reply(START, Painted(), Drop(), REST)

    try:
        answer = await chat.ask(way.provider, "Hello")
    except cdpchat.ChatError as error:
        assert (error.sent, error.partial_text) == ("yes", START)
    else:
        assert (answer.state, answer.text) == ("truncated", START)
