"""A response body that holds either server-sent events or one JSON document."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from cdpchat_drivers import loose_json
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.reader import SteadyReader
from cdpchat_drivers.sse import MAX_EVENT_BYTES, SseEvent, SseParser
from cdpchat_drivers.wire import WireError

_PADDING = b"\xef\xbb\xbf \t\r\n"
# Nothing, a comment, or the fields data, event, id and retry.
_STREAM_OPENINGS = (b"", b":", b"d", b"e", b"i", b"r")


class BodyHandler(Protocol):
    """What the contents of one body mean."""

    def event(self, event: SseEvent) -> list[WireEvent]: ...

    def document(self, document: object) -> list[WireEvent]: ...

    def end(self) -> list[WireEvent]:
        """The body ended with no verdict: give up whatever was held back."""


class SseOrJsonReader(SteadyReader):
    """A `BodyReader` that hands a `BodyHandler` either server-sent events or one JSON document."""

    def __init__(self, handler: BodyHandler) -> None:
        super().__init__()
        self._handler = handler
        self._sse = SseParser()
        self._first_byte = b""
        self._document = bytearray()
        self._saw_event = False

    def _read(self, data: bytes) -> Iterator[WireEvent]:
        self._first_byte = self._first_byte or data.lstrip(_PADDING)[:1]
        if self._first_byte in (b"{", b"["):
            if len(self._document) + len(data) > MAX_EVENT_BYTES:
                raise WireError(f"a document is longer than {MAX_EVENT_BYTES} bytes")
            self._document += data if self._document else data.lstrip(_PADDING)
            return
        for event in self._sse.feed(data):
            self._saw_event = True
            yield from self._handler.event(event)

    def _read_end(self) -> Iterator[WireEvent]:
        if self._document:
            yield from self._handler.document(loose_json.parse(self._document))
        elif last := self._sse.close():
            with suppress(WireError):  # Cut off in the middle, which is no fault of the format.
                yield from self._handler.event(last)
        elif not self._saw_event and self._first_byte not in _STREAM_OPENINGS:
            raise WireError("expected an event stream or JSON")
        yield from self._handler.end()
