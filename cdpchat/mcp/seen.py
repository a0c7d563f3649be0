"""The `since` of a poll: how much of a running turn its caller has seen.

A site may rewrite what it has said, so each length comes with a digest of what it covers.
"""

import re
from collections.abc import Sequence

from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat.mcp.fitting import as_json
from cdpchat.store.records import digest

FIELDS = ("text", "reasoning", "sources")

_MARK = re.compile(r"0|([1-9][0-9]{0,8})-([0-9a-f]{8})")


@frozen
class Mark:
    """The beginning of one field."""

    length: int = 0
    digest: str = ""

    @classmethod
    def of(cls, beginning: Sequence[object]) -> "Mark":
        if not beginning:
            return cls()
        return cls(len(beginning), digest(as_json(beginning))[:8])

    def begins(self, field: Sequence[object]) -> bool:
        return self == Mark.of(field[: self.length])


def read_since(since: str) -> dict[str, Mark]:
    found = [_MARK.fullmatch(part) for part in (since or "0.0.0").split(".")]
    marks = [Mark(int(each[1] or 0), each[2] or "") for each in found if each]
    if not len(found) == len(marks) == len(FIELDS):
        raise InvalidRequest("since must be copied from a `running` result. Or leave it out.")
    return dict(zip(FIELDS, marks, strict=True))


def write_since(marks: dict[str, Mark]) -> str:
    """Empty if nothing has been seen."""
    if not any(mark.length for mark in marks.values()):
        return ""
    each = (marks[field] for field in FIELDS)
    return ".".join(f"{mark.length}-{mark.digest}" if mark.length else "0" for mark in each)
