"""Turns that this client does not hold: another process runs them, or ran them, or died."""

import time
from functools import partial

import trio
from attrs import evolve

from cdpchat import errors
from cdpchat.answer import Answer
from cdpchat.chat.job import Job, Route
from cdpchat.chat.ledger import Ledger
from cdpchat.chat.turn import Turn
from cdpchat.errors import ChatError, TabBusy, TurnCancelled
from cdpchat.store.records import TurnRecord

OWNER_STOPS_S = 30.0

_ENDED = ("complete", "stopped", "truncated")
# After these, the conversation holds no answer to go back for.
_REFUSALS = ("AUTH_REQUIRED", "RATE_LIMITED", "MODEL_UNAVAILABLE", "INVALID_REQUEST", "SITE_ERROR")


async def collect(turn: Turn, route: Route, ledger: Ledger) -> None:
    """Wait for whoever runs the turn, then read its answer from the conversation."""
    job = turn._job

    def follow(record: TurnRecord) -> None:
        job.take_over(record)
        job.enter("queued" if record.state == "queued" else "answering")

    record = await ledger.wait_for_end(turn.id, follow)
    job.take_over(record)
    if record.sent == "no" or record.error in _REFUSALS:
        raise _failure(record)
    job.deadline.deadline = trio.current_time() + job.timeout_s
    await route.revisit(job, "read")
    job.transcript.warn(
        "READ_BACK",
        "The answer was read back from the conversation's page, which may show less of its "
        "sources and reasoning.",
    )
    record = await ledger.find(turn.id)  # It may have been stopped as we read.
    if record.state not in _ENDED:
        record = await _conclude(record, job, ledger)
    job.truncated |= record.state == "truncated"
    job.state_elsewhere = "stopped" if record.state == "stopped" else None
    turn._fixed_duration_ms = record.duration_ms


async def stop(record: TurnRecord, route: Route, ledger: Ledger) -> TurnRecord:
    """Ask the turn's process to stop it. If there is none, stop the site ourselves."""
    if record.under_way:
        await ledger.write(partial(ledger.store.ask_to_stop, record.id))
        with trio.move_on_after(OWNER_STOPS_S):
            record = await ledger.wait_for_end(record.id)
        if record.under_way:
            raise TabBusy(
                f"The process that runs turn {record.id} does not respond. It may be suspended, "
                "and will stop the turn when it wakes.",
                sent=record.sent,
            )
    if not may_be_generating(record):
        return record
    job = Job.from_record(record)
    # Written first, or a reader would take what the stop leaves for the whole answer.
    await ledger.write(partial(ledger.store.ask_to_stop, record.id))
    if not await route.revisit(job, "stop"):
        raise errors.SiteError(
            f"{record.provider}: the site did not confirm the stop. Look at the conversation.",
            sent=job.sent,
            conversation_url=job.place.url,
        )
    return await _conclude(record, job, ledger)


def may_be_recovered(outcome: Answer | ChatError) -> bool:
    return isinstance(outcome, errors.CdpUnavailable) and outcome.sent != "no"


def may_be_generating(record: TurnRecord) -> bool:
    cut_off = record.state == "interrupted" or record.error == errors.CdpUnavailable.code
    return cut_off and record.sent != "no"


async def _conclude(record: TurnRecord, job: Job, ledger: Ledger) -> TurnRecord:
    stopped = record.stopping or job.stopping
    if job.truncated and not stopped:
        return record  # The rest may show next time.
    record = evolve(
        record,
        state="stopped" if stopped else "complete",
        error=None,
        sent=job.sent,
        place=job.place,
        duration_ms=record.duration_ms or round((time.time() - record.started_at) * 1000),
    )
    await ledger.write(partial(ledger.store.amend, record))
    return record


def _failure(record: TurnRecord) -> ChatError:
    if record.error is None:
        return TurnCancelled("The turn's process ended before its prompt was sent. Ask again.")
    kinds = {kind.code: kind for kind in reversed(ChatError.__subclasses__())}
    return kinds.get(record.error, ChatError)(
        f"{record.provider}: the turn failed with {record.error}, and has no answer to read back."
    )
