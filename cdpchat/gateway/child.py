"""A stdio server's process. However it ends, whatever it started ends with it."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio
from mcp.client.stdio import get_default_environment

from cdpchat._lines import LineReader
from cdpchat.gateway.config import ServerConfig
from cdpchat.gateway.peer import MAX_MESSAGE_BYTES, Closed

EXIT_LIMIT_S = 1.0


class Child:
    def __init__(self, process: trio.Process) -> None:
        self.process = process
        assert process.stdout is not None
        self._lines = LineReader(process.stdout.receive_some, MAX_MESSAGE_BYTES)

    async def receive(self) -> bytes:
        if (line := await self._lines.read()) is None:
            raise Closed
        return line

    async def send(self, message: str) -> None:
        assert self.process.stdin is not None
        try:
            await self.process.stdin.send_all(message.encode() + b"\n")
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise Closed from None


@asynccontextmanager
async def open_child(config: ServerConfig) -> AsyncIterator[Child]:
    """It gets little of our environment, and so never our token. Raises `OSError`."""
    env = get_default_environment() | config.env
    command = shutil.which(config.command, path=env.get("PATH")) or config.command  # Finds npx.cmd.
    own_group: dict[str, Any] = {} if sys.platform == "win32" else {"start_new_session": True}
    with trio.CancelScope(shield=True):
        process = await trio.lowlevel.open_process(
            [command, *config.args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
            cwd=config.cwd,
            **own_group,
        )
    try:
        yield Child(process)
    finally:
        with trio.CancelScope(shield=True):
            await _end(process)


async def _end(process: trio.Process) -> None:
    assert process.stdin is not None
    assert process.stdout is not None
    if sys.platform == "win32":  # The tree can be found only while its root lives.
        tree = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
        if process.poll() is None:
            await trio.run_process(tree, capture_stdout=True, capture_stderr=True, check=False)
        await process.stdin.aclose()
    else:
        await process.stdin.aclose()
        for number in (signal.SIGTERM, signal.SIGKILL):
            with trio.move_on_after(EXIT_LIMIT_S):
                await process.wait()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, number)
    with trio.move_on_after(EXIT_LIMIT_S):
        await process.wait()
    await process.stdout.aclose()
