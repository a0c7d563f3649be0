"""A connection to a browser, and the sessions with its tabs that share it."""

import itertools
import json
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any, Protocol, TypeVar, overload

import attrs
import trio
from trio_websocket import ConnectionClosed

from cdpchat._background import open_background_nursery
from cdpchat.cdp.address import check_address
from cdpchat.cdp.errors import CdpError, CommandError, Disconnected, ForeignFrame, OffLimits
from cdpchat.cdp.kinds import Kind, RawEvent
from cdpchat.cdp.listener import MAX_UNREAD_EVENTS, Awaited, Listener
from cdpchat.cdp.messages import Command, Json, PyCdpCommand, encode
from cdpchat.cdp.protocol import inspector, target
from cdpchat.cdp.transport import CONNECT_TIMEOUT, find_websocket, hold_websocket

T = TypeVar("T")
E = TypeVar("E")
E2 = TypeVar("E2")
E3 = TypeVar("E3")
E4 = TypeVar("E4")
E5 = TypeVar("E5")
E6 = TypeVar("E6")

DETACH_GRACE = 0.25
_CRASHED = "the tab crashed"
# Our extension says why a tab is closed to us, which a browser never does.
_BARS: dict[object, type[Disconnected]] = {"foreign-frame": ForeignFrame, "off-limits": OffLimits}


@asynccontextmanager
async def open_cdp(
    url: str, *, handshake_timeout_s: float = CONNECT_TIMEOUT
) -> AsyncIterator["Connection"]:
    """Connect to the browser at a loopback http:// or ws:// address.

    Raises AddressError for any other address, and Disconnected if no browser answers. Losing the
    connection later does not interrupt the block: commands and listeners raise Disconnected.
    Cancelling the block leaves the connection usable by its shielded clean-up.

    A browser that asks its user about each connection needs a longer `handshake_timeout_s`.
    """
    address = await find_websocket(check_address(url))
    async with open_background_nursery() as nursery:
        websocket = await nursery.start(hold_websocket, address, handshake_timeout_s)
        async with serve_connection(Connection(address.url, websocket)) as connection:
            yield connection


@asynccontextmanager
async def serve_connection(connection: "Connection") -> AsyncIterator["Connection"]:
    """Read and write its channel for the length of the block."""
    async with open_background_nursery() as nursery:
        nursery.start_soon(connection._read)
        nursery.start_soon(connection._write)
        try:
            yield connection
        finally:
            connection._end("the connection was closed")


class Channel(Protocol):
    """Carries whole messages. Once it is lost, it raises `ConnectionClosed` or `Disconnected`."""

    async def send_message(self, message: str) -> None: ...
    async def get_message(self) -> str | bytes: ...


@attrs.define(eq=False)
class _Call:
    """A command that waits for its reply."""

    id: int
    method: str
    sender: "_Endpoint"
    # Run by the reader, before it looks at the next message.
    on_result: Callable[[Json], None] | None = None
    _outcome: Json | CdpError = attrs.field(init=False, repr=False)
    _settled: trio.Event = attrs.field(init=False, factory=trio.Event)

    def settle(self, outcome: Json | CdpError) -> None:
        if not self._settled.is_set():
            self._outcome = outcome
            self._settled.set()

    async def result(self) -> Json:
        await self._settled.wait()
        if isinstance(self._outcome, CdpError):
            raise self._outcome
        return self._outcome


class _Endpoint:
    """Takes commands and gives events: the browser as a whole, or one target in it."""

    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self._session_id: str | None = None
        self._listeners: list[Listener[Any]] = []
        self._ended = trio.Event()
        self._reason = ""
        self._failure = Disconnected
        self._may_sleep = False  # A service worker's going to sleep is reported as a crash.

    @property
    def closed(self) -> bool:
        return self._ended.is_set()

    async def wait_closed(self) -> None:
        await self._ended.wait()

    @overload
    async def execute(self, command: Command[T] | PyCdpCommand[T]) -> T: ...
    @overload
    async def execute(self, command: str, params: Json | None = None) -> Json: ...
    async def execute(
        self, command: Command[Any] | PyCdpCommand[Any] | str, params: Json | None = None
    ) -> Any:
        """Run a command, which is ours, PyCDP's, or a name with its `params`. Return its result.

        There is no time limit but the caller's. A cancelled command is sent whole or not at all,
        and its reply is discarded.
        """
        request, finish = encode(command, params)
        async with self._connection._calling(self, request) as call:
            return finish(await call.result())

    async def _post(self, command: Command[Any]) -> None:
        """Send a command, and do without its reply. Later ones cannot overtake it."""
        async with self._connection._calling(self, encode(command)[0]):
            pass

    # The type variables that a call leaves unused drop out of the union.
    @overload
    def listen(
        self,
        a: type[E],
        b: type[E2] = ...,
        c: type[E3] = ...,
        d: type[E4] = ...,
        e: type[E5] = ...,
        f: type[E6] = ...,
        /,
        *,
        max_unread: int = ...,
    ) -> AbstractAsyncContextManager[Listener[E | E2 | E3 | E4 | E5 | E6], None]: ...
    @overload
    def listen(
        self, *kinds: Kind, max_unread: int = ...
    ) -> AbstractAsyncContextManager[Listener[Any], None]: ...
    @asynccontextmanager  # type: ignore[misc]
    async def listen(
        self, *kinds: Kind, max_unread: int = MAX_UNREAD_EVENTS
    ) -> AsyncIterator[Listener[Any]]:
        """Queue every event of these kinds, in order, from entering the block to leaving it."""
        listener = Listener[Any](kinds, max_unread)
        if self.closed:
            listener._end(self._failure, self._reason)
        self._listeners.append(listener)
        try:
            yield listener
        finally:
            self._listeners.remove(listener)
            listener._end(Disconnected, "the listener's block has ended")

    @overload
    def wait_for(self, kind: type[E]) -> AbstractAsyncContextManager[Awaited[E], None]: ...
    @overload
    def wait_for(self, kind: str) -> AbstractAsyncContextManager[Awaited[RawEvent], None]: ...
    @asynccontextmanager  # type: ignore[misc]
    async def wait_for(self, kind: Kind) -> AsyncIterator[Awaited[Any]]:
        """At the end of the block, wait for the first such event since its start."""
        awaited = Awaited[Any]()
        async with self.listen(kind, max_unread=1) as events:
            yield awaited
            awaited.value = await events.receive()

    def _crash(self) -> None:
        if not self._may_sleep:
            self._end(_CRASHED)

    def _end(self, reason: str, failure: type[Disconnected] = Disconnected) -> None:
        if self.closed:
            return
        self._reason, self._failure = reason, failure
        self._ended.set()
        for listener in self._listeners:
            listener._end(failure, reason)
        # The browser never answers what was in flight when a tab went away.
        for call in self._connection._calls.values():
            if call.sender is self:
                call.settle(failure(reason))


class Session(_Endpoint):
    """One attached target, usually a tab. It closes on detach, crash or disconnection."""

    def __init__(self, connection: "Connection", target_id: str) -> None:
        super().__init__(connection)
        self.target_id = target_id

    def open_another(self) -> AbstractAsyncContextManager["Session"]:
        """Attach to the same target again. What is switched on there leaves this session alone."""
        return self._connection.open_session(self.target_id)


class Connection(_Endpoint):
    """The browser itself. `url` is its ws:// address, which no other run of it shares."""

    def __init__(self, url: str, channel: Channel) -> None:
        super().__init__(self)
        self.url = url
        # When the user last pressed Cancel on the bar that Chrome shows for our extension. A press
        # ends every connection, so this is never out of date.
        self.cancelled_at = 0.0
        self._channel = channel
        self._ids = itertools.count(1)
        self._messages_read = 0
        self._calls: dict[int, _Call] = {}
        self._sessions: dict[str, Session] = {}
        # Unbuffered, so that a command cancelled while it waits for the writer is never sent.
        self._outbox, self._unsent = trio.open_memory_channel[str](0)

    @asynccontextmanager
    async def open_session(self, target_id: str) -> AsyncIterator[Session]:
        """Attach to a target for the length of the block. The target itself stays open."""
        session = Session(self, target_id)

        def register(result: Json) -> None:
            session._session_id = session_id = result["sessionId"]
            self._sessions[session_id] = session

        request, _ = encode(target.AttachToTarget(target_id=target_id, flatten=True))
        async with self._calling(self, request, register) as attach:
            try:
                await attach.result()
                # A tab that has already crashed says so only now; it would never answer a command.
                with suppress(CommandError):
                    await session.execute(inspector.Enable())
                yield session
            finally:
                session._end("the session was closed")
                with trio.move_on_after(DETACH_GRACE, shield=True), suppress(CdpError):
                    await attach.result()  # If we were cancelled early, it is still to come.
                    if session._session_id in self._sessions:
                        await self._post(target.DetachFromTarget(session_id=session._session_id))
                self._sessions.pop(session._session_id or "", None)

    @asynccontextmanager
    async def _calling(
        self, sender: _Endpoint, request: Json, on_result: Callable[[Json], None] | None = None
    ) -> AsyncIterator[_Call]:
        """Send a request, and expect its reply for the length of the block."""
        if sender.closed:
            raise sender._failure(sender._reason)
        call = _Call(next(self._ids), request["method"], sender, on_result)
        message = {**request, "id": call.id}
        if sender._session_id is not None:
            message["sessionId"] = sender._session_id
        # Escaped to ASCII, since a lone surrogate has no UTF-8 form.
        text = json.dumps(message, ensure_ascii=True, allow_nan=False)
        self._calls[call.id] = call
        try:
            with suppress(trio.ClosedResourceError):  # Then `_end` has settled the call.
                await self._outbox.send(text)
            yield call
        finally:
            del self._calls[call.id]

    async def _write(self) -> None:
        # Only this task writes, so no caller's cancellation can leave half a frame on the socket.
        async for text in self._unsent:
            # The reader reports a loss, after what it has yet to read.
            with suppress(ConnectionClosed, Disconnected):
                await self._channel.send_message(text)

    async def _read(self) -> None:
        while not self.closed:
            try:
                text = await self._channel.get_message()
            except (ConnectionClosed, Disconnected) as loss:
                detail = isinstance(loss, ConnectionClosed) and loss.reason and loss.reason.reason
                self._end(
                    "the connection to the browser was lost" + (f": {detail}" if detail else "")
                )
                return
            self._messages_read += 1
            try:
                message = json.loads(text)
                if "id" in message:
                    self._take_reply(message)
                else:
                    self._take_event(message, len(text))
            except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
                # There is no telling who waited for it, so everyone is told.
                self._end("the browser sent a message that is not CDP")

    def _take_reply(self, message: Json) -> None:
        call = self._calls.get(message["id"])
        if call is None:  # Its caller was cancelled.
            return
        if (error := message.get("error")) is None:
            if call.on_result:
                call.on_result(message["result"])
            call.settle(message["result"])
        elif bar := _BARS.get(error.get("bar")):
            call.settle(bar(error["message"]))
        elif error["message"] == "Target crashed" and call.sender is not self:
            call.sender._crash()
            call.settle(Disconnected(_CRASHED))
        else:
            call.settle(CommandError(call.method, error["code"], error["message"]))

    def _take_event(self, message: Json, size: int) -> None:
        method, params = message["method"], message.get("params", {})
        source = self._sessions.get(message["sessionId"]) if "sessionId" in message else self
        if source is None:
            return
        for listener in source._listeners:
            listener._offer(method, params, size)
        if method == target.DetachedFromTarget.cdp_method:
            if session := self._sessions.pop(params.get("sessionId"), None):
                reason = params.get("message", "the tab was closed or detached")
                session._end(reason, _BARS.get(params.get("bar"), Disconnected))
        elif method == inspector.TargetCrashed.cdp_method:
            source._crash()

    def _end(self, reason: str, failure: type[Disconnected] = Disconnected) -> None:
        super()._end(reason, failure)
        self._outbox.close()
        for session in self._sessions.values():
            session._end(reason)
