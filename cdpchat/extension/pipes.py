"""A named pipe that only this user can open. Python on Windows has no Unix sockets."""

import os
import secrets
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import trio

assert sys.platform == "win32"

import pywintypes  # noqa: E402
import win32api  # noqa: E402
import win32event  # noqa: E402
import win32file  # noqa: E402
import win32pipe  # noqa: E402
import win32security  # noqa: E402
import winerror  # noqa: E402

from cdpchat._process import read_stdin  # noqa: E402

BUSY_LIMIT_S = 5.0
BUSY_TRIES = 10

_BUFFER_BYTES = 2**16
_REJECT_REMOTE_CLIENTS = 0x8
_MAY_NOT_ACT_AS_US = 0x00100000  # SECURITY_SQOS_PRESENT, with SECURITY_ANONYMOUS.


class _Pipe(trio.abc.Stream):
    """One end of a connected pipe."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        trio.lowlevel.register_with_iocp(int(handle))

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        try:
            await trio.lowlevel.write_overlapped(int(self._handle), data)
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def receive_some(self, max_bytes: int | None = None) -> bytearray:
        buffer = bytearray(min(max_bytes or _BUFFER_BYTES, _BUFFER_BYTES))
        try:
            return buffer[: await trio.lowlevel.readinto_overlapped(int(self._handle), buffer)]
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._handle.Close()
        await trio.lowlevel.checkpoint()


class _Listener(trio.abc.Listener[_Pipe]):
    """Each client takes one instance of the pipe, so the next is made before that is given out."""

    def __init__(self, name: str) -> None:
        self._name = name
        user = win32security.ConvertSidToStringSid(_user())
        self._security = pywintypes.SECURITY_ATTRIBUTES()
        self._security.bInheritHandle = False
        self._security.SECURITY_DESCRIPTOR = (
            win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
                f"O:{user}D:P(A;;GA;;;{user})", win32security.SDDL_REVISION_1
            )
        )
        self._next = self._instance(win32pipe.FILE_FLAG_FIRST_PIPE_INSTANCE)

    async def accept(self) -> _Pipe:
        waiting = pywintypes.OVERLAPPED()
        waiting.hEvent = event = win32event.CreateEvent(None, True, False, None)
        try:
            if win32pipe.ConnectNamedPipe(self._next, waiting) == winerror.ERROR_IO_PENDING:
                await trio.lowlevel.WaitForSingleObject(int(event))
        except pywintypes.error:
            pass  # The client has left already, as the first read will show.
        except trio.Cancelled:
            win32file.CancelIo(self._next)
            win32event.WaitForSingleObject(
                event, 1000
            )  # Until then Windows may write to `waiting`.
            raise
        connected, self._next = self._next, self._instance()
        return _Pipe(connected)

    async def aclose(self) -> None:
        self._next.Close()
        await trio.lowlevel.checkpoint()

    def _instance(self, flags: int = 0) -> Any:
        with _as_os_error():
            return win32pipe.CreateNamedPipe(
                self._name,
                win32pipe.PIPE_ACCESS_DUPLEX | win32file.FILE_FLAG_OVERLAPPED | flags,
                win32pipe.PIPE_TYPE_BYTE | _REJECT_REMOTE_CLIENTS,
                win32pipe.PIPE_UNLIMITED_INSTANCES,
                _BUFFER_BYTES,
                _BUFFER_BYTES,
                0,
                self._security,
            )


@asynccontextmanager
async def listen(folder: Path) -> AsyncIterator[tuple[str, trio.abc.Listener[Any]]]:
    """Give a new address and its listener. A pipe lies in no folder."""
    name = rf"\\.\pipe\cdpchat-{secrets.token_hex(16)}"
    async with _Listener(name) as listener:
        yield name, listener


async def dial(address: str) -> trio.abc.Stream:
    """Raises `OSError` unless a program of this user's listens there."""
    with _as_os_error():
        handle = await trio.to_thread.run_sync(_open, address)
        # Anyone may take a name that a host has left.
        about = win32security.GetSecurityInfo(
            handle, win32security.SE_KERNEL_OBJECT, win32security.OWNER_SECURITY_INFORMATION
        )
        if about.GetSecurityDescriptorOwner() != _user():
            handle.Close()
            raise PermissionError("the pipe is another user's")
    return _Pipe(handle)


def _open(address: str) -> Any:
    access = win32file.GENERIC_READ | win32file.GENERIC_WRITE
    flags = win32file.FILE_FLAG_OVERLAPPED | _MAY_NOT_ACT_AS_US
    for _ in range(BUSY_TRIES):
        try:
            return win32file.CreateFile(address, access, 0, None, win32file.OPEN_EXISTING, flags, 0)
        except pywintypes.error as error:
            if error.winerror != winerror.ERROR_PIPE_BUSY:
                raise
        win32pipe.WaitNamedPipe(address, int(BUSY_LIMIT_S * 1000))
    raise TimeoutError("the pipe stays busy")


def _user() -> Any:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    return win32security.GetTokenInformation(token, win32security.TokenUser)[0]


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from error


class _Standard(trio.abc.Stream):
    """Our input and output, which are not overlapped and so need threads."""

    def __init__(self) -> None:
        self._output = os.dup(1)

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        rest = memoryview(data)
        try:
            while rest:
                write = partial(os.write, self._output, rest)
                rest = rest[await trio.to_thread.run_sync(write, abandon_on_cancel=True) :]
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        return await read_stdin()

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        await trio.lowlevel.checkpoint()


def standard_streams() -> tuple[trio.abc.ReceiveStream, trio.abc.SendStream]:
    both = _Standard()
    return both, both
