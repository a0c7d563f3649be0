"""The framing of a Connect stream: a byte of flags, four of length, then the payload."""

from collections.abc import Iterator

from attrs import field, frozen

from cdpchat_drivers.conventions import gunzip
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
    """Takes bytes split anywhere and gives whole Connect frames."""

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
            if flags & GZIPPED:
                payload = gunzip(payload, MAX_FRAME_BYTES)
            yield Frame(payload, bool(flags & TRAILER))
