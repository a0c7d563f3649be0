"""A process's connection to the browser, by way of the extension's host."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import ClassVar

import trio
from attrs import frozen

from cdpchat.browser.attach import Absent
from cdpchat.cdp import CdpError, Command, CommandError, Connection, Disconnected
from cdpchat.cdp.connection import serve_connection
from cdpchat.errors import CdpUnavailable
from cdpchat.extension import local
from cdpchat.extension.frames import FrameReader, frame
from cdpchat.extension.installation import INSTALL, RELOAD, why_unreachable
from cdpchat.extension.places import Places, shipped_version

GREETING_LIMIT_S = 30.0


@frozen
class _Greeting:
    browser: str
    version: str
    cancelled_at: float


@frozen
class _Greet(Command[_Greeting]):
    cdp_method: ClassVar[str] = "Extension.greet"
    cdp_result: ClassVar[type] = _Greeting


@frozen
class ExtensionEndpoint:
    """The browser that has the extension."""

    places: Places
    asks_user: ClassVar[bool] = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Connection]:
        try:
            address = await trio.Path(self.places.address_file).read_bytes()
            stream = await local.dial(os.fsdecode(address))
        except OSError as error:
            raise Disconnected("no host listens") from error
        async with stream, serve_connection(Connection("", _Frames(stream))) as connection:
            with trio.move_on_after(GREETING_LIMIT_S) as patience:
                greeting = await connection.execute(_Greet())
            if patience.cancelled_caught:
                raise CdpUnavailable(f"The extension does not respond. To restart it, {RELOAD}.")
            if greeting.version != shipped_version():
                raise CdpUnavailable(
                    f"Chrome runs another version of the extension. {INSTALL}, then {RELOAD}."
                )
            connection.url = f"extension:/{greeting.browser}"
            connection.cancelled_at = greeting.cancelled_at
            yield connection

    def explain(self, error: CdpError) -> CdpUnavailable:
        if isinstance(error, CommandError):
            return CdpUnavailable(f"The extension refused us: {error.message}. {INSTALL}.")
        return Absent(why_unreachable(self.places))


class _Frames:
    """The `Channel` of a stream to the host."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream, self._frames = stream, FrameReader(stream)

    async def send_message(self, message: str) -> None:
        try:
            await self._stream.send_all(frame(message.encode()))
        except trio.BrokenResourceError as error:
            raise Disconnected from error

    async def get_message(self) -> bytes:
        if (message := await anext(self._frames, None)) is None:
            raise Disconnected
        return message
