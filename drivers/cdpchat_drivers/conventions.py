"""Reading what several sites write alike: times, messages, offsets, code fences and gzip."""

import math
import re
import time
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import Enum

from cdpchat_drivers.loose_json import well_formed
from cdpchat_drivers.wire import WireError

GZIP_MAGIC = b"\x1f\x8b"

_LONGEST_QUOTE = 300
_LONGEST_WAIT_S = 10 * 365 * 86400
_LATEST_SECOND = 10**11  # In the year 5138. As milliseconds, it was in 1973.
_SOURCE_CODE = re.compile(r"\s(?:(?:on)?[A-Z]\w*|class|className|key|ref|lang)=|=\{\s*<")
_OPENING_FENCE = re.compile(r"(?:[ \t>]|(?:[-*+]|\d+[.)])[ \t])*+(`{3,}+(?!.*`)|~{3,})")


class Chunks(list[object]):
    """A string in the pieces that were appended to it, so that growing costs only what is new."""


class Unit(Enum):
    """What an offset into a text may count: a codec, and the bytes in each of its units."""

    CHARACTER = ("utf-32-le", 4)
    UTF_16 = ("utf-16-le", 2)
    BYTE = ("utf-8", 1)


def positions_of(offsets: Iterable[int], text: str, unit: Unit) -> dict[int, int]:
    """The index in `text` for each offset that, counted in `unit`, is the end of a character."""
    codec, width = unit.value
    encoded = text.encode(codec, "replace")
    positions = {}
    done = position = 0
    for offset in sorted(set(offsets)):
        if 0 < (end := offset * width) <= len(encoded):
            try:
                position += len(encoded[done:end].decode(codec))
            except UnicodeDecodeError:
                continue
            positions[offset], done = position, end
    return positions


def seconds_until(end: object) -> int | None:
    """The whole seconds to wait for the `end` of a limit, or None if that is past or unreadable.

    A string is an ISO 8601 date, in UTC unless it names a zone. A number is told by its size: it
    is the wait itself, or a Unix time in seconds or in milliseconds.
    """
    if isinstance(end, str):
        try:
            date = datetime.fromisoformat(end)
        except ValueError:
            return None
        wait = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    elif isinstance(end, bool) or not isinstance(end, int | float):
        return None
    elif end <= _LONGEST_WAIT_S:
        wait = end
    elif end < _LATEST_SECOND * 1000:
        wait = (end if end < _LATEST_SECOND else end / 1000) - time.time()
    else:
        return None
    return math.ceil(wait) if 0 < wait <= _LONGEST_WAIT_S else None


def quote(words: str) -> str:
    """A site's own words, as one short line for an error or a warning."""
    return " ".join(well_formed(words).split())[:_LONGEST_QUOTE]


def fence_after(line: str, fence: str) -> str:
    """The code fence that is open after a line of Markdown, given the one that was open before.

    A fence is its run of backticks or tildes. Outside a code block it is the empty string.
    """
    if not fence:
        opening = _OPENING_FENCE.match(line)
        return opening[1] if opening else ""
    run = line.lstrip(" \t>").rstrip()
    return "" if run.startswith(fence) and not run.strip(fence[0]) else fence


def is_source_code(tag: str) -> bool:
    """Whether a tag has attributes that programmers write, and a site's components lack."""
    return bool(_SOURCE_CODE.search(tag))


def gunzip(data: bytes, max_bytes: int, *, partial: bool = False) -> bytes:
    """Unpack `data`, or raise `WireError`. With `partial`, data that is cut short is no error."""
    inflater = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        plain = inflater.decompress(data, max_bytes + 1)
    except zlib.error:
        raise WireError("the gzip data is damaged") from None
    if len(plain) > max_bytes:
        raise WireError(f"the gzip data is longer than {max_bytes} bytes when unpacked")
    if data and not (inflater.eof or partial):
        raise WireError("the gzip data is cut short")
    return plain
