"""Knowing a retry when it comes, so that the site gets a question at most once.

The official SDKs mark their retries. Agents do not: they just ask again.
"""

import copy
import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio
from attrs import Factory, define, frozen

from cdpchat._recent import Recent
from cdpchat.api.failures import AlreadySent
from cdpchat.api.question import Reply
from cdpchat.errors import ChatError, InvalidRequest, RateLimited

RETRY_WINDOW_S = 600.0
MAX_ATTEMPTS = 10_000
MAX_OUTCOMES = 20

Outcome = Reply | ChatError


@frozen
class Identity:
    """What tells one request from another. The strings are digests."""

    question: str
    body: str
    key: str = ""  # Its Idempotency-Key.
    marked: bool = False  # It says that it is a retry.


@define
class Attempt:
    """One request, for its retries' sake."""

    body: str
    sent: str = ""  # Its turn's id, if the site may have it.
    outcome: Outcome | None = None  # None if the client left first.
    failed_at: float = -math.inf
    ended: trio.Event = Factory(trio.Event)


class Attempts:
    """The latest requests, and what came of the very latest."""

    def __init__(self) -> None:
        self._attempts = Recent[Attempt](MAX_ATTEMPTS)
        self._outcomes = Recent[Outcome](MAX_OUTCOMES)

    async def retried_by(self, request: Identity) -> tuple[str, Outcome] | None:
        """If this is a retry, the id of the turn that was sent, and what to reply."""
        name = request.key or request.question
        # Of several that wait here, the first to wake may begin the next attempt.
        while (earlier := self._attempts.get(name)) and not earlier.ended.is_set():
            await earlier.ended.wait()
        if earlier and earlier.sent:
            if request.key and earlier.body != request.body:
                raise InvalidRequest(
                    "This Idempotency-Key was used for another request. Use a new one."
                )
            outcome = self._outcomes.get(earlier.sent)
            if request.key or request.marked:
                return earlier.sent, outcome or _already_sent(earlier.sent)
            if (left := earlier.failed_at + RETRY_WINDOW_S - trio.current_time()) > 0:
                return earlier.sent, _failure_again(earlier.sent, outcome, left)
        return None

    @contextmanager
    def making(self, request: Identity) -> Iterator[Attempt]:
        attempt = Attempt(request.body)
        keys = [key for key in (request.key, request.question) if key]
        replaced = {key: self._attempts.get(key) for key in keys}
        for key in keys:
            self._attempts.keep(key, attempt)
        try:
            yield attempt
        finally:
            outcome, attempt.outcome = attempt.outcome, None
            if attempt.sent and outcome:
                self._outcomes.keep(attempt.sent, outcome)
            # A limit has a time of its own, and until then nothing is sent anyway.
            if not (outcome.whole if isinstance(outcome, Reply) else _is_limit(outcome)):
                attempt.failed_at = trio.current_time()
            for key, earlier in replaced.items():
                if earlier and not attempt.sent and self._attempts.get(key) is attempt:
                    self._attempts.keep(key, earlier)
            attempt.ended.set()


def _is_limit(outcome: ChatError | None) -> bool:
    return isinstance(outcome, RateLimited) and not outcome.partial_text


def _already_sent(turn_id: str) -> ChatError:
    error = AlreadySent(
        "This retries a request that the site already has, so it was not sent again. "
        f"`cdpchat result {turn_id}` reads what came of it.",
        sent="yes",
    )
    error.turn_id = turn_id
    return error


def _failure_again(turn_id: str, outcome: Outcome | None, left_s: float) -> ChatError:
    if isinstance(outcome, ChatError):
        error = copy.copy(outcome)
        error.message += " This request is taken for a retry, and was not sent again."
    else:
        error = _already_sent(turn_id)
        error.partial_text = outcome.text if outcome else None
    error.message += (
        " To ask again on purpose, change the wording, send a new Idempotency-Key, or wait "
        f"{math.ceil(left_s / 60)} min."
    )
    return error
