"""Server-sent events, as the HTML standard frames them."""

import codecs
from collections.abc import Iterator

from attrs import field, frozen

from cdpchat_drivers.wire import WireError

MAX_EVENT_BYTES = 64 * 1024 * 1024


@frozen
class SseEvent:
    name: str
    data: str = field(repr=False)


class SseParser:
    """Takes bytes split anywhere and gives whole events.

    Lines are cut as bytes and decoded only once their event is whole, so a character that
    straddles two reads needs no care.
    """

    def __init__(self, max_event_bytes: int = MAX_EVENT_BYTES) -> None:
        self._limit = max_event_bytes
        self._line = bytearray()
        self._first_line = True
        self._after_cr = False
        self._name = ""
        self._data = bytearray()

    def feed(self, data: bytes) -> Iterator[SseEvent]:
        """Yield the events that `data` completes. Exhaust the iterator before the next call."""
        for piece in data.splitlines(keepends=True):
            # A line ends at its CR, without waiting to see whether an LF follows.
            rest_of_crlf = self._after_cr and piece == b"\n"
            self._after_cr = piece.endswith(b"\r")
            if rest_of_crlf:
                continue
            content = piece.rstrip(b"\r\n")
            if len(self._data) + len(self._line) + len(content) > self._limit:
                raise WireError(f"an event is longer than {self._limit} bytes")
            self._line += content
            if len(content) < len(piece) and (event := self._end_line()):
                yield event

    def close(self) -> SseEvent | None:
        """The event that no blank line ended, if any. It may have been cut anywhere."""
        return self._end_line() or self._end_event()

    def _end_line(self) -> SseEvent | None:
        line, self._line = self._line, bytearray()
        if self._first_line:
            self._first_line = False
            line = line.removeprefix(codecs.BOM_UTF8)
        if not line:
            return self._end_event()
        name, _, value = line.partition(b":")
        if name == b"data":
            self._data += value.removeprefix(b" ")
            self._data += b"\n"
        elif name == b"event":
            self._name = value.removeprefix(b" ").decode(errors="replace")
        return None

    def _end_event(self) -> SseEvent | None:
        name, data = self._name, self._data
        self._name, self._data = "", bytearray()
        return SseEvent(name or "message", data[:-1].decode(errors="replace")) if data else None
