"""What counts as a retry, and how long a site is left alone, on a mock clock."""

import pytest
import trio

from cdpchat.answer import Answer
from cdpchat.api.question import Reply
from cdpchat.api.retries import RETRY_WINDOW_S, Attempts, Identity
from cdpchat.chat.pauses import USUAL_PAUSE_S, Pauses
from cdpchat.errors import RateLimited, SiteError

SAME = Identity("question", "body")


def reply(state):
    return Reply(
        Answer(state=state, provider="demo", text="So far", capture="wire"), "So far", [], 1
    )


def attempted(outcome, sent="turn"):
    attempts = Attempts()
    with attempts.making(SAME) as attempt:
        attempt.sent, attempt.outcome = sent, outcome
    return attempts


@pytest.mark.parametrize(
    ("outcome", "code"),
    [
        (SiteError("It failed.", sent="yes"), "SITE_ERROR"),
        (None, "ALREADY_SENT"),
        (reply("truncated"), "ALREADY_SENT"),
    ],
    ids=["failed", "left", "cut_short"],
)
async def test_the_same_question_is_a_retry_for_a_while(autojump_clock, outcome, code):
    attempts = attempted(outcome)
    for _ in range(2):
        await trio.sleep(RETRY_WINDOW_S * 0.4)
        turn_id, error = await attempts.retried_by(Identity("question", "streamed otherwise"))
        assert (turn_id, error.code, error.sent) == ("turn", code, "yes")
        assert error.message.count("To ask again on purpose") == 1
    assert not await attempts.retried_by(Identity("question", "body", key="a new one"))
    assert not await attempts.retried_by(Identity("another", "body"))
    await trio.sleep(RETRY_WINDOW_S * 0.4)
    assert not await attempts.retried_by(SAME)


@pytest.mark.parametrize(
    ("outcome", "sent"),
    [(reply("complete"), "turn"), (SiteError("Down."), ""), (RateLimited("Later."), "turn")],
    ids=["answered", "not_sent", "refused_for_a_limit"],
)
async def test_otherwise_it_is_a_new_turn(outcome, sent):
    assert not await attempted(outcome, sent).retried_by(SAME)


async def test_a_retry_waits_for_the_attempt_that_it_repeats(autojump_clock, nursery):
    attempts = Attempts()

    async def fail_late(task_status):
        with attempts.making(SAME) as attempt:
            task_status.started()
            await trio.sleep(60)
            attempt.sent, attempt.outcome = "turn", SiteError("It failed.")

    await nursery.start(fail_late)
    assert (await attempts.retried_by(SAME))[1].code == "SITE_ERROR"


@pytest.mark.parametrize(("named_s", "pause_s"), [(None, USUAL_PAUSE_S), (30, 30)])
async def test_a_site_is_left_alone_after_a_limit(autojump_clock, named_s, pause_s):
    pauses = Pauses()
    with pytest.raises(RateLimited), pauses.heeded("a"):
        raise RateLimited("Later.", retry_after_s=named_s)
    await trio.sleep(pause_s - 1)

    with pytest.raises(RateLimited) as caught, pauses.heeded("a"):
        pytest.fail("The turn ran.")
    assert (caught.value.sent, caught.value.retry_after_s) == ("no", 1)
    with pauses.heeded("b"):
        await trio.sleep(1)
    with pauses.heeded("a"):
        pass
