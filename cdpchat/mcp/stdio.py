"""The MCP server on standard input and output. Starting it touches no browser."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from importlib.metadata import version
from typing import Any, Self

import trio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp_types import CallToolRequestParams, CallToolResult, ListToolsResult

from cdpchat._background import open_background_nursery
from cdpchat._lines import LineReader, LineTooLong
from cdpchat._process import EXIT_GRACE_S, exit_signals, read_stdin
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.client import Client, open_client, stop_everything
from cdpchat.chat.connect import open_backend
from cdpchat.mcp.schemas import INSTRUCTIONS, TOOLS
from cdpchat.mcp.tools import Tools

MAX_MESSAGE_BYTES = 64 * 2**20


def build_server(backend: BrowserBackend, client: Client) -> Server[Any]:
    async def list_tools(context: Any, params: object) -> ListToolsResult:
        return ListToolsResult(tools=list(TOOLS.values()))

    async def call_tool(context: Any, params: CallToolRequestParams) -> CallToolResult:
        tools = Tools(backend, client, context.session.report_progress)
        return await tools.call(params.name, params.arguments or {})

    return Server(
        "cdpchat",
        version=version("cdpchat"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio() -> None:
    """Serve until input ends or a signal comes, then stop the running turns."""
    with exit_signals() as signals:
        async with open_backend(confined=True) as backend, open_client(backend) as client:
            server = build_server(backend, client)
            wind_down = partial(stop_everything, client, within_s=EXIT_GRACE_S)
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
        spoiler = b""
        while True:
            try:
                line = await self._lines.read()
            except LineTooLong:
                spoiler = b"{"  # What is left then fails to parse, and the next line is sound.
                continue
            if line is None:
                self._on_end()
                raise StopAsyncIteration
            return (spoiler + line).decode("utf-8-sig", "replace")
