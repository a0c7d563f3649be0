"""The decoder of a stream that its site file describes."""

from collections.abc import Callable, Iterator

from cdpchat_drivers.conventions import quote
from cdpchat_drivers.described.paths import find, holds
from cdpchat_drivers.described.records import Events, Framing, Lines, Record, read_record
from cdpchat_drivers.events import (
    Continues,
    Finished,
    Located,
    ReasoningDelta,
    ReasoningReplace,
    Refused,
    Served,
    TextDelta,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.history import History
from cdpchat_drivers.live_text import LiveText, join
from cdpchat_drivers.loose_json import string
from cdpchat_drivers.reader import SteadyReader
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.unmarked_text import UnmarkedText
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request, Research, Upload, WireError


class Prose:
    """A text that records add to, or replace."""

    def __init__(self, live: LiveText | UnmarkedText, adding: str, replacing: str) -> None:
        self.pieces: list[object] = []
        self._live, self._adding, self._replacing = live, adding, replacing

    def take(self, record: Record) -> list[WireEvent]:
        if whole := _text(find(self._replacing, record)):
            self.pieces = [whole]
        elif piece := _text(find(self._adding, record)):
            self.pieces.append(piece)
        else:
            return []
        return self._live.update([self.pieces])

    def settle(self) -> list[WireEvent]:
        return self._live.settle([self.pieces])


class DescribedAnswer:
    """Builds one answer from its records, as the description says."""

    def __init__(self, wire: WireHooks) -> None:
        self.text = Prose(LiveText(TextDelta, TextReplace), wire.text, wire.whole_text)
        thinking = LiveText(ReasoningDelta, ReasoningReplace)
        self.reasoning = Prose(thinking, wire.reasoning, wire.whole_reasoning)
        self.is_over = False
        self._wire = wire
        self._id: object = None
        self._model = self._address = ""
        self._is_cut = False

    def take(self, record: Record) -> list[WireEvent]:
        wire = self._wire
        if self.is_over or not self._is_ours(record):
            return []
        events = [*self._news(record), *self.reasoning.take(record), *self.text.take(record)]
        self._is_cut |= holds(wire.cut, record)
        if holds(wire.error, record):
            words = _text(find(wire.error, record)) or "the site reported an error"
            return events + self._end(Refused("SITE_ERROR", quote(string(words))))
        return events + self.finish() if holds(wire.end, record) else events

    def finish(self) -> list[WireEvent]:
        return self._end(Finished(self._is_cut, doubtful=not self.text.pieces))

    def _end(self, verdict: Finished | Refused) -> list[WireEvent]:
        self.is_over = True
        return [*self.reasoning.settle(), *self.text.settle(), verdict]

    def _is_ours(self, record: Record) -> bool:
        """The first id since the send is the answer's. A record with none may belong to any."""
        found = find(self._wire.answer_id, record)
        self._id = found if self._id is None else self._id
        return found is None or found == self._id

    def _news(self, record: Record) -> Iterator[WireEvent]:
        if (model := string(find(self._wire.model, record))) not in ("", self._model):
            self._model = model
            yield Served(model)
        if not self._address and (path := string(find(self._wire.address, record))):
            self._address = path
            yield Located(path, string(self._id) or None)


class DescribedDecoder(Decoder):
    """Reads the answer by the description. All else is left to the site's own decoder, if any."""

    def __init__(self, wire: WireHooks, own: Decoder | None = None) -> None:
        self._wire, self._own = wire, own
        self._answer: DescribedAnswer | None = None  # Only once our send has gone.

    def new_answer(self) -> DescribedAnswer:
        return DescribedAnswer(self._wire)

    def asked(self, request: Request) -> Asked | None:
        if self._own and not self._wire.prompt:
            return self._own.asked(request)
        record = read_record((request.body or b"").decode(errors="replace"))
        return Asked(string(_text(find(self._wire.prompt, record))) or None)

    def open(self, request: Request) -> BodyReader:
        answer = self._answer = self._answer or self.new_answer()
        if self._wire.framing == "websocket":
            return _Receipt()
        return _Body(Events() if self._wire.framing == "sse" else Lines(), answer.take)

    def open_recording(self) -> BodyReader:
        """A socket's frames are saved one to a line."""
        return _Body(Events() if self._wire.framing == "sse" else Lines(), self.new_answer().take)

    def socket_send(self, data: bytes, *, ours: bool) -> None:
        if ours:
            self._answer = self.new_answer()

    def socket_frame(self, data: bytes) -> list[WireEvent]:
        if self._answer is None or self._wire.framing != "websocket":
            return []
        return self._answer.take(read_record(data.decode(errors="replace")))

    def uploads_in(self, body: bytes) -> list[Upload]:
        return self._own.uploads_in(body) if self._own else []

    def research_in(self, body: bytes, message_id: str | None) -> Research | None:
        return self._own.research_in(body, message_id) if self._own else None

    def history(self, conversation: str) -> History | None:
        return self._own.history(conversation) if self._own else None


class _Body(SteadyReader):
    def __init__(self, framing: Framing, take: Callable[[Record], list[WireEvent]]) -> None:
        super().__init__()
        self._framing, self._take = framing, take
        self._has_bytes = self._has_records = False

    def _read(self, data: bytes) -> Iterator[WireEvent]:
        self._has_bytes |= bool(data.strip())
        return self._events(self._framing.feed(data))

    def _read_end(self) -> Iterator[WireEvent]:
        yield from self._events(self._framing.close())
        if self._has_bytes and not self._has_records:
            raise WireError("the body has no record of the framing that the site file names")

    def _events(self, records: Iterator[Record]) -> Iterator[WireEvent]:
        for record in records:
            self._has_records = True
            yield from self._take(record)


class _Receipt:
    """The response to a send whose answer comes over a socket."""

    def feed(self, data: bytes) -> list[WireEvent]:
        return []

    def close(self) -> list[WireEvent]:
        return [Continues()]


def _text(found: object) -> str:
    """A list stands for its texts, joined."""
    return join([found]) if isinstance(found, str | list) else ""
