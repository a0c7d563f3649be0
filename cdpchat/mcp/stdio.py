"""The MCP server on standard input and output. Starting it touches no browser."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any, Self

import trio
from mcp.server.stdio import stdio_server

from cdpchat._background import open_background_nursery
from cdpchat._lines import LineReader, LineTooLong
from cdpchat._process import EXIT_GRACE_S, exit_signals, read_stdin
from cdpchat.chat.service import open_service
from cdpchat.mcp.server import build_server

MAX_MESSAGE_BYTES = 64 * 2**20


async def serve_stdio() -> None:
    """Serve until input ends or a signal comes, then stop the running turns."""
    with exit_signals() as signals:
        async with open_service(confined=True) as service:
            server = build_server(service)
            wind_down = partial(service.shut_down, within_s=EXIT_GRACE_S)
            lines: Any = _InputLines(on_end=wind_down)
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

    def __init__(self, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self._lines = LineReader(read_stdin, MAX_MESSAGE_BYTES)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        try:
            line = await self._lines.read()
        except LineTooLong:
            return "a line that is too long"  # The SDK refuses it, as it does any that is no JSON.
        if line is None:
            self._on_end()
            raise StopAsyncIteration
        return line.decode("utf-8-sig", "replace")
