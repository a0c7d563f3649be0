"""One turn, as a backend sees it: what was asked, and where to put what becomes of it."""

import math
import secrets
import time
from typing import Any, Protocol, Self

import trio
from attrs import Factory, field, frozen

from cdpchat._trace import Trace
from cdpchat.chat.options import DEFAULT_TIMEOUT_S, Choices, Destination
from cdpchat.chat.scopes import Scopes
from cdpchat.chat.state import TurnState
from cdpchat.chat.transcript import Transcript
from cdpchat.outbound.payload import Payload
from cdpchat.store.database import StoreError
from cdpchat.store.records import Conversation, Place, TurnRecord
from cdpchat_drivers.events import Served, Status

SAVE_STOP_S = 0.25


@frozen
class TurnRequest:
    """What the caller asked for. The payload has passed the policy."""

    provider: str
    payload: Payload = Factory(Payload)
    choices: Choices = Factory(Choices)
    session: str = ""
    new_chat: bool = False
    timeout_s: float = DEFAULT_TIMEOUT_S
    destination: Destination = Factory(Destination)
    schema: dict[str, Any] | None = field(default=None, repr=False)
    names_session: bool = False  # The session's name is the caller's, and not one that we made.
    by_client: bool = False  # The caller is an MCP or HTTP client.
    id: str = Factory(lambda: secrets.token_hex(6))


@frozen
class Delivered:
    """What the site got with the prompt, which its conversation then holds."""

    files: int = 0
    prompt_altered: bool = False


class Journal(Protocol):
    """Where a turn is written down, so that any process can carry it on."""

    async def load(self, turn: "TurnContext") -> None:
        """Set the turn's `conversation` to that of its session."""

    async def save(self, turn: "TurnContext") -> None:
        """Raises `StoreError`. After that, or if cancelled, the write is still made later."""

    async def mark_stop(self, turn: "TurnContext") -> None:
        """Note a stop in a way that works while `save` does not."""


class TurnContext:
    """The parts of one turn, which the scheduler makes and a backend works on.

    The `request` is fixed, the `state` changes by its events, and the `transcript` takes the
    answer. A turn with no `journal`, such as a probe, is not stored.
    """

    def __init__(self, request: TurnRequest, journal: Journal | None = None) -> None:
        self.request = request
        self.journal = journal
        self.trace = Trace(f"{request.provider} {request.id}")
        self.state = TurnState(self.trace)
        self.transcript = Transcript(trace=self.trace)
        self.scopes = Scopes()
        self.conversation: Conversation | None = None  # The one to continue.
        self.place = Place()  # Where this turn's answer is.
        self.delivered = Delivered()
        self.leads: list[str] = []  # Addresses at which to look for it, if its own is not known.
        self.user_stopped = False  # In the tab, which may be lost before the answer is read.
        self.research_runs = False  # The site has shown it under way.
        self.drifted: list[str] = []  # Keys of the site file that we had to do without.
        self.started_at = time.time()  # These two are by the wall clock, which processes share.
        self.sent_at: float | None = None
        self._started = trio.current_time()
        self._stored_duration_ms = 0

    @classmethod
    def from_record(cls, record: TurnRecord) -> Self:
        """For a turn that is known only from the store."""
        choices = Choices(temporary=record.temporary)
        turn = cls(TurnRequest(record.provider, Payload(), choices, record.session, id=record.id))
        turn.catch_up(record)
        return turn

    def catch_up(self, record: TurnRecord) -> None:
        """Take what the turn's own process has written down by now."""
        self.state, self.place = TurnState.from_record(record, self.trace), record.place
        self.transcript.capture = "page"
        self.transcript.served = Served(record.model) if record.model else None
        self.transcript.model_requested = record.model_requested

    def take_duration(self, record: TurnRecord) -> None:
        """Report how long the turn itself took, and not our reading of it."""
        self._stored_duration_ms = record.duration_ms

    @property
    def temporary(self) -> bool:
        continued = self.conversation
        return self.request.choices.temporary or bool(continued and continued.temporary)

    @property
    def project(self) -> str | None:
        """The address of the project in which this turn begins its chat."""
        return None if self.conversation else self.request.destination.project

    @property
    def conversation_url(self) -> str | None:
        return None if self.temporary else self.place.url or self.transcript.conversation_url

    @property
    def duration_ms(self) -> int:
        return self._stored_duration_ms or round((trio.current_time() - self._started) * 1000)

    def enter(self, phase: str) -> None:
        self.transcript.apply(Status(phase))

    def about_to_send(self) -> None:
        """Call before pressing. The turn's time limit counts from here."""
        self.state.about_to_send()
        self.sent_at = time.time()
        self.start_deadline()

    def not_sent(self) -> None:
        self.state.not_sent()
        self.scopes.deadline.deadline = math.inf

    def start_deadline(self) -> None:
        self.scopes.deadline.deadline = trio.current_time() + self.request.timeout_s

    def do_without(self, key: str) -> None:
        """Note that no selector under this key of the site file finds anything."""
        if key not in self.drifted:
            self.drifted.append(key)
        self.transcript.withdraw("SELECTOR_DRIFT")
        self.transcript.warn(
            "SELECTOR_DRIFT",
            f"The site has changed, and we did without {', '.join(self.drifted)}. "
            f"`cdpchat sites learn {self.request.provider}` repairs that.",
        )

    async def load(self) -> None:
        """Look up the conversation to continue."""
        if self.journal:
            await self.journal.load(self)

    async def save(self, *, or_fail: bool = False) -> bool:
        """Write the turn down, and say whether that worked. If not, the caller is warned."""
        try:
            if self.journal:
                await self.journal.save(self)
        except StoreError as error:
            if or_fail:
                raise
            self.transcript.warn("NOT_STORED", error.message)
            return False
        self.transcript.withdraw("NOT_STORED")
        self.transcript.changed.notify()  # Somebody may be waiting to detach.
        return True

    async def save_stop(self) -> None:
        """Write down that the turn is being stopped, without keeping the site waiting.

        Were we killed with no note of it, what the stop leaves could pass for the whole answer.
        """
        with trio.move_on_after(SAVE_STOP_S):
            if await self.save():
                return
        if self.journal:
            await self.journal.mark_stop(self)

    async def save_at_end(self) -> None:
        """Write the turn down, however it ended."""
        with self.scopes.saving() as scope:
            await self.save()
        if scope.cancelled_caught:
            self.transcript.warn("NOT_STORED", "The store was too busy to take this turn in time.")
