"""The request that sends a prompt, and the records that answer it."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs

from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.gemini import channel, slots
from cdpchat_drivers.gemini.answer_builder import AnswerBuilder
from cdpchat_drivers.gemini.framing import Record, RecordParser, has_batches, records_among
from cdpchat_drivers.gemini.history import CALL, GeminiHistory, pages_in
from cdpchat_drivers.gemini.research import research_among
from cdpchat_drivers.loose_json import parse, parse_or_none
from cdpchat_drivers.reader import SteadyReader, up_to_verdict
from cdpchat_drivers.recorded import Recording
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request, Research, WireError

_ACCOUNT = re.compile(r"https?://[^/]+(/u/\d+)/")
_CHANNEL_BODY = re.compile(rb"[\s\d]*\[\s*(?:\[\s*)?\d")


class GeminiDecoder(Decoder):
    """Decodes one Gemini turn, from the response to `StreamGenerate` or from a WebChannel."""

    def __init__(self) -> None:
        self._channel = channel.Channel()

    def asked(self, request: Request) -> Asked | None:
        if channel.is_channel(request):
            return self._channel.asked(request)
        form = parse_qs((request.body or b"").decode(errors="replace"))
        envelope = parse_or_none(form.get("f.req", [""])[0])
        fields = parse_or_none(slots.raw_text(envelope, 1))
        if not isinstance(slots.slot(fields, 0, 0), str):
            return Asked()
        files = slots.items(fields, 0, 3)
        return Asked(
            prompt=slots.text(fields, 0, 0),
            temporary=slots.slot(fields, 45) == 1,
            files=len(files) if files or len(slots.items(fields, 0)) > 3 else None,
        )

    def open(self, request: Request) -> BodyReader:
        if channel.is_channel(request):
            return self._channel.open(request)
        asked = self.asked(request) or Asked()
        account = _ACCOUNT.match(request.url)
        folder = f"{account[1]}/app" if account else "app"
        return _Response(AnswerBuilder(None if asked.temporary else folder, asked.prompt or ""))

    def history(self, conversation: str) -> GeminiHistory:
        return GeminiHistory(conversation)

    def open_recording(self) -> BodyReader:
        return Recording(_read_recording)

    def as_text(self, bodies: list[bytes]) -> str:
        """A WebChannel's base64 is decoded, or the user's location would be kept inside it."""
        return "\n".join(
            channel.as_text(body) if _CHANNEL_BODY.match(body) else body.decode(errors="replace")
            for body in bodies
        )

    def research_in(self, body: bytes, message_id: str | None) -> Research | None:
        for page in pages_in(body):
            if found := research_among(slots.items(page, 0), message_id):
                return found
        return None


class _Response(SteadyReader):
    """Reads the records of one response into an `AnswerBuilder`."""

    def __init__(self, builder: AnswerBuilder) -> None:
        super().__init__()
        self._builder = builder
        self._parser = RecordParser()

    def _read(self, data: bytes) -> Iterator[WireEvent]:
        yield from self._read_records(self._parser.feed(data))

    def _read_records(self, records: Iterator[Record]) -> Iterator[WireEvent]:
        for record in records:
            if slots.slot(record, 0) == "e":
                self._over = True
                yield from self._builder.end(orderly=True)
                return
            yield from _read_record(self._builder, record, _payload(record))

    def _read_end(self) -> Iterator[WireEvent]:
        yield from self._read_records(self._parser.close())
        if not self._over:
            yield from self._builder.end(orderly=False)


def _read_recording(data: bytes) -> list[WireEvent]:
    """Bodies of sends, or of the call that loads an old chat. Only the last turn is reported."""
    document = data.decode("utf-8-sig", "replace")
    if has_batches(document) and not any(records_among(document)):
        return list(up_to_verdict(channel.read_recording(document)))
    return list(up_to_verdict(_read_saved(_last_turn(document))))


def _last_turn(document: str) -> list[Record]:
    last: list[Record] = []
    ended = False
    for record in records_among(document):
        if record[0] == "e":
            ended = True
        elif slots.text(record, 1) in ("", CALL) or not last:
            if ended:
                last, ended = [], False
            last.append(record)
    if not last:
        raise WireError("expected Gemini's records")
    return last


def _read_saved(records: list[Record]) -> Iterator[WireEvent]:
    builder = AnswerBuilder("app")
    for record in records:
        payload = _payload(record)
        if slots.slot(record, 1) == CALL and (newest := slots.items(payload, 0, 0)):
            yield from builder.locate(slots.slot(newest, 0))
            yield from builder.name_model(slots.text(newest, 3, 21))
            yield from builder.read_saved(slots.slot(newest, 3, 0, 0))
        else:
            yield from _read_record(builder, record, payload)
    yield from builder.end(orderly=False)


def _payload(record: Record) -> object:
    inner = slots.raw_text(record, 2) if slots.slot(record, 0) == "wrb.fr" else ""
    return parse(inner) if inner else None


def _read_record(builder: AnswerBuilder, record: Record, payload: object) -> Iterator[WireEvent]:
    kind = slots.slot(record, 0)
    if payload is not None:
        yield from builder.read(payload)
    if kind == "er":
        yield from builder.fail(slots.number(record, 5))
    elif kind == "wrb.fr" and slots.number(record, 5, 0):
        yield from builder.fail(slots.number(record, 5, 2, 0, 1, 0))
