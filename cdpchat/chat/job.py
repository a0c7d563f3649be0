"""The seam between the client and whatever carries out its turns: a browser, or a script."""

import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Literal, Protocol, Self, TypeVar

import trio
from attrs import Factory, define, field

from cdpchat.answer import Model
from cdpchat.chat.options import DEFAULT_TIMEOUT_S, Wishes
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import Sent
from cdpchat.outbound.files import FileAccess
from cdpchat.outbound.payload import Payload
from cdpchat.store.log import Log
from cdpchat.store.records import Conversation, Place, TurnRecord
from cdpchat.store.store import Store
from cdpchat_drivers.events import Served, Status

Result = TypeVar("Result")
Runner = Callable[["Job"], Awaitable[None]]
Errand = Literal["read", "stop", "glance"]


async def nobody_first() -> bool:
    return False


async def _do_nothing() -> None:
    pass


@define
class Job:
    """One turn, as a backend sees it. The payload has passed the policy."""

    payload: Payload = Factory(Payload)
    wishes: Wishes = Factory(Wishes)
    timeout_s: float = math.inf
    turn_id: str = ""
    transcript: Transcript = Factory(Transcript)
    conversation: Conversation | None = None  # The one to continue.
    undo_temporary: bool = False  # An earlier turn may have left the site's toggle on.

    place: Place = Factory(Place)
    sent: Sent = "no"
    sent_at: float | None = None  # By the wall clock, which other processes share.
    uploads: int = 0  # How many files go with the send.
    holds_tab: bool = False  # The tab is in no state to be handed on.
    stopping: bool = False  # The site may have been stopped, so its answer may be a part.
    is_over: bool = False  # The site is known to have finished.
    truncated: bool = False
    state_elsewhere: str | None = None  # Of a turn that we merely collect.

    save: Callable[[], Awaitable[None]] = _do_nothing
    reload_conversation: Callable[[], Awaitable[None]] = _do_nothing
    deadline: trio.CancelScope = Factory(trio.CancelScope)
    _shields: set[trio.CancelScope] = field(factory=set, init=False)
    _hurry_until: float = field(default=math.inf, init=False)

    @classmethod
    def from_record(cls, record: TurnRecord) -> Self:
        job = cls(timeout_s=DEFAULT_TIMEOUT_S, turn_id=record.id)
        job.take_over(record)
        return job

    def take_over(self, record: TurnRecord) -> None:
        """Carry on from what another process wrote down."""
        self.wishes = Wishes(temporary=record.temporary)
        self.place, self.sent, self.stopping = record.place, record.sent, record.stopping
        self.holds_tab = record.holds_tab
        self.is_over = record.state in ("complete", "stopped", "truncated")
        self.transcript.capture = "page"
        self.transcript.served = Served(record.model) if record.model else None
        self.transcript.model_requested = record.model_requested

    @property
    def conversation_url(self) -> str | None:
        return None if self.temporary else self.place.url or self.transcript.conversation_url

    @property
    def temporary(self) -> bool:
        return self.wishes.temporary or bool(self.conversation and self.conversation.temporary)

    def enter(self, phase: str) -> None:
        self.transcript.apply(Status(phase))

    def about_to_send(self) -> None:
        """Call before pressing: from here on, only proof can make `sent` certain."""
        self.sent, self.sent_at = "unknown", time.time()
        self.deadline.deadline = trio.current_time() + self.timeout_s

    def not_sent(self) -> None:
        self.sent = "no"
        self.deadline.deadline = math.inf

    @contextmanager
    def shielded(self, seconds: float) -> Iterator[trio.CancelScope]:
        """Let the block outlast a stop, for at most `seconds`."""
        deadline = min(trio.current_time() + seconds, self._hurry_until)
        with trio.CancelScope(deadline=deadline, shield=True) as scope:
            self._shields.add(scope)
            try:
                yield scope
            finally:
                self._shields.remove(scope)

    def hurry(self, deadline: float) -> None:
        """End all shielded work by `deadline`, because the process is about to exit."""
        self._hurry_until = min(self._hurry_until, deadline)
        for scope in self._shields:
            scope.deadline = min(scope.deadline, deadline)


class Route(Protocol):
    """One provider, ready to be asked."""

    @property
    def name(self) -> str: ...

    @property
    def access(self) -> FileAccess:
        """The policy, and where files may be read from."""

    def check(self, job: Job) -> None:
        """Refuse what the provider cannot do, without touching the browser."""

    def reserve(
        self, others_first: Callable[[], Awaitable[bool]] = nobody_first
    ) -> AbstractAsyncContextManager[Runner]:
        """Keep every other process off the provider, and give a way to carry out a turn.

        That writes to the job's transcript, or raises a `ChatError`. When cancelled, it stops the
        site and clears up before it lets `Cancelled` through.
        """

    async def revisit(self, job: Job, errand: Errand) -> bool:
        """Find an earlier turn on the site. Returns whether its generation is over."""

    async def models(self) -> list[Model]: ...


class Backend(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def log(self) -> Log: ...

    async def route(self, provider: str) -> Route:
        """Resolve a provider's name, without touching the browser."""

    async def offload(self, work: Callable[[], Result]) -> Result:
        """Do work that blocks, such as reading and scanning files."""
