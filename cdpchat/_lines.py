"""Reading lines of bounded length from a source of bytes."""

from collections.abc import Awaitable, Callable

from anyio import DelimiterNotFound, EndOfStream, IncompleteRead
from anyio.abc import ByteReceiveStream
from anyio.streams.buffered import BufferedByteReceiveStream

ReceiveSome = Callable[[], Awaitable[bytes | bytearray]]


class LineTooLong(Exception):
    pass


class LineReader:
    """The lines of a source that, like Trio's streams, ends by giving no bytes."""

    def __init__(self, receive_some: ReceiveSome, limit: int) -> None:
        self._stream = BufferedByteReceiveStream(_Source(receive_some))
        self._limit = limit
        self._skipping = False

    async def read(self) -> bytes | None:
        """The next line, or None at the end. No part of a line that is too long is ever given."""
        while True:
            try:
                line = await self._stream.receive_until(b"\n", self._limit)
            except IncompleteRead:
                return None
            except DelimiterNotFound:
                await self._stream.receive(len(self._stream.buffer))
                if not self._skipping:
                    self._skipping = True
                    raise LineTooLong from None
            else:
                if not self._skipping:
                    return line
                self._skipping = False


class _Source(ByteReceiveStream):
    def __init__(self, receive_some: ReceiveSome) -> None:
        self._receive_some = receive_some

    async def receive(self, max_bytes: int = 65536) -> bytes:
        if data := await self._receive_some():
            return bytes(data)
        raise EndOfStream

    async def aclose(self) -> None:
        pass
