"""Cutting a stream into its records."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import Protocol

from attrs import field, frozen

from cdpchat_drivers.loose_json import parse
from cdpchat_drivers.sse import MAX_EVENT_BYTES, SseEvent, SseParser
from cdpchat_drivers.wire import WireError

# As in `0:"Hello"`, or Socket.IO's `42/chat,["token", "Hello"]`.
_PREFIX = re.compile(r'(\w{1,20}):(?=["\[{])|(\d{1,3})(?:/[^,]{0,100},)?\d{0,12}(?=[\[{])')
_ERROR_DEPTH = 4


@frozen
class Record:
    """One piece of a stream: its JSON value, or its text if it is no JSON.

    `event` is its name in an event stream, or else what stood before the JSON.
    """

    value: object = field(repr=False)
    event: str = ""


def read_record(text: str) -> Record:
    text = text.strip()
    if prefix := _PREFIX.match(text):
        return Record(_value(text[prefix.end() :]), prefix[1] or prefix[2])
    return Record(_value(text))


def tells_of_error(record: Record) -> bool:
    """Whether it has a field `error` that is set, or is of that kind."""
    level: list[object] = [record.value]
    for _ in range(_ERROR_DEPTH):
        tables = [each for each in level if isinstance(each, dict)]
        if any(table.get("error") or table.get("type") == "error" for table in tables):
            return True
        lists = [each for each in level if isinstance(each, list)]
        level = [*chain(*lists), *chain(*(table.values() for table in tables))]
    return record.event == "error"


class Framing(Protocol):
    """Takes a body's bytes, split anywhere, and gives whole records."""

    def feed(self, data: bytes) -> Iterator[Record]: ...

    def close(self) -> Iterator[Record]:
        """The last record, if nothing ended it. It may have been cut anywhere."""


class Events:
    """The `Framing` of server-sent events."""

    def __init__(self) -> None:
        self._parser = SseParser()

    def feed(self, data: bytes) -> Iterator[Record]:
        return map(_of_event, self._parser.feed(data))

    def close(self) -> Iterator[Record]:
        if last := self._parser.close():
            yield _of_event(last)


class Lines:
    """The `Framing` that has one record in each line."""

    def __init__(self) -> None:
        self._line = bytearray()

    def feed(self, data: bytes) -> Iterator[Record]:
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._add(piece)
            yield from self.close()
        self._add(rest)

    def close(self) -> Iterator[Record]:
        line, self._line = self._line, bytearray()
        if line.strip():
            yield read_record(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))

    def _add(self, piece: bytes) -> None:
        if len(self._line) + len(piece) > MAX_EVENT_BYTES:
            raise WireError(f"a line is longer than {MAX_EVENT_BYTES} bytes")
        self._line += piece


def _of_event(event: SseEvent) -> Record:
    return Record(_value(event.data), event.name)


def _value(text: str) -> object:
    try:
        return parse(text)
    except WireError:
        return text
