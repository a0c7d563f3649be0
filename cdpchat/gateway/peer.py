"""JSON-RPC over anything that carries whole messages: a WebSocket, or a child's pipes."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import trio
from attrs import frozen
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.message import SessionMessage
from mcp_types import INTERNAL_ERROR, PARSE_ERROR, JSONRPCMessage, jsonrpc_message_adapter

from cdpchat._background import open_background_nursery
from cdpchat._lines import LineTooLong
from cdpchat._values import SURROGATE
from cdpchat.mcp.envelope import UNREADABLE, read_envelope

MAX_MESSAGE_BYTES = 32 * 2**20
MAX_LINK_BYTES = 2 * MAX_MESSAGE_BYTES  # Placeholders can make a message longer.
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

    async def refuse(head: bytes, tail: bytes, problem: str, *, ours: bool = False) -> None:
        """Fail the call that a message belongs to. Some servers also print what is no message."""
        if (envelope := read_envelope(head, tail)) is None:
            return
        if envelope.is_request:
            error = envelope.refusal(PARSE_ERROR, f"The request {problem}. Nothing was done.")
        else:
            advice = "The call was made, and was not repeated."
            error = envelope.refusal(INTERNAL_ERROR, f"The server's reply {problem}. {advice}")
        if envelope.is_request == ours:
            await received.send(SessionMessage(error))
        elif ours:
            await send(_written(error))
        else:
            await outgoing.send(SessionMessage(error))

    async def read() -> None:
        with suppress(Closed, anyio.BrokenResourceError, anyio.ClosedResourceError):
            while True:
                try:
                    data = await receive()
                except LineTooLong as line:
                    await refuse(line.head, line.tail, _over(MAX_MESSAGE_BYTES))
                    continue
                data = data.encode() if isinstance(data, str) else data
                if message := _parsed(data):
                    await received.send(SessionMessage(message))
                else:
                    await refuse(data, data, UNREADABLE)
        carrying.cancel()

    async def write() -> None:
        with suppress(Closed, trio.TooSlowError, anyio.BrokenResourceError):
            async for each in to_send:
                with trio.fail_after(SEND_LIMIT_S):
                    text = _written(each.message)
                    if len(data := text.encode()) > MAX_LINK_BYTES:  # It would end the link.
                        await refuse(data, data, _over(MAX_LINK_BYTES), ours=True)
                    else:
                        await send(text)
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


def _parsed(data: bytes) -> JSONRPCMessage | None:
    with suppress(ValueError):
        return jsonrpc_message_adapter.validate_json(data, by_name=False)
    # A server that cuts a text short may leave half of a character, which nothing can carry on.
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(data.decode("utf-8-sig", "replace")), ensure_ascii=False)
        return jsonrpc_message_adapter.validate_json(SURROGATE.sub("\ufffd", text), by_name=False)
    return None


def _written(message: JSONRPCMessage) -> str:
    return message.model_dump_json(by_alias=True, exclude_unset=True)


def _over(limit: int) -> str:
    return f"is over the limit of {limit // 2**20} MB for a message"
