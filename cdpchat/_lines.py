"""Reading lines of bounded length from a source of bytes."""

from collections.abc import Awaitable, Callable

from anyio import DelimiterNotFound, EndOfStream, IncompleteRead
from anyio.abc import ByteReceiveStream
from anyio.streams.buffered import BufferedByteReceiveStream

END_BYTES = 1024

ReceiveSome = Callable[[], Awaitable[bytes | bytearray]]


class LineTooLong(Exception):
    """A line was skipped. `head` and `tail` are its two ends, of at most `END_BYTES` each."""

    def __init__(self, head: bytes, tail: bytes) -> None:
        super().__init__()
        self.head, self.tail = head, tail


class LineReader:
    """The lines of a source that, like Trio's streams, ends by giving no bytes."""

    def __init__(self, receive_some: ReceiveSome, limit: int) -> None:
        self._stream = BufferedByteReceiveStream(_Source(receive_some))
        self._limit = limit
        self._head = self._tail = b""  # Of the line that is being skipped.

    async def read(self) -> bytes | None:
        """The next line, or None at the end. After `LineTooLong`, reading can go on."""
        while True:
            try:
                line = await self._stream.receive_until(b"\n", self._limit)
            except IncompleteRead:
                return None
            except DelimiterNotFound:
                self._skip(await self._stream.receive(len(self._stream.buffer)))
                continue
            if not self._head:
                return line
            self._skip(line)
            skipped = LineTooLong(self._head, self._tail)
            self._head = self._tail = b""
            raise skipped

    def _skip(self, data: bytes) -> None:
        self._head = (self._head + data[:END_BYTES])[:END_BYTES]
        self._tail = (self._tail + data[-END_BYTES:])[-END_BYTES:]


class _Source(ByteReceiveStream):
    def __init__(self, receive_some: ReceiveSome) -> None:
        self._receive_some = receive_some

    async def receive(self, max_bytes: int = 65536) -> bytes:
        if data := await self._receive_some():
            return bytes(data)
        raise EndOfStream

    async def aclose(self) -> None:
        pass
