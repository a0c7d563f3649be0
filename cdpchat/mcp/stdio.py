"""The MCP server on standard input and output. Starting it touches no browser."""

import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Self

import trio
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp_types import PARSE_ERROR, jsonrpc_message_adapter

from cdpchat._background import open_background_nursery
from cdpchat._lines import LineReader, LineTooLong
from cdpchat._process import EXIT_GRACE_S, exit_signals, read_stdin
from cdpchat.chat.service import open_service
from cdpchat.mcp.envelope import UNREADABLE, read_envelope
from cdpchat.mcp.greeting import Greeting
from cdpchat.mcp.server import build_server

MAX_MESSAGE_BYTES = 64 * 2**20


async def serve_stdio(greeting: Greeting) -> None:
    """Serve until input ends or a signal comes, then stop the running turns."""
    with exit_signals() as signals:
        async with open_service(confined=True) as service:
            server = build_server(service)
            serving = trio.CancelScope()

            def wind_down() -> None:
                service.shut_down(within_s=EXIT_GRACE_S)
                # The last replies are not waited for if nobody reads them.
                serving.deadline = min(serving.deadline, trio.current_time() + EXIT_GRACE_S)

            ahead = greeting.handshake + greeting.unread
            lines: Any = _InputLines(wind_down, lambda message: outgoing.send(message), ahead)
            output: Any = _Output(greeting.handshake_id)
            async with open_background_nursery() as nursery:
                with serving:
                    nursery.start_soon(_await_signal, signals, wind_down, serving)
                    async with stdio_server(lines, output) as (incoming, outgoing):
                        await server.run(incoming, outgoing, server.create_initialization_options())


async def _await_signal(
    signals: AsyncIterator[int], wind_down: Callable[[], None], serving: trio.CancelScope
) -> None:
    async for _ in signals:
        wind_down()
        serving.cancel()


class _Output:
    """Stands in for the SDK's writer, whose thread cannot be cancelled while nobody reads."""

    def __init__(self, answered: int | str | None) -> None:
        self._answered = answered  # The id of a request whose reply the client has had.
        self._wire = os.dup(1)
        os.dup2(2, 1)  # What a library prints must not pass for a message.

    async def write(self, message: str) -> None:
        if self._answered is not None and json.loads(message).get("id") == self._answered:
            self._answered = None
            return
        data = memoryview(message.encode())
        while data:
            sent = await trio.to_thread.run_sync(os.write, self._wire, data, abandon_on_cancel=True)
            data = data[sent:]

    async def flush(self) -> None:
        """Nothing is buffered."""


class _InputLines:
    """Stands in for the SDK's reader, whose thread cannot be cancelled while input stays open."""

    def __init__(
        self,
        on_end: Callable[[], None],
        reply: Callable[[SessionMessage], Awaitable[None]],
        ahead: bytes,
    ) -> None:
        self._on_end, self._reply, self._ahead = on_end, reply, ahead
        self._lines = LineReader(self._read, MAX_MESSAGE_BYTES)

    async def _read(self) -> bytes:
        ahead, self._ahead = self._ahead, b""
        return ahead or await read_stdin()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        while True:
            try:
                line = await self._lines.read()
            except LineTooLong as long:
                problem = f"is over the limit of {MAX_MESSAGE_BYTES // 2**20} MB"
                await self._refuse(long.head, long.tail, problem)
                continue
            if line is None:
                self._on_end()
                raise StopAsyncIteration
            text = line.decode("utf-8-sig", "replace")
            try:
                jsonrpc_message_adapter.validate_json(text, by_name=False)
            except ValueError:
                if await self._refuse(line, line, f"holds half of a character, {UNREADABLE}"):
                    continue
            return text

    async def _refuse(self, head: bytes, tail: bytes, problem: str) -> bool:
        """The SDK would not always find the id, and its client would then go on waiting."""
        if not ((envelope := read_envelope(head, tail)) and envelope.is_request):
            return False
        error = envelope.refusal(PARSE_ERROR, f"The request {problem}. Nothing was sent.")
        await self._reply(SessionMessage(error))
        return True
