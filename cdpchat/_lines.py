"""Cutting a stream of bytes into lines of bounded length."""

from collections.abc import Awaitable, Callable


class LineTooLong(Exception):
    pass


class LineReader:
    def __init__(
        self, receive_some: Callable[[], Awaitable[bytes | bytearray]], limit: int
    ) -> None:
        self._receive_some, self._limit = receive_some, limit
        self._buffer = bytearray()

    async def read(self) -> bytes | None:
        """None at the end. After `LineTooLong`, the next call gives what is left of that line."""
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            if (searched := len(self._buffer)) > self._limit:
                self._buffer.clear()
                raise LineTooLong
            if not (data := await self._receive_some()):
                return None
            self._buffer += data
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line
