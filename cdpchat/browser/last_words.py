"""What a response that we cannot decode says of its own end, in the forms of the usual APIs."""

import re
from typing import Literal

from cdpchat_drivers.loose_json import parse_or_none

LastWords = Literal["end", "failure", "maybe-end", "none"]
"""With `maybe-end`, the last record has a word that an end signal of some other form might."""

TAIL_BYTES = 16_384
_LINES = 16
_RECORDS = 3  # Some that follow a failure only close the stream.

# In an answer, quotes are escaped.
_AT_LIMIT = re.compile(
    rb'(?<!\\)"(?:finish|stop|done)_?reason" ?: ?"(?:length|max_\w*tokens|content.filter|error)"',
    re.IGNORECASE,
)
_ENDS = re.compile(r"done|end|finish(ed)?|complete|message_(stop|end)|response\.completed")
_FAILURES = re.compile(r"error|abort|response\.(failed|incomplete)")
_MAY_END = re.compile(
    rb"(?<![a-z])(?:done|end|fini|final|stop|complete|close)(?!\w*\" ?: ?(?:null|false))",
    re.IGNORECASE,
)


def tells_of_limit(data: bytes) -> bool:
    """Whether a piece of a stream says that a length limit, a filter or a fault ended it."""
    return _AT_LIMIT.search(data) is not None


def last_words(tail: bytes) -> LastWords:
    """`tail` is the end of what has come so far."""
    records = _records(tail)[-_RECORDS:]
    said = [words for name, data in records if (words := _meaning(name, data))]
    if "failure" in said:
        return "failure"
    if records and _meaning(*records[-1]):
        return "end"
    return "maybe-end" if records and _MAY_END.search(b" ".join(records[-1])) else "none"


def _records(tail: bytes) -> list[tuple[bytes, bytes]]:
    """The event's name and the data of each line of server-sent events, or of JSON."""
    records, name = [], b""
    for line in map(bytes.rstrip, tail.rsplit(b"\n", _LINES)[-_LINES:]):
        if line.startswith(b"event:"):
            name = line[6:].strip()
        elif line.startswith((b"data:", b"{")) or (name and not line):
            records.append((name, line.removeprefix(b"data:").strip()))
            name = b""
        elif line and not line.startswith((b":", b"id:", b"retry:")):
            records.append((b"", line))
    return records


def _meaning(name: bytes, data: bytes) -> LastWords | None:
    parsed = parse_or_none(data) if data.startswith(b"{") else None
    fields = parsed if isinstance(parsed, dict) else {}
    kinds = [name.decode(errors="replace"), *(str(fields.get(key)) for key in ("type", "event"))]
    # An error that names a tool, or any other kind of record, is not the answer's own.
    is_bare = not name and not fields.keys() & {"type", "event", "tool", "name"}
    if any(_FAILURES.fullmatch(kind) for kind in kinds) or (is_bare and fields.get("error")):
        return "failure"
    is_flagged = is_bare and (fields.get("done") is True or fields.get("final") is True)
    if data == b"[DONE]" or is_flagged or any(_ENDS.fullmatch(kind) for kind in kinds):
        return "end"
    return None
