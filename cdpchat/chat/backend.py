"""The seam between the scheduler and whatever carries out its turns: Chrome, or a script."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol, TypeVar

from cdpchat import listings
from cdpchat.answer import Model
from cdpchat.chat.addresses import Kind
from cdpchat.chat.context import TurnContext
from cdpchat.conversation import Conversation, RecentChat
from cdpchat.outbound.files import FileAccess
from cdpchat.store.log import Log
from cdpchat.store.store import Store

Result = TypeVar("Result")
Runner = Callable[[TurnContext], Awaitable[None]]
OthersFirst = Callable[[], Awaitable[bool]]
"""Tells whether a turn of another process has waited longer than ours."""


class Provider(Protocol):
    """One site, ready to be asked."""

    @property
    def name(self) -> str: ...

    @property
    def access(self) -> FileAccess:
        """The policy, and where files may be read from."""

    def check(self, turn: TurnContext) -> None:
        """Refuse what the site cannot do, without touching the browser."""

    def address(self, kind: Kind, url: str) -> str:
        """What to load for an address that a caller gave. Raises if it is none of this site's."""

    def reserve(self, others_first: OthersFirst) -> AbstractAsyncContextManager[Runner]:
        """Keep every other process off the site, and give a way to carry out a turn.

        That returns once the turn has `finished` or its research has begun, or raises a
        `ChatError`. When cancelled, it stops the site and clears up before it lets `Cancelled`
        through.
        """

    async def read_back(self, turn: TurnContext) -> None:
        """Read an earlier turn's answer from its conversation, until it has `finished`."""

    async def stop(self, turn: TurnContext) -> bool:
        """Stop an earlier turn that no process runs. Returns whether its generation is over."""

    async def models(self) -> list[Model]: ...

    async def read(self, url: str) -> Conversation:
        """Read the conversation at an `address`. Nothing is typed or sent."""

    async def history(self) -> list[RecentChat]:
        """The site's own list of chats, in its order."""


class Backend(Protocol):
    """The providers that a client can ask, and where it stores its turns."""

    @property
    def store(self) -> Store: ...

    @property
    def log(self) -> Log: ...

    async def provider(self, name: str) -> Provider:
        """Resolve a provider's name, without touching the browser."""

    async def providers(self) -> list[listings.Provider]:
        """All that can be asked, without touching the browser."""

    async def provider_at(self, url: str) -> Provider:
        """The one whose site an address is on."""

    async def offload(self, work: Callable[[], Result]) -> Result:
        """Do work that blocks, such as scanning files. If cancelled, it may carry on unseen."""
