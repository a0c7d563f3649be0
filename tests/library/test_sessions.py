"""A follow-up stays in its conversation, and the answer belongs to this submission."""

import pytest

from tests.selection import matrix
from tests.standins import Painted, Pause, Reply

from .support import PAUSE_S, Live, ways


@ways("page", matrix=["wire", "plain"])
async def test_follow_ups_stay_in_their_conversation(chat, way):
    first = await chat.ask(way.provider, "one")
    second = await chat.ask(way.provider, "two", session=first.session)
    other = await chat.ask(way.provider, "elsewhere", session="other")
    third = await chat.ask(way.provider, "three", session=first.session)

    answers = [first, second, other, third]
    assert way.site.prompts == ["one", "two", "elsewhere", "three"]
    assert [answer.text for answer in answers] == [f"Echo: {p}" for p in way.site.prompts]
    conversations = [generation.conversation for generation in way.site.generations]
    assert conversations[0] == conversations[1] == conversations[3] != conversations[2]
    for answer, conversation in zip(answers, conversations, strict=True):
        assert answer.conversation_url.endswith(f"/{conversation}")
        assert answer.capture == way.capture


@ways("wire")
async def test_a_follow_up_waits_for_the_last_stop_control_to_leave(chat, way):
    # The page takes no message until then, which is a moment after the stream's end.
    way.site.faults.stop_delay_s = 0

    for prompt in ["one", "two", "three"]:
        way.site.reply("Echo: ", Painted(), prompt)
        assert (await chat.ask("perplexity", prompt, session="quick")).text == f"Echo: {prompt}"


@ways("wire")
async def test_new_chat_starts_a_session_afresh(chat, way):
    await chat.ask(way.provider, "one", session="notes")
    await chat.ask(way.provider, "two", session="notes", new_chat=True)
    await chat.ask(way.provider, "three", session="notes")

    old, fresh, follow_up = [generation.conversation for generation in way.site.generations]
    assert old != fresh == follow_up


@pytest.mark.parametrize("pause_s", [PAUSE_S, matrix(5)])
@ways("page", matrix=["wire", "plain"])
async def test_late_history_with_the_same_prompt_is_not_the_answer(chat, way, pause_s):
    await chat.ask(way.provider, "Start", session="long")
    conversation = way.site.generations[0].conversation
    for number in range(8):
        way.site.seed(conversation, "And now?", f"Stale answer {number}.")
    await chat.ask(way.provider, "Take the tab elsewhere")
    way.site.faults.history_delay_s = 1
    way.site.reply(Pause(pause_s), "The fresh ", "answer.")

    async with chat.stream(way.provider, "And now?", session="long") as turn:
        live = Live(turn)
        answer = await live.finish()

    assert (answer.state, answer.text) == ("complete", "The fresh answer.")
    assert answer.capture == way.capture
    assert way.site.generations[-1].conversation == conversation
    assert [text for text in live.states if "Stale" in text] == []


@ways("wire", matrix=["page", "plain"])
async def test_the_same_answer_is_found_again_in_a_thread_that_no_longer_grows(chat, way):
    await chat.ask(way.provider, "Start", session="long")
    conversation = way.site.generations[0].conversation
    for _ in range(8):
        way.site.seed(conversation, "Again", "Echo: Again")
    await chat.ask(way.provider, "Take the tab elsewhere")
    # Drawn whole at once, it could not be told from the last answer mounted again.
    way.site.usual_reply = lambda prompt: Reply("Echo: ", Painted(), Pause(0.1), prompt)

    answers = [await chat.ask(way.provider, "Again", session="long") for _ in range(2)]

    assert [(answer.state, answer.text) for answer in answers] == [("complete", "Echo: Again")] * 2
    assert way.site.prompts.count("Again") == 2
