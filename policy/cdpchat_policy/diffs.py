"""The files that the headers of a pasted diff name."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from cdpchat_policy.rulebook import Span, as_bytes, compile_latin1

_SIGNS = ("diff --", "+++ ", "*** ", "Index: ", "rename from ", "copy from ")
_MARGIN = r"[ \t>|]*"  # Indented, quoted as in mail, or beside a graph of commits.
_NEXT_LINE = rf"\r*\n{_MARGIN}"
_PATH = r"([^\r\n]+)"
# A line that prose could hold too counts only with the line that follows it in a diff.
_HEADERS = (
    rf"diff --git {_PATH}",
    rf"diff --(?:cc|combined) {_PATH}",
    rf"--- {_PATH}{_NEXT_LINE}\+\+\+ {_PATH}",
    rf"\+\+\+ {_PATH}{_NEXT_LINE}@@",
    rf"\*\*\* {_PATH}{_NEXT_LINE}--- {_PATH}{_NEXT_LINE}\*{{8}}",
    rf"Index: {_PATH}{_NEXT_LINE}={{8}}",
    rf"(?:rename|copy) from {_PATH}{_NEXT_LINE}(?:rename|copy) to {_PATH}",
    rf"\*\*\* (?:Add|Update|Delete) File: {_PATH}",  # The patches that coding agents write.
)
_MAX_LINE = 10_000  # Two of the longest paths that a system allows, and some.
_LINES = re.compile(
    r"(?:(?:[-+ \t@\\<>!*=|]|index|new|old|deleted|(?:dis)?similar|rename|copy).*\n?)*"
)

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
# A pasted tab often turns into spaces.
_STAMP = re.compile(
    r"\t| (?:\d{4}[-/]\d\d[-/]\d\d \d|[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]?\d \d"
    r"|\((?:revision|working copy|nonexistent|date) ?\d*\))"
)
_PREFIX = re.compile(r"[abciow12]/")
_SECOND_PATH = re.compile(r' (?:"|[bciow2]/)')


class Named(NamedTuple):
    """A path without git's quoting and prefix, and where it stands in the text."""

    path: str
    start: int
    end: int


def headers(text: str) -> Iterator[list[Named]]:
    """The one or two files that each header names, in order."""
    if not any(sign in text for sign in _SIGNS):
        return
    for match in _header().finditer(as_bytes(text)):
        groups = (match.span(n) for n in range(1, match.re.groups + 1))
        spans = [(start, min(end, start + _MAX_LINE)) for start, end in groups if start >= 0]
        if match.start(1) >= 0:
            spans = _split(text, *spans[0])
        yield _without_prefixes([_named(text, *span) for span in spans])


def lines_under(text: str, positions: Iterable[int]) -> Iterator[Span]:
    """For each position in a header, in order, the lines of the change that follow its line."""
    end = 0
    for position in positions:
        start = text.find("\n", position) + 1 or len(text)
        # Changes with nothing between them run together, and are read once.
        lines = _LINES.match(text, max(start, end))
        assert lines is not None
        end = lines.end()
        yield start, end


def _split(text: str, start: int, end: int) -> list[Span]:
    """The two paths of `diff --git`, which does not quote a path for its spaces."""
    line = text[start:end].rstrip()
    gap = len(line) // 2
    if quoted := _QUOTED.match(line):
        gap = quoted.end()
    elif line[2:gap] != line[gap + 3 :]:
        second = _SECOND_PATH.search(line)
        gap = second.start() if second else line.rfind(" ")
    if not 0 < gap < len(line):
        return [(start, end)]
    return [(start, start + gap), (start + gap + 1, end)]


def _named(text: str, start: int, end: int) -> Named:
    if quoted := _QUOTED.match(text, start, end):
        raw = _ESCAPE.sub(_unescape, quoted[1].encode(errors="replace"))
        return Named(raw.decode(errors="replace"), *quoted.span(1))
    stamp = _STAMP.search(text, start, end)
    written = text[start : stamp.start() if stamp else end].rstrip()
    path = written.lstrip()
    return Named(path, start + len(written) - len(path), start + len(written))


def _unescape(match: re.Match[bytes]) -> bytes:
    if match[1]:
        return bytes([int(match[1], 8)])
    return {b"t": b"\t", b"n": b"\n", b"r": b"\r"}.get(match[2], match[2])


def _without_prefixes(files: list[Named]) -> list[Named]:
    if len(files) == 2 and files[0].path[:2] == files[1].path[:2]:
        return files  # Git's two prefixes differ, so this is a real folder.
    return [
        Named(file.path[2:], file.start + 2, file.end) if _PREFIX.match(file.path) else file
        for file in files
    ]


@cache
def _header() -> Any:
    return compile_latin1(rf"(?m)^{_MARGIN}(?:{'|'.join(_HEADERS)})")
