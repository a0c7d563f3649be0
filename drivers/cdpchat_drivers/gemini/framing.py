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


def records_among(document: str) -> Iterator[Record]:
    """The records in a saved file, which may have been indented or have headers around it."""
    decoder, end = json.JSONDecoder(), 0
    while found := _RECORD.search(document, end):
        try:
            record, end = decoder.raw_decode(document, found.start())
        except (ValueError, RecursionError):
            if _RECORD.search(document, found.end()):
                raise WireError("a record is not JSON") from None
            return  # The file was cut off.
        yield record
