"""The MCP server on standard input and output. Starting it touches no browser."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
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
from cdpchat.mcp.server import build_server

MAX_MESSAGE_BYTES = 64 * 2**20


async def serve_stdio() -> None:
    """Serve until input ends or a signal comes, then stop the running turns."""
    with exit_signals() as signals:
        async with open_service(confined=True) as service:
            server = build_server(service)
            wind_down = partial(service.shut_down, within_s=EXIT_GRACE_S)
            lines: Any = _InputLines(wind_down, reply=lambda message: outgoing.send(message))
            async with open_background_nursery() as nursery:
                with trio.CancelScope() as serving:
                    nursery.start_soon(_await_signal, signals, wind_down, serving)
                    async with stdio_server(stdin=lines) as (incoming, outgoing):
                        await server.run(incoming, outgoing, server.create_initialization_options())


async def _await_signal(
    signals: AsyncIterator[int], wind_down: Callable[[], None], serving: trio.CancelScope
) -> None:
    async for _ in signals:
        wind_down()
        serving.cancel()


class _InputLines:
    """Stands in for the SDK's reader, whose thread cannot be cancelled while input stays open."""

    def __init__(
        self, on_end: Callable[[], None], reply: Callable[[SessionMessage], Awaitable[None]]
    ) -> None:
        self._on_end, self._reply = on_end, reply
        self._lines = LineReader(read_stdin, MAX_MESSAGE_BYTES)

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
