"""The task that carries out one turn, and what comes of it."""

import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Self

import trio
from attrs import evolve

from cdpchat._trace import internal_error
from cdpchat.answer import Answer
from cdpchat.chat.context import TurnContext
from cdpchat.chat.restoring import RestoringReader, restore, restore_answer
from cdpchat.chat.state import Life, Send, Stop
from cdpchat.chat.transcript import Reader
from cdpchat.errors import ChatError, PromptTimeout, TurnCancelled
from cdpchat.outbound.payload import Payload
from cdpchat_drivers.events import Event
from cdpchat_policy.redaction import Vault

ADDRESS_S = 3.0  # Some sites give a chat its address only when the answer has ended.

Result = Answer | ChatError
WriteDown = Callable[[TurnContext, Result], Awaitable[None]]


class TurnTask:
    """A turn that is running or has ended. Any number of tasks may follow it, or wait for it.

    Front ends hold these. A program that embeds cdpchat holds a `Turn`, which shows less.
    """

    def __init__(self, context: TurnContext, vault: Vault) -> None:
        self.context = context
        self.id = context.request.id
        self.provider = context.request.provider
        self.session = context.request.session
        self.ended = trio.Event()
        self.shared = False  # Its id has been given out, so somebody may come for the answer.
        self._vault = vault
        self._result: Result | None = None

    @property
    def result(self) -> Result:
        """The answer or the error. Raises `RuntimeError` before the end."""
        if self._result is None:
            raise RuntimeError("The turn has not ended. Read its events to the end, or stop it.")
        return self._result

    @property
    def answer(self) -> Answer:
        """Like `result`, but an error is raised."""
        if isinstance(result := self.result, ChatError):
            raise result
        return result

    @property
    def payload(self) -> Payload:
        """What is to be sent. It is empty once the turn has ended."""
        return self.context.request.payload

    @property
    def phase(self) -> str:
        return self.context.transcript.phase

    @property
    def capture(self) -> str:
        return self.context.transcript.capture

    @property
    def may_be_sent(self) -> bool:
        return self.context.state.may_be_sent

    async def reaches(self, phase: str) -> bool:
        """Wait for a phase that comes before the answer. False once it is too late for that."""
        transcript = self.context.transcript
        await transcript.changed.until(
            lambda: transcript.phase == phase or transcript.text or self.ended.is_set(), math.inf
        )
        return transcript.phase == phase

    def so_far(self) -> Result:
        """The result, or before the end what has come, as `running`."""
        return self._result or self._snapshot("running")

    def events(self) -> "Events":
        """Follow the turn from its beginning."""
        transcript = self.context.transcript
        reader = RestoringReader(transcript, self._vault) if self._vault else Reader(transcript)
        return Events(self, reader)

    def cancel(self) -> None:
        """Tell the turn to stop, without waiting for it."""
        self.context.scopes.cancel()

    async def stop(self) -> None:
        self.cancel()
        await self.ended.wait()

    async def detach(self) -> None:
        """Leave the turn to the site, once it is surely sent and `result` could find it.

        The result is then `running`, unless the turn has ended meanwhile.
        """
        turn, changed = self.context, self.context.transcript.changed

        def can_be_found() -> bool:
            if turn.place.research:  # The site may want its plan confirmed, or ask a question.
                return turn.research_runs
            return Send.YES in turn.state and bool(turn.place.anchor)

        await changed.until(lambda: can_be_found() or self.ended.is_set(), math.inf)
        # With no address it is found only in its tab, which the user may close.
        has_all = turn.temporary or self.ended.is_set()
        await changed.until(lambda: has_all or turn.place.url or self.ended.is_set(), ADDRESS_S)
        if not turn.state.is_finished:
            turn.scopes.leave()
        await self.ended.wait()

    async def run(
        self,
        work: Callable[[], Awaitable[None]],
        *,
        write_down: WriteDown | None = None,
        if_cancelled: Life = Life.CANCELLED,
    ) -> None:
        """Do the work under the turn's cancel scopes. A failure becomes the turn's result."""
        turn, scopes = self.context, self.context.scopes
        failure: ChatError | None = None
        try:
            with scopes.stop, scopes.deadline:
                await work()
                turn.state.ended(Life.RETURNED)
        except ChatError as error:
            failure = error
        except Exception as error:
            failure = internal_error(error, turn.trace)
        finally:
            if Life.LIVE in turn.state:
                timed_out = scopes.deadline.cancel_called and not scopes.stop.cancel_called
                cause = Life.LEFT if scopes.leaving else if_cancelled
                cause = Life.TIMED_OUT if timed_out else cause
                turn.state.ended(Life.FAILED if failure else cause)
            result = self._conclude(failure)
            try:
                if write_down:
                    await write_down(turn, result)
            finally:
                self._result = self._with_data(result)
                self.ended.set()
                turn.transcript.changed.notify()

    def _conclude(self, failure: ChatError | None) -> Result:
        turn = self.context
        if Stop.UNCONFIRMED in turn.state:
            turn.transcript.warn(
                "STOP_UNCONFIRMED",
                "The site did not confirm the stop, and may still be generating.",
            )
        turn.transcript.point_out_omissions(turn.conversation_url)
        outcome = turn.state.outcome()
        if outcome == "timed-out":
            failure = PromptTimeout(
                f"{self.provider}: no whole answer within {turn.request.timeout_s:g} s. "
                "Allow more time with timeout_s (--timeout-s)."
            )
        elif outcome == "cancelled":
            failure = TurnCancelled(
                "The turn was stopped as its prompt was being sent. Look at the site."
                if self.may_be_sent
                else "The turn was stopped before its prompt was sent."
            )
        turn.trace(
            "result: %s, sent %s, %d characters from the %s",
            failure.code if failure else outcome,
            turn.state.sent,
            turn.transcript.text.length,
            self.capture,
        )
        return self._fill_in(failure) if failure else self._snapshot(outcome)

    def _with_data(self, result: Result) -> Result:
        schema = self.context.request.schema
        if schema is None or isinstance(result, ChatError):
            return result
        from cdpchat._schemas import with_data  # Slow to import, and most turns do without.

        return with_data(result, schema)

    def _fill_in(self, failure: ChatError) -> ChatError:
        turn = self.context
        text = restore(turn.transcript.text_to_tell(), self._vault)
        failure.sent = turn.state.sent
        failure.partial_text = text or failure.partial_text
        failure.conversation_url = turn.conversation_url or failure.conversation_url
        failure.turn_id = self.id if self.may_be_sent else None
        # An error has no list of warnings, and these must not go untold.
        for notice in turn.transcript.to_tell("STOP_UNCONFIRMED", "DRAFT_LOST"):
            failure.message += f" {notice.message}"
        failure.args = (failure.message,)
        return failure

    def _snapshot(self, state: str) -> Answer:
        turn = self.context
        answer = turn.transcript.to_answer(
            state,
            self.provider,
            session=self.session,
            turn_id=self.id,
            duration_ms=turn.duration_ms,
        )
        return restore_answer(evolve(answer, conversation_url=turn.conversation_url), self._vault)


class Events:
    """One follower's way through a turn's events. Those that it has yet to read are merged."""

    def __init__(self, task: TurnTask, reader: Reader) -> None:
        self._task, self._reader = task, reader

    async def receive(self) -> Event | None:
        """The next event, or None once the turn has ended, well or badly."""
        return await self._reader.wait_for_event(self._task.ended)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        """After the last event of a turn that failed, this raises its error."""
        if (event := await self._reader.wait_for_event(self._task.ended)) is not None:
            return event
        if isinstance(self._task.result, ChatError):
            raise self._task.result
        raise StopAsyncIteration


async def stop_all(tasks: Sequence[TurnTask]) -> None:
    """Stop these turns and wait for them. Each one's clean-up is bounded, and so this is too."""
    for task in tasks:  # All at once, or a queued one would start as another ends.
        task.cancel()
    with trio.CancelScope(shield=True):
        for task in tasks:
            await task.ended.wait()
