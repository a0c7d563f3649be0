"""Native messaging's framing: four bytes of length, then JSON. The host's clients use it too."""

import struct

import trio

MAX_FRAME_BYTES = 64 * 2**20  # Chrome's limit on what an extension sends.

_LENGTH = struct.Struct("=I")
_RECEIVE_BYTES = 2**18


def frame(body: bytes) -> bytes:
    return _LENGTH.pack(len(body)) + body


class FrameReader:
    """The frames of a stream. They end where it ends, breaks, or announces one that is too long."""

    def __init__(self, stream: trio.abc.ReceiveStream) -> None:
        self._stream = stream
        self._buffer = bytearray()

    def __aiter__(self) -> "FrameReader":
        return self

    async def __anext__(self) -> bytes:
        if len(self._buffer) >= _LENGTH.size:
            await trio.lowlevel.checkpoint()
        await self._fill(_LENGTH.size)
        (length,) = _LENGTH.unpack_from(self._buffer)
        if length > MAX_FRAME_BYTES:
            raise StopAsyncIteration
        await self._fill(end := _LENGTH.size + length)
        body = bytes(self._buffer[_LENGTH.size : end])
        del self._buffer[:end]
        return body

    async def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            try:
                data = await self._stream.receive_some(_RECEIVE_BYTES)
            except trio.BrokenResourceError:
                data = b""
            if not data:
                raise StopAsyncIteration
            self._buffer += data
