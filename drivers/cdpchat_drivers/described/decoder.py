"""The decoder of a stream that its site file describes."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from cdpchat_drivers.conventions import quote
from cdpchat_drivers.described.paths import find, holds, text_at
from cdpchat_drivers.described.records import (
    Events,
    Framing,
    Lines,
    Record,
    read_record,
    tells_of_error,
)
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
from cdpchat_drivers.live_text import LiveText
from cdpchat_drivers.loose_json import string
from cdpchat_drivers.reader import SteadyReader, Unread
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.unmarked_text import UnmarkedText
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request, Research, Upload, WireError


class Prose:
    """A text that records add to, or replace."""

    def __init__(self, live: LiveText | UnmarkedText, adding: str, replacing: str) -> None:
        self.pieces: list[object] = []
        self._live, self._adding, self._replacing = live, adding, replacing

    @property
    def length(self) -> int:
        return len("".join(map(string, self.pieces)).strip())

    def take(self, record: Record) -> list[WireEvent]:
        if whole := text_at(self._replacing, record):
            self.pieces = [whole]
        elif piece := text_at(self._adding, record):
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
        cut_at = self.text.length if self._is_cut else None
        events = [*self._news(record), *self.reasoning.take(record), *self.text.take(record)]
        self._is_cut |= holds(wire.cut, record)
        if wire.is_partial:
            # An error that more text follows was only a tool's. The same text again is no more.
            has_grown = cut_at is not None and self.text.length > cut_at
            self._is_cut = (self._is_cut and not has_grown) or tells_of_error(record)
        if holds(wire.error, record):
            words = text_at(wire.error, record) or "the site reported an error"
            return events + self._end(Refused("SITE_ERROR", quote(string(words))))
        # A shared channel may end other jobs in the same words, before ours has begun.
        is_due = bool(self.text.pieces) or not wire.is_partial
        return events + self.finish() if is_due and holds(wire.end, record) else events

    def finish(self) -> list[WireEvent]:
        return self._end(Finished(self._is_cut, doubtful=not self.text.pieces))

    def _end(self, verdict: Finished | Refused) -> list[WireEvent]:
        self.is_over = True
        return [*self.reasoning.settle(), *self.text.settle(), verdict]

    def _is_ours(self, record: Record) -> bool:
        """The first id since the send is the answer's. A record with none may belong to any.

        Nobody has vouched for a partial description's id, so there it has to come with text.
        """
        found = find(self._wire.answer_id, record)
        if self._id is None and (not self._wire.is_partial or self._has_text(record)):
            self._id = found
        return None in (found, self._id) or found == self._id

    def _has_text(self, record: Record) -> bool:
        return bool(text_at(self._wire.text, record) or text_at(self._wire.whole_text, record))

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
        prompt = string(text_at(self._wire.prompt, record))
        # One path may take all of a page's calls.
        is_other = self._wire.prompt and isinstance(record.value, dict | list) and not prompt
        return None if is_other else Asked(prompt or None)

    def pressed(self) -> None:
        """With no request or frame that is known for the send, the press has to do."""
        if not (self._wire.send or self._wire.sends_over_socket):
            self._answer = self._answer or self.new_answer()

    def open(self, request: Request) -> BodyReader:
        wire = self._wire
        if not _is_at(request, wire.standing):
            self._answer = self._answer or self.new_answer()
        if wire.framing == "websocket":
            return Unread() if wire.sends_over_socket else _Receipt()
        goes_on = bool(wire.resume or wire.standing)
        return _Body(Events() if wire.framing == "sse" else Lines(), self._take, goes_on=goes_on)

    def closed_in_order(self, request: Request) -> list[WireEvent]:
        answer, wire = self._answer, self._wire
        if wire.end or wire.framing == "websocket" or _is_at(request, wire.standing):
            return []
        return answer.finish() if answer and answer.text.pieces and not answer.is_over else []

    def open_recording(self) -> BodyReader:
        """A socket's frames are saved one to a line."""
        return _Body(Events() if self._wire.framing == "sse" else Lines(), self.new_answer().take)

    def socket_send(self, data: bytes, *, ours: bool) -> None:
        if ours:
            self._answer = self.new_answer()

    def socket_frame(self, data: bytes) -> list[WireEvent]:
        if self._wire.framing != "websocket":
            return []
        return self._take(read_record(data.decode(errors="replace")))

    def uploads_in(self, body: bytes) -> list[Upload]:
        return self._own.uploads_in(body) if self._own else []

    def research_in(self, body: bytes, message_id: str | None) -> Research | None:
        return self._own.research_in(body, message_id) if self._own else None

    def history(self, conversation: str) -> History | None:
        return self._own.history(conversation) if self._own else None

    def _take(self, record: Record) -> list[WireEvent]:
        return self._answer.take(record) if self._answer else []


class _Body(SteadyReader):
    """If the answer `goes_on` in other responses, this one may be a mere receipt."""

    def __init__(
        self, framing: Framing, take: Callable[[Record], list[WireEvent]], *, goes_on: bool = False
    ) -> None:
        super().__init__()
        self._framing, self._take, self._goes_on = framing, take, goes_on
        self._has_bytes = self._has_records = False

    def _read(self, data: bytes) -> Iterator[WireEvent]:
        self._has_bytes |= bool(data.strip())
        return self._events(self._framing.feed(data))

    def _read_end(self) -> Iterator[WireEvent]:
        yield from self._events(self._framing.close())
        if self._goes_on:
            yield Continues()
        elif self._has_bytes and not self._has_records:
            raise WireError("the body has no record of the framing that the site file names")

    def _events(self, records: Iterator[Record]) -> Iterator[WireEvent]:
        for record in records:
            self._has_records = True
            yield from self._take(record)


class _Receipt:
    """The response to a send whose answer comes another way."""

    def feed(self, data: bytes) -> list[WireEvent]:
        return []

    def close(self) -> list[WireEvent]:
        return [Continues()]


def _is_at(request: Request, globs: tuple[str, ...]) -> bool:
    return any(fnmatchcase(urlsplit(request.url).path, glob) for glob in globs)
