"""A saved body, taken out of whatever the tool that recorded it put around it."""

import base64
import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from cdpchat_drivers.conventions import GZIP_MAGIC, gunzip
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import parse_or_none
from cdpchat_drivers.wire import BodyReader, WireError

MAX_RECORDING_BYTES = 256 * 2**20

_DEEPEST = 12
_BASE64 = re.compile(r"[A-Za-z0-9+/\r\n]{40,}+={0,2}\s*")
_BODY = re.compile(rb'^data:|^\[\[(?:"wrb\.fr"|\d+,)|\A\s*[{[]|\A[\x00\x01]\x00', re.MULTILINE)
# Text that was pasted can lose its blank lines. No site spreads one event over several data lines.
_GLUED = re.compile(rb"^(data:.*[}\]][ \t]*\r?\n)(?=event:|data: ?[{[])", re.MULTILINE)


class Recording:
    """A `BodyReader` for a saved file, which may be a body or may have bodies inside it.

    Of several bodies, the last that can be read counts.
    """

    def __init__(self, read: Callable[[bytes], list[WireEvent]]) -> None:
        self._read_body = read
        self._data = bytearray()

    def feed(self, data: bytes) -> list[WireEvent]:
        if len(self._data) + len(data) > MAX_RECORDING_BYTES:
            raise WireError(f"a recording is longer than {MAX_RECORDING_BYTES} bytes")
        self._data += data
        return []

    def close(self) -> list[WireEvent]:
        data = bytes(self._data)
        if data.startswith(GZIP_MAGIC):
            data = gunzip(data, MAX_RECORDING_BYTES, partial=True)
        try:
            return self._read(data)
        except WireError:
            text = data.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
            for body in _bodies(parse_or_none(text) or text, 0):
                with suppress(WireError):
                    if events := self._read(body):
                        return events
            raise

    def _read(self, body: bytes) -> list[WireEvent]:
        if body[:1] >= b"\t":  # Connect frames, which are no text, begin with a lower byte.
            body = _GLUED.sub(rb"\1\n", body)
        return self._read_body(body)


def read_whole(reader: BodyReader, body: bytes) -> list[WireEvent]:
    return reader.feed(body) + reader.close()


def _bodies(value: object, depth: int) -> Iterator[bytes]:
    """Last first. A list of strings is taken for the reads of one body."""
    if isinstance(value, list) and all(isinstance(read, str) for read in value):
        value = "".join(value)
    if isinstance(value, str):
        body = value.encode(errors="replace")
        if _BASE64.fullmatch(value):
            with suppress(ValueError):
                body = base64.b64decode(value)
        if _BODY.search(body):
            yield body
    elif isinstance(value, list | dict) and depth < _DEEPEST:
        for member in reversed(value.values() if isinstance(value, dict) else value):
            yield from _bodies(member, depth + 1)
