"""One question and its answer, as the caller holds it."""

import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Self

import trio
from attrs import evolve

from cdpchat.answer import Answer
from cdpchat.chat.job import Job
from cdpchat.chat.restoring import RestoringReader, restore, restore_answer
from cdpchat.chat.transcript import Reader
from cdpchat.errors import ChatError, PromptTimeout, TurnCancelled
from cdpchat_drivers.events import Event
from cdpchat_policy.redaction import Vault


class Turn:
    """A running or finished turn. Iterate over it for its events.

    Capture never waits for you: events that you have not read yet are merged. If the turn fails,
    the iteration raises its `ChatError` after the last event.
    """

    def __init__(self, provider: str, session: str, job: Job, vault: Vault) -> None:
        self.id = job.turn_id = job.turn_id or secrets.token_hex(6)
        self.provider = provider
        self.session = session
        self._job = job
        self._vault = vault
        self._reader = self._new_reader()
        self._scope = trio.CancelScope()
        self._started = trio.current_time()
        self._started_at = time.time()
        self._fixed_duration_ms: int | None = None
        self._shared = False  # Somebody besides its first caller may want the answer.
        self._outcome: Answer | ChatError | None = None
        self._ended = trio.Event()

    def __repr__(self) -> str:
        return f"<cdpchat.Turn {self.id} on {self.provider}>"

    @property
    def answer(self) -> Answer:
        """The result. Raises the turn's `ChatError`, or `RuntimeError` before the end."""
        if isinstance(result := self._result, ChatError):
            raise result
        return result

    @property
    def _result(self) -> Answer | ChatError:
        if self._outcome is None:
            raise RuntimeError("The turn has not ended. Read its events to the end, or stop it.")
        return self._outcome

    @property
    def _duration_ms(self) -> int:
        return self._fixed_duration_ms or round((trio.current_time() - self._started) * 1000)

    async def stop(self) -> None:
        """Stop the site and wait for the turn to end; `answer` then holds what had come.

        It may be called twice, and from any task.
        """
        self._scope.cancel()
        await self._ended.wait()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        event = await self._reader.wait_for_event(self._ended)
        if event is not None:
            return event
        if isinstance(self._outcome, ChatError):
            raise self._outcome
        raise StopAsyncIteration

    def _new_reader(self) -> Reader:
        transcript = self._job.transcript
        return RestoringReader(transcript, self._vault) if self._vault else Reader(transcript)

    async def _live(
        self,
        work: Callable[[], Awaitable[None]],
        write_down: Callable[[Self, Answer | ChatError], Awaitable[None]] | None = None,
    ) -> None:
        """Do the work under this turn's cancel scopes. A failure stays with the turn."""
        job = self._job
        failure: ChatError | None = None
        stopped = True
        try:
            with self._scope, job.deadline:
                await work()
                stopped = False
        except ChatError as error:
            failure = error
        except Exception as error:
            failure = ChatError(
                f"cdpchat failed with {type(error).__name__}. This is a bug; please report it."
            )
            failure.__cause__ = error
        finally:
            outcome = self._conclude(failure, stopped)
            try:
                if write_down:
                    await write_down(self, outcome)
            finally:
                self._outcome = outcome
                self._ended.set()
                job.transcript.changed.notify()

    def _conclude(self, failure: ChatError | None, stopped: bool) -> Answer | ChatError:
        job, transcript = self._job, self._job.transcript
        if failure is None and job.state_elsewhere and not job.deadline.cancel_called:
            return self._snapshot(job.state_elsewhere)
        if failure is None and not stopped:
            return self._snapshot("truncated" if job.truncated else "complete")
        if failure is None and job.deadline.cancel_called and not self._scope.cancel_called:
            failure = PromptTimeout(
                f"{self.provider}: no whole answer within {job.timeout_s:g} s. "
                "Allow more time with timeout_s (--timeout-s)."
            )
        if failure is None and job.sent == "yes":
            return self._snapshot("stopped")
        failure = failure or TurnCancelled(
            "The turn was stopped before its prompt was sent."
            if job.sent == "no"
            else "The turn was stopped as its prompt was being sent. Look at the site."
        )
        failure.sent = job.sent
        failure.partial_text = restore(str(transcript.text), self._vault) or failure.partial_text
        failure.conversation_url = job.conversation_url or failure.conversation_url
        failure.turn_id = None if job.sent == "no" else self.id
        # An error has no list of warnings, and these must not go untold.
        for code in ("STOP_UNCONFIRMED", "DRAFT_LOST"):
            if code in transcript.warnings:
                failure.message += f" {transcript.warnings[code].message}"
        failure.args = (failure.message,)
        return failure

    def _snapshot(self, state: str) -> Answer:
        answer = self._job.transcript.to_answer(
            state,
            self.provider,
            session=self.session,
            turn_id=self.id,
            duration_ms=self._duration_ms,
        )
        answer = evolve(answer, conversation_url=self._job.conversation_url)
        return restore_answer(answer, self._vault)


async def stop_all(turns: Sequence[Turn]) -> None:
    """Each turn's clean-up is bounded, and so this wait is too."""
    for turn in turns:  # All at once, or a queued one would start as another ends.
        turn._scope.cancel()
    with trio.CancelScope(shield=True):
        for turn in turns:
            await turn._ended.wait()
