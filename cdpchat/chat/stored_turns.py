"""Turns that are known only from the store: another process runs them, or ran them, or died."""

import time
from functools import partial

import trio
from attrs import evolve

from cdpchat.chat.backend import Provider
from cdpchat.chat.context import TurnContext
from cdpchat.chat.recorder import Recorder
from cdpchat.chat.state import End, TurnState
from cdpchat.chat.task import TurnTask
from cdpchat.errors import CdpUnavailable, ChatError, SiteError, TabBusy, TurnCancelled
from cdpchat.store.records import TurnRecord

OWNER_STOPS_S = 30.0

_READ_BACK = {
    "wire": "The answer was read back from the conversation's history, which may keep less of its "
    "reasoning.",
    "page": "The answer was read back from the conversation's page, which may show less of its "
    "sources and reasoning.",
}
_ENDED = ("complete", "stopped", "truncated")
# After these, the conversation holds no answer to go back for.
_REFUSALS = ("AUTH_REQUIRED", "RATE_LIMITED", "MODEL_UNAVAILABLE", "INVALID_REQUEST", "SITE_ERROR")


async def collect(turn: TurnContext, provider: Provider, recorder: Recorder) -> None:
    """Wait for whoever runs the turn, then read its answer from the conversation."""

    def follow(record: TurnRecord) -> None:
        turn.catch_up(record)
        turn.enter("queued" if record.state == "queued" else "answering")

    record = await recorder.wait_for_end(turn.request.id, follow)
    turn.catch_up(record)
    if not turn.state.may_be_sent or record.error in _REFUSALS:
        raise _failure(record)
    turn.start_deadline()
    await provider.read_back(turn)
    if not turn.place.research:  # A report is read in the same way by whoever collects it.
        turn.transcript.warn("READ_BACK", _READ_BACK[turn.transcript.capture])
    record = await recorder.find(record.id)
    if TurnState.from_record(record, turn.trace).stopping:  # It may have been stopped as we read.
        turn.state.stop_requested()
    if record.state not in _ENDED or turn.place.research:
        record = await _amend(record, turn, recorder)
    turn.take_duration(record)


async def stop(record: TurnRecord, provider: Provider, recorder: Recorder) -> None:
    """Ask the turn's process to stop it. If there is none, stop the site ourselves."""
    ask_to_stop = partial(recorder.store.ask_to_stop, record.id)
    if record.under_way:
        await recorder.write(ask_to_stop)
        with trio.move_on_after(OWNER_STOPS_S):
            record = await recorder.wait_for_end(record.id)
        if record.under_way:
            raise TabBusy(
                f"The process that runs turn {record.id} does not respond. It may be suspended, "
                "and will stop the turn when it wakes.",
                sent=record.sent,
            )
    if not may_be_generating(record):
        return
    turn = TurnContext.from_record(record)
    # Written first, or a reader would take what the stop leaves for the whole answer.
    await recorder.write(ask_to_stop)
    if not await provider.stop(turn):
        raise SiteError(
            f"{record.provider}: the site did not confirm the stop. Look at the conversation.",
            sent=turn.state.sent,
            conversation_url=turn.place.url,
        )
    if not turn.state.stopping:  # It had finished by itself.
        turn.state.finished(End.WHOLE)
    await _amend(record, turn, recorder)


def may_be_recovered(task: TurnTask) -> bool:
    """Whether a turn of ours ended in a way that may have left its answer on the site."""
    if not (task.ended.is_set() and task.may_be_sent):
        return False
    awaits_report = task.context.place.research and not task.context.state.is_finished
    return awaits_report or isinstance(task.result, CdpUnavailable)


def may_be_generating(record: TurnRecord) -> bool:
    """Whether the site may still be working on a turn that no process follows."""
    cut_off = record.state == "interrupted" or record.error == CdpUnavailable.code
    return cut_off and record.sent != "no"


async def _amend(record: TurnRecord, turn: TurnContext, recorder: Recorder) -> TurnRecord:
    """Store how a turn ended that its own process could not finish."""
    if turn.state.answer_state() == "truncated":
        return record  # The rest may show next time.
    record = evolve(
        record,
        state=turn.state.answer_state(),
        error=None,
        sent=turn.state.sent,
        place=turn.place,
        duration_ms=record.duration_ms or round((time.time() - record.started_at) * 1000),
    )
    await recorder.write(partial(recorder.store.amend, record))
    return record


def _failure(record: TurnRecord) -> ChatError:
    if record.error is None:
        return TurnCancelled("The turn's process ended before its prompt was sent. Ask again.")
    kinds = {kind.code: kind for kind in ChatError.__subclasses__()}
    return kinds.get(record.error, ChatError)(
        f"{record.provider}: the turn failed with {record.error}, and has no answer to read back."
    )
