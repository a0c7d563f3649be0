"""The queue between the connection's reader, which never waits, and one consumer of events."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Generic, Self, TypeVar

import trio

from cdpchat.cdp.errors import CdpError, ListenerOverflow
from cdpchat.cdp.kinds import Kind, parser_of
from cdpchat.cdp.messages import Json

E = TypeVar("E")
E_co = TypeVar("E_co", covariant=True)

MAX_UNREAD_EVENTS = 100_000
MAX_UNREAD_BYTES = 256 * 2**20


class Listener(Generic[E_co]):
    """An ordered stream of events, with no gaps: it raises rather than skip one.

    Once what is queued has been read, it raises Disconnected or ListenerOverflow, for good. A
    malformed event raises ProtocolError in its place, and the next can still be read.
    """

    def __init__(self, kinds: Iterable[Kind], max_unread: int) -> None:
        self._parsers: dict[str, Callable[[Json], E_co]] = dict(map(parser_of, kinds))
        self._send, self._receive = trio.open_memory_channel[tuple[str, Json, int]](max_unread)
        self._unread_bytes = 0
        self._ending: Callable[[], Exception] | None = None
        self._handlers: dict[str, Callable[[Any], None]] = {}  # See `fast.shortcut`.
        self._waiting = False  # With nothing queued, and so with no event still being dealt with.

    async def receive(self) -> E_co:
        """Wait for the next event. Cancelling the wait loses none."""
        self._waiting = not self._unread_bytes
        try:
            method, params, size = await self._receive.receive()
        except trio.EndOfChannel:
            assert self._ending is not None
            raise self._ending() from None
        finally:
            self._waiting = False
        self._unread_bytes -= size
        # Decoding here puts the cost, and any error, on the task that wants the event.
        return self._parsers[method](params)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> E_co:
        return await self.receive()

    def _offer(self, method: str, params: Json, size: int) -> None:
        if method not in self._parsers or self._ending:
            return
        if self._waiting and (handle := self._handlers.get(method)):
            try:
                handle(self._parsers[method](params))
            except Exception as error:
                self._ending = lambda failure=error: failure
                self._send.close()
            return
        self._waiting = False
        self._unread_bytes += size
        try:
            if self._unread_bytes > MAX_UNREAD_BYTES:
                raise trio.WouldBlock
            self._send.send_nowait((method, params, size))
        except trio.WouldBlock:
            self._end(ListenerOverflow, f"too many events were left unread, the last {method}")

    def _end(self, error: type[CdpError], reason: str) -> None:
        self._ending = self._ending or partial(error, reason)
        self._send.close()


class Awaited(Generic[E_co]):
    """Holds the event of a `wait_for` block, as `value`, once the block has ended."""

    value: E_co
