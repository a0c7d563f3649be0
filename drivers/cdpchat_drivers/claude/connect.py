"""The framing of a Connect stream: a byte of flags, four of length, then the payload."""

import zlib
from collections.abc import Iterator

from attrs import field, frozen

from cdpchat_drivers.wire import WireError

MAX_FRAME_BYTES = 64 * 1024 * 1024
GZIPPED, TRAILER = 1, 2
_HEADER_BYTES = 5


@frozen
class Frame:
    """A protobuf message, or else the JSON `trailer` that ends a response."""

    payload: bytes = field(repr=False)
    trailer: bool = False


class FrameParser:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Frame]:
        """Yield the frames that `data` completes."""
        buffer = self._buffer
        buffer += data
        while buffer:
            flags, size = buffer[0], int.from_bytes(buffer[1:_HEADER_BYTES])
            if flags > GZIPPED | TRAILER:
                raise WireError("expected a Connect frame")
            if size > MAX_FRAME_BYTES:
                raise WireError(f"a frame is longer than {MAX_FRAME_BYTES} bytes")
            end = _HEADER_BYTES + size
            if len(buffer) < end:
                return
            payload = bytes(buffer[_HEADER_BYTES:end])
            del buffer[:end]
            yield Frame(gunzip(payload) if flags & GZIPPED else payload, bool(flags & TRAILER))


def gunzip(data: bytes) -> bytes:
    inflater = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        plain = inflater.decompress(data, MAX_FRAME_BYTES)
    except zlib.error:
        raise WireError("a frame is not the gzip that it claims to be") from None
    if data and not inflater.eof:
        raise WireError(f"a gzipped frame is cut short, or holds over {MAX_FRAME_BYTES} bytes")
    return plain
