"""What Qwen's requests ask for, and the forms in which it responds."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from attrs import evolve

from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.described.extended import ExtendedDecoder
from cdpchat_drivers.described.records import Record
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import array, at, parse_or_none, string
from cdpchat_drivers.qwen.answer import HUMAN_CHECK, QwenAnswer
from cdpchat_drivers.reader import Unread
from cdpchat_drivers.recorded import read_whole
from cdpchat_drivers.sse import SseEvent
from cdpchat_drivers.wire import Asked, BodyReader, Request, WireError

_TOP_BYTES = 4096
_ERROR_PAGE = re.compile(rb"<(?:title|h1)>\s*(?:Error )?[45]\d\d\b", re.IGNORECASE)
_FIRST_ANSWER = re.compile(rb'^data: ?\{"response\.created"(?!.*"response_index": ?"?[1-9])', re.M)


class QwenDecoder(ExtendedDecoder):
    """Decodes one Qwen turn: the response to the send, and any that resume it."""

    _answer: QwenAnswer | None
    _chat: list[str] | None = None

    def new_answer(self, requested: str = "") -> QwenAnswer:
        return QwenAnswer(self._wire, requested)

    def asked(self, request: Request) -> Asked | None:
        if request.is_get:
            return None
        body = parse_or_none(request.body)
        files = at(next(iter(array(body, "messages")), None), "files")
        return evolve(
            super().asked(request) or Asked(),
            files=len(files) if isinstance(files, list) else None,
            as_guest=string(body, "chat_mode") == "guest",
        )

    def open(self, request: Request) -> BodyReader:
        chat = parse_qs(urlsplit(request.url).query).get("chat_id")
        if not request.is_get:
            self._chat = chat
            self._answer = self.new_answer(string(parse_or_none(request.body), "model"))
        elif self._answer and chat in (None, self._chat):
            self._answer.start_over()
        else:
            return Unread()
        if self._wire.framing != "sse":  # The user's site file says that the stream has changed.
            return super().open(request)
        return _Body(self._answer, is_send=not request.is_get)

    def read_saved(self, body: bytes) -> list[WireEvent]:
        if self._wire.framing != "sse":
            return read_whole(self.open(Request("")), body)
        start = max((found.start() for found in _FIRST_ANSWER.finditer(body)), default=0)
        return read_whole(self.open(Request("")), body[start:])


class _Records:
    """The `BodyHandler` of a stream, or of a refusal that comes as JSON with HTTP 200."""

    def __init__(self, answer: QwenAnswer, is_send: bool) -> None:
        self._answer, self._is_send = answer, is_send

    def event(self, event: SseEvent) -> list[WireEvent]:
        return self._answer.take(Record(parse_or_none(event.data) or event.data, event.name))

    def document(self, document: object) -> list[WireEvent]:
        # A resume may be refused only because the answer has ended meanwhile.
        if self._is_send and (events := self._answer.take(Record(document))):
            return events
        raise WireError("the JSON holds neither an answer nor a refusal")

    def end(self) -> list[WireEvent]:
        return []


class _Body(SseOrJsonReader):
    """A human check may also come as a web page, with HTTP 200."""

    def __init__(self, answer: QwenAnswer, *, is_send: bool) -> None:
        super().__init__(_Records(answer, is_send))
        self._top = b""

    def _read(self, data: bytes) -> Iterator[WireEvent]:
        self._top += data[: _TOP_BYTES - len(self._top)]
        return super()._read(data)

    def _read_end(self) -> Iterator[WireEvent]:
        if self._top.lstrip().startswith(b"<") and not _ERROR_PAGE.search(self._top):
            return iter([HUMAN_CHECK])
        return super()._read_end()
