"""The WebChannel: a session in which one request takes the prompt and others bring the reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from attrs import evolve

from cdpchat_drivers.events import Continues, Finished, Refused, WireEvent
from cdpchat_drivers.gemini import slots
from cdpchat_drivers.gemini.answer_builder import AnswerBuilder
from cdpchat_drivers.gemini.channel_messages import RECEIVED, SENT, read_message
from cdpchat_drivers.gemini.framing import BatchParser, Record, entries_among
from cdpchat_drivers.loose_json import at, parse
from cdpchat_drivers.reader import SteadyReader
from cdpchat_drivers.wire import Asked, BodyReader, Request, WireError

_DATA = re.compile(r"req\d+___data__")
_ACCOUNT = re.compile(r"(?im)^x-goog-authuser: ?([1-9]\d{0,2})\s*$")
_ENDS = ("close", "stop")
_HTTP_STATUS = {8: 429, 16: 401}  # By gRPC code.


def is_channel(request: Request) -> bool:
    return urlsplit(request.url).path.endswith("/processSession")


class Channel:
    """Follows the session that our prompt went into, and passes over any other."""

    def __init__(self) -> None:
        self._folder = "app"
        self._settings = ("", Asked())  # The latest, and their session.
        self._session = ""
        self._turn: _Turn | None = None

    def asked(self, request: Request) -> Asked | None:
        """Only a request with a prompt is a send. Holding another would break the session."""
        query = _query(request)
        if request.body is None:
            may_have_one = "SID" in query and "TYPE" not in query and query.get("RID") != "rpc"
            return Asked() if may_have_one else None
        messages = _sent(request)
        prompts = [p for each in messages if (p := slots.slot(each, 1, 8)) is not None]
        if not prompts:
            return None
        session, earlier = self._settings
        asked = _settings_in(messages) or (earlier if session == query.get("SID") else Asked())
        text = "".join(slots.text(prompt, 0) for prompt in prompts)
        files = len(slots.items(prompts[0], 2)) or asked.files
        return evolve(asked, prompt=text or None, files=files)

    def open(self, request: Request) -> BodyReader:
        query = _query(request)
        session = query.get("SID", "")
        if account := _ACCOUNT.search(query.get("$httpHeaders", "")):
            self._folder = f"/u/{account[1]}/app"
        if settings := _settings_in(_sent(request)):
            # They may have gone ahead of the files.
            self._settings = (session, evolve(settings, files=settings.files or None))
        asked = self.asked(request) if request.body else None
        if asked is None or self._turn:
            return _Response(self, session or None)
        builder = AnswerBuilder(None if asked.temporary else self._folder, asked.prompt or "")
        self._session, self._turn = session, _Turn(builder)
        return _Response(self, session)

    def take(self, session: str | None, entry: Record) -> Iterator[WireEvent]:
        if self._turn is None or session != self._session:
            return
        if slots.slot(entry, 1, 0) == "c":  # The prompt went with the request that opens it.
            self._session = slots.text(entry, 1, 1)
        else:
            yield from self._turn.take(entry)


class _Response(SteadyReader):
    """Any response of a session. Its end means nothing, since the page then asks for more."""

    def __init__(self, channel: Channel, session: str | None) -> None:
        super().__init__()
        self._channel, self._session = channel, session
        self._parser = BatchParser()

    def _read(self, data: bytes) -> Iterator[WireEvent]:
        for entry in self._parser.feed(data):
            yield from self._channel.take(self._session, entry)

    def _read_end(self) -> Iterator[WireEvent]:
        return iter(())


class _Turn:
    """Reads a session's numbered entries into an `AnswerBuilder`."""

    def __init__(self, builder: AnswerBuilder) -> None:
        self._builder = builder
        self._number = -1
        self._began = self._over = False

    def take(self, entry: Record) -> Iterator[WireEvent]:
        number = slots.number(entry, 0) or 0
        if self._over or number <= self._number:  # After a break, the server may repeat some.
            return
        self._number = number
        for event in self._read(entry):
            self._over |= isinstance(event, Finished | Refused)
            yield event

    def end(self) -> Iterator[WireEvent]:
        if not self._over:
            self._over = True
            yield from self._builder.end(orderly=False)

    def _read(self, entry: Record) -> Iterator[WireEvent]:
        if (status := _status(entry)) is not None:
            yield from self._builder.fail(_error_code(status))
            return
        for message in _received(entry):
            if event := slots.items(message, 1, 6, 0):
                if not self._began:
                    self._began = True
                    yield Continues()
                last = slots.number(event, 0) == 1
                yield from self._builder.read(slots.slot(event, 3, 3), last=last)
                if last:
                    yield from self.end()
            elif slots.slot(message, 3) is not None:
                yield from self.end()


def read_recording(document: str) -> Iterator[WireEvent]:
    """Of several turns, the last counts."""
    last: list[Record] = []
    response, is_answered = "", False
    for entry in entries_among(document):
        turns = [slots.slot(message, 1, 6, 0, 3, 3) for message in _received(entry)]
        named = slots.text(turns, 0, 1, 1)
        if named and response not in ("", named):
            last, is_answered = [], False
        if any(turns) or last or _status(entry) is not None:
            last.append(entry)
        response = named or response
        is_answered |= bool(slots.items(turns, 0, 4)) or _status(entry) is not None
    if not is_answered:
        raise WireError("expected an answer in Gemini's session")
    turn = _Turn(AnswerBuilder("app"))
    for entry in last:
        yield from turn.take(entry)
    yield from turn.end()


def as_text(body: bytes) -> str:
    """A response in the encoding as arrays, with nothing in it but what is read."""
    entries = (entry for entry in BatchParser().feed(body) if _status(entry) is None)
    batches = ([[slots.number(each, 0), found]] for each in entries if (found := _received(each)))
    return "".join(f"{len(line)}\n{line}\n" for line in map(json.dumps, batches))


def _query(request: Request) -> dict[str, str]:
    return {name: values[0] for name, values in parse_qs(urlsplit(request.url).query).items()}


def _sent(request: Request) -> list[object]:
    messages = []
    for name, (data, *_) in parse_qs((request.body or b"").decode(errors="replace")).items():
        if _DATA.fullmatch(name):
            with suppress(WireError):
                messages.append(read_message(parse(data) if data[0] == "[" else data, SENT))
    return messages


def _settings_in(messages: list[object]) -> Asked | None:
    """They are the array of a `StreamGenerate` request, less its prompt."""
    for message in messages:
        if (fields := slots.slot(message, 0, 7, 4, 0)) is not None:
            temporary, files = slots.slot(fields, 45) == 1, slots.items(fields, 0, 3)
            return Asked(temporary=temporary, files=len(files))
    return None


def _received(entry: Record) -> list[object]:
    payload = slots.items(entry, 1)
    if slots.slot(payload, 0) in _ENDS:
        return [[None, None, None, []]]  # As the server's own last message.
    if slots.slot(payload, 0) in ("noop", "c"):
        return []
    return [read_message(message, RECEIVED) for message in payload]


def _status(entry: Record) -> object:
    """The error that an entry reports, if it does."""
    payload = entry[1] if len(entry) > 1 else None
    holder = payload[0] if isinstance(payload, list) and payload else payload
    status = at(holder, "__sm__", "status")
    first = status[0] if isinstance(status, list) and status else None
    error = first[0] if isinstance(first, list) and first else status
    return None if error in ([], [0]) else error


def _error_code(status: object) -> int | None:
    code = at(status, "error", "code") or slots.number(status, 0)
    general = _HTTP_STATUS.get(code, code) if isinstance(code, int) else None
    return slots.number(status, 2, 0, 1, 0) or general
