"""From the bytes of a response to its records."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from cdpchat_drivers.loose_json import parse
from cdpchat_drivers.wire import WireError

MAX_LINE_BYTES = 64 * 2**20

Record = list[object]

_PADDING = b"\xef\xbb\xbf \t\r"
_GUARD = b")]}'"
# Inside a string the quotes would be escaped, so an answer cannot pass for a record.
_RECORD = re.compile(r'\[\s*"(?:wrb\.fr|er|e)"\s*,')
_BATCH = re.compile(r"^[ \t]*+(?=\[\s*+\[\s*+\d++\s*+,\s*+[\[{])", re.MULTILINE)
_LENGTH = re.compile(rb"[\d\s]*+")
_OUTSIDE_STRING = re.compile(rb'[\[\]"]')
_INSIDE_STRING = re.compile(rb'["\\]')


class RecordParser:
    """Takes bytes split anywhere and gives whole records.

    It goes by lines. The lengths between them count UTF-16 units, and add nothing.
    """

    def __init__(self) -> None:
        self._line = bytearray()

    def feed(self, data: bytes) -> Iterator[Record]:
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._extend(piece)
            yield from self._end_line()
        self._extend(rest)

    def close(self) -> Iterator[Record]:
        if self._line.lstrip(_PADDING).startswith((b"[", b")")):
            with suppress(WireError):  # Cut off in the middle, which is no fault of the format.
                yield from self._end_line()
        yield from self._end_line()

    def _extend(self, piece: bytes) -> None:
        if len(self._line) + len(piece) > MAX_LINE_BYTES:
            raise WireError(f"a line is longer than {MAX_LINE_BYTES} bytes")
        self._line += piece

    def _end_line(self) -> list[Record]:
        line = self._line.strip(_PADDING).removeprefix(_GUARD)
        self._line = bytearray()
        if not line or line.isdigit():
            return []
        records = parse(line.decode(errors="replace"))
        if not (isinstance(records, list) and all(isinstance(r, list) for r in records)):
            raise WireError("expected a list of records")
        return records


class BatchParser:
    """Takes a WebChannel's bytes, split anywhere, and gives the entries of its batches.

    No line end follows a batch, so this goes by its brackets. It too ignores the lengths.
    """

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._at = self._depth = 0
        self._in_string = False

    def feed(self, data: bytes) -> Iterator[Record]:
        self._buffer += data
        while self._has_batch():
            batch = parse(self._buffer[: self._at].decode(errors="replace"))
            del self._buffer[: self._at]
            self._at = 0
            yield from _entries(batch)
        if len(self._buffer) > MAX_LINE_BYTES:
            raise WireError(f"a batch is longer than {MAX_LINE_BYTES} bytes")

    def _has_batch(self) -> bool:
        buffer = self._buffer
        if not self._depth:
            del buffer[: length.end() if (length := _LENGTH.match(buffer)) else 0]
            if buffer[:1] not in b"[":
                raise WireError("expected a batch")
        while self._at < len(buffer):
            found = (_INSIDE_STRING if self._in_string else _OUTSIDE_STRING).search(
                buffer, self._at
            )
            sign, self._at = (bytes(found[0]), found.end()) if found else (b"", len(buffer))
            if sign == b"\\":
                self._at += 1
            elif sign == b'"':
                self._in_string = not self._in_string
            elif sign:
                self._depth += 1 if sign == b"[" else -1
                if not self._depth:
                    return True
        return False


def has_batches(document: str) -> bool:
    return _BATCH.search(document) is not None


def entries_among(document: str) -> Iterator[Record]:
    """The entries in a saved WebChannel response."""
    for batch in _values_among(document, _BATCH):
        yield from _entries(batch)


def records_among(document: str) -> Iterator[Record]:
    """The records in a saved file, which may have been indented or have headers around it."""
    return _values_among(document, _RECORD)


def _entries(batch: object) -> list[Record]:
    """The receipt for a request is a list too, but of numbers."""
    return [entry for entry in batch if isinstance(entry, list)] if isinstance(batch, list) else []


def _values_among(document: str, opening: re.Pattern[str]) -> Iterator[Record]:
    decoder, end = json.JSONDecoder(), 0
    while found := opening.search(document, end):
        start = document.index("[", found.start())
        try:
            record, end = decoder.raw_decode(document, start)
        except (ValueError, RecursionError):
            if opening.search(document, start + 1):
                raise WireError("a record is not JSON") from None
            return  # The file was cut off.
        yield record
