"""A turn ends on evidence, never on silence."""

import pytest

from tests.selection import matrix
from tests.standins import Flicker, Gate, Painted, Pause, pieces

from .support import PAUSE_S, WAYS, Live, codes, failure, ways

OPENING = "Let me look into that."
REST = "".join(f"\n\nParagraph {n} " + " ".join(["goes on and on"] * 13) + "." for n in range(100))


@pytest.mark.parametrize("pause_s", [PAUSE_S, matrix(30)])
@ways("page", matrix=["wire", "plain"])
async def test_a_pause_that_looks_like_the_end_does_not_end_the_turn(chat, way, pause_s):
    way.configure("done")
    # The first pause lets the stop control appear, so that it is seen to leave.
    way.site.reply(OPENING, Pause(0.4), Flicker(), Pause(pause_s), *pieces(REST, 500))

    answer = await chat.ask(way.provider, "Tell me everything")

    assert len(REST) > 20_000
    assert (answer.state, answer.capture, codes(answer)) == ("complete", way.capture, [])
    assert answer.text == OPENING + REST


@ways(*WAYS)
async def test_a_reply_of_two_letters_is_complete(chat, way):
    way.site.reply("OK")

    answer = await chat.ask(way.provider, "Ready?")

    assert (answer.state, answer.text, answer.capture) == ("complete", "OK", way.capture)
    assert codes(answer) == []


@ways("wire", matrix=["page", "plain"])
async def test_a_deadline_stops_the_site_and_marks_the_text_partial(chat, way):
    way.site.reply(OPENING, Gate(), REST)

    error = await failure(chat.ask(way.provider, "Tell me everything", timeout_s=4))

    assert (error.code, error.sent, error.partial_text) == ("PROMPT_TIMEOUT", "yes", OPENING)
    (generation,) = way.site.generations
    assert error.conversation_url.endswith(generation.conversation)
    assert generation.stopped


@ways("wire", matrix=["page", "plain"])
@pytest.mark.parametrize("turns", [4, matrix(20)])
async def test_a_response_that_ends_at_once_loses_nothing(chat, way, turns):
    for number in range(turns):
        way.site.reply(f"Reply {number}", " in one piece.", at_once=True)

        answer = await chat.ask(way.provider, f"Question {number}")

        assert (answer.text, answer.capture) == (f"Reply {number} in one piece.", way.capture)
        assert (answer.state, codes(answer)) == ("complete", [])


@ways("plain")
async def test_an_end_without_response_or_done_mark_is_called_inferred(chat, way):
    way.site.options["send_over"] = "socket"
    way.site.reply("Over a socket", Pause(0.5), " that stays open.")

    answer = await chat.ask("plain", "Hello")

    assert (answer.text, codes(answer)) == ("Over a socket that stays open.", ["END_INFERRED"])


@ways("plain")
async def test_over_a_socket_the_done_mark_decides(chat, way):
    way.configure("done")
    way.site.options["send_over"] = "socket"
    way.site.reply(OPENING, Pause(0.4), Flicker(footer_s=0), Pause(PAUSE_S), " Here it is.")

    answer = await chat.ask("plain", "Hello")

    assert (answer.text, codes(answer)) == (f"{OPENING} Here it is.", [])


async def test_text_reaches_the_caller_while_the_site_is_still_writing(chat, way):
    gate = Gate()
    way.site.reply("First half", Painted(), gate, " and second half.")

    async with chat.stream(way.provider, "Hello") as turn:
        live = Live(turn)
        await live.until("First half")
        assert way.site.running
        gate.open()
        answer = await live.finish()

    assert live.text == answer.text == "First half and second half."
