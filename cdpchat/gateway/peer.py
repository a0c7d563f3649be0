"""JSON-RPC over anything that carries whole messages: a WebSocket, or a child's pipes."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import trio
from attrs import frozen
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from cdpchat._background import open_background_nursery

MAX_MESSAGE_BYTES = 32 * 2**20
PING_EVERY_S = 10.0
PING_LIMIT_S = 20.0
SEND_LIMIT_S = 60.0
HEAR_LIMIT_S = 2.0  # Results wait behind notifications, which one slow client must not hold up.

Json = dict[str, Any]
Progress = Callable[[float, float | None, str | None], Awaitable[None]]
OnRequest = Callable[[Any, str, Mapping[str, Any] | None], Awaitable[Json]]
OnNotify = Callable[[Any, str, Mapping[str, Any] | None], Awaitable[None]]


class Closed(Exception):
    """A carrier raises it once it can carry no more."""


@frozen
class Peer:
    """One end of a JSON-RPC connection."""

    _dispatcher: JSONRPCDispatcher[Any]
    closed: trio.Event
    _carrying: trio.CancelScope
    _hearing: trio.StrictFIFOLock

    async def request(self, method: str, params: Json, on_progress: Progress | None = None) -> Json:
        """Cancelling it tells the other side. If the peer closes, it fails, and is not repeated."""
        in_order = trio.StrictFIFOLock()

        async def forward(progress: float, total: float | None, message: str | None) -> None:
            async with in_order:
                assert on_progress is not None
                await on_progress(progress, total, message)

        options: Any = {"on_progress": forward} if on_progress else {}
        result = await self._dispatcher.send_raw_request(method, params, options)
        # Each notification gets a task of its own, which the result must not overtake.
        await trio.lowlevel.checkpoint()
        async with in_order, self._hearing:
            return result

    async def notify(self, method: str, params: Json) -> None:
        await self._dispatcher.notify(method, params)

    async def hold(self) -> None:
        """Wait until it closes, and close it if it falls silent."""
        while not self.closed.is_set():
            with trio.move_on_after(PING_EVERY_S):
                await self.closed.wait()
                return
            with trio.move_on_after(PING_LIMIT_S) as limit, suppress(Exception):
                await self.request("ping", {})
            if limit.cancelled_caught:
                self._carrying.cancel()


@asynccontextmanager
async def open_peer(
    receive: Callable[[], Awaitable[str | bytes]],
    send: Callable[[str], Awaitable[None]],
    on_request: OnRequest,
    on_notify: OnNotify,
) -> AsyncIterator[Peer]:
    received, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](0)
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage](0)
    dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(incoming, outgoing)
    closed, carrying, hearing = trio.Event(), trio.CancelScope(), trio.StrictFIFOLock()

    async def read() -> None:
        with suppress(Closed, anyio.BrokenResourceError):
            while True:
                data = await receive()
                with suppress(ValueError):  # Some servers print a greeting among their messages.
                    message = jsonrpc_message_adapter.validate_json(data, by_name=False)
                    await received.send(SessionMessage(message))
        carrying.cancel()

    async def write() -> None:
        with suppress(Closed, trio.TooSlowError):
            async for each in to_send:
                with trio.fail_after(SEND_LIMIT_S):
                    await send(each.message.model_dump_json(by_alias=True, exclude_unset=True))
        carrying.cancel()

    async def carry() -> None:
        with received, to_send, carrying:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(read)
                nursery.start_soon(write)
        closed.set()

    async def answer(context: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        return {} if method == "ping" else await on_request(context, method, params)

    async def hear(context: Any, method: str, params: Mapping[str, Any] | None) -> None:
        async with hearing:
            with trio.move_on_after(HEAR_LIMIT_S):
                await on_notify(context, method, params)

    async with open_background_nursery() as nursery:
        await nursery.start(dispatcher.run, answer, hear)
        nursery.start_soon(carry)
        yield Peer(dispatcher, closed, carrying, hearing)
