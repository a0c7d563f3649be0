"""The seam between the client and whatever carries out its turns: a browser, or a script."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

import trio
from attrs import Factory, define, field, frozen

from cdpchat.answer import Model
from cdpchat.chat.options import Wishes
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import Sent
from cdpchat.gate.files import FileAccess
from cdpchat.gate.inspection import Payload
from cdpchat_drivers.events import Status

Result = TypeVar("Result")


@frozen
class Conversation:
    """How to get back to a session's conversation.

    Some sites give a conversation no address. It then lives only as long as the tab still shows
    the same `document` at `page_url`.
    """

    url: str | None = None
    document: float | None = None
    page_url: str | None = None
    temporary: bool = False
    model: str | None = None


@define
class Job:
    """One turn, as a backend sees it. The payload has passed the policy."""

    payload: Payload = Factory(Payload)
    wishes: Wishes = Factory(Wishes)
    timeout_s: float = math.inf
    transcript: Transcript = Factory(Transcript)
    conversation: Conversation | None = None
    sent: Sent = "no"
    sent_at: float | None = None  # By the wall clock, which other processes share.
    truncated: bool = False
    deadline: trio.CancelScope = Factory(trio.CancelScope)
    _shields: set[trio.CancelScope] = field(factory=set, init=False)
    _hurry_until: float = field(default=math.inf, init=False)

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

    async def run(self, job: Job) -> None:
        """Carry out the turn, writing to its transcript, or raise a `ChatError`.

        When cancelled, it stops the site and clears up before it lets `Cancelled` through.
        """

    async def models(self) -> list[Model]: ...


class Backend(Protocol):
    async def route(self, provider: str) -> Route:
        """Resolve a provider's name, without touching the browser."""

    async def offload(self, work: Callable[[], Result]) -> Result:
        """Do work that blocks, such as reading and scanning files."""
