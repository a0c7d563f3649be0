"""A Unix socket that only this user can open."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import trio

assert sys.platform != "win32"

_MAX_PATH_BYTES = 100  # macOS takes 103, and Linux 107.


@asynccontextmanager
async def listen(folder: Path) -> AsyncIterator[tuple[str, trio.abc.Listener[Any]]]:
    """Give a new address and its listener. `folder` is private, and ours alone for the block."""
    with ExitStack() as stack:
        path = folder / "socket"
        if len(bytes(path)) > _MAX_PATH_BYTES:
            short = tempfile.TemporaryDirectory(prefix="cdpchat-", dir="/tmp")
            path = Path(stack.enter_context(short), "socket")
        path.unlink(missing_ok=True)  # That of a host that was killed.
        socket = stack.enter_context(trio.socket.socket(trio.socket.AF_UNIX))
        await socket.bind(str(path))
        stack.callback(path.unlink, missing_ok=True)
        path.chmod(0o600)
        socket.listen()
        yield str(path), trio.SocketListener(socket)


async def dial(address: str) -> trio.abc.Stream:
    """Raises `OSError` unless a program of this user's listens there."""
    # Anyone may take a name in /tmp that a host has left.
    if Path(address).parent.lstat().st_uid != os.geteuid():
        raise PermissionError("the socket is another user's")
    return await trio.open_unix_socket(address)


def standard_streams() -> tuple[trio.abc.ReceiveStream, trio.abc.SendStream]:
    return trio.lowlevel.FdStream(os.dup(0)), trio.lowlevel.FdStream(os.dup(1))
