"""Editing JSON with comments in place: all but the edited member stays as it was written."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from cdpchat.setup.files import newline_of

NAME = "JSON"

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
# Each takes all the text up to the next thing to blank out, which is its second group.
_COMMENT = re.compile(rf'((?:{_STRING}|[^"/]++|/(?![/*]))*+)(//[^\r\n]*|/\*.*?(?:\*/|\Z))?', re.S)
_LAST_COMMA = re.compile(rf'((?:{_STRING}|[{{\[]\s*+,|[^",]|,(?!\s*+[}}\]]))*+)(,)?', re.S)
_GAP = re.compile(r"[\s,:]*")
_NEXT_COMMA = re.compile(r"\s*,")
_LINE_END = re.compile(r"[ \t]*(?=[\r\n])")
# Python refuses an int of very many digits, and NaN would not equal itself.
_DECODER = json.JSONDecoder(
    parse_int=lambda digits: int(digits) if len(digits) < 100 else Decimal(digits),
    parse_constant=str,
)


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    """A file with nothing but comments in it counts as an empty object. Raises ValueError."""
    strict = _strict(text)
    return _DECODER.decode(strict) if strict.strip() else {}


def put(text: str, path: tuple[str, ...], value: Any) -> str:
    """Set a member, making its parents where they are missing or null."""
    strict, newline = _strict(text), newline_of(text)
    if not strict.strip():
        text += newline if text and text[-1] not in "\r\n" else ""
        return put(text + "{}" + newline, path, value)
    start = strict.index("{")
    first = next(_members(strict, start), None)
    step = _indent_before(text, first.start) if first else "  "
    for depth, key in enumerate(path, 1):
        members = list(_members(strict, start))
        # Of two members with one name, every client reads the last.
        found = next((member for member in reversed(members) if member.key == key), None)
        if found and depth < len(path) and strict[found.value_start] == "{":
            start = found.value_start
            continue
        for parent in reversed(path[depth:]):
            value = {parent: value}
        if found is None:
            return _append(text, strict, start, members, key, value, step)
        written = _render(value, _indent_before(text, found.start), step, newline)
        return text[: found.value_start] + written + text[found.end :]
    raise ValueError("the path is empty")


def remove(text: str, path: tuple[str, ...]) -> str:
    """Remove a member, and any earlier one of that name, which would take its place."""
    while (strict := _strict(text)).strip():
        found = next(_find(strict, strict.index("{"), path), None)
        if found is None:
            break
        text = _cut(text, found)
    return text


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces take the place of what is dropped, so that offsets and line numbers hold."""

    def blank(match: re.Match[str]) -> str:
        dropped = match[2] or ""
        unclosed = dropped.startswith("/*") and not dropped[2:].endswith("*/")
        return match[1] + (dropped if unclosed else re.sub(r"[^\r\n]", " ", dropped))

    return pattern.sub(blank, text)


def _strict(text: str) -> str:
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _skip_gap(strict: str, position: int) -> int:
    gap = _GAP.match(strict, position)
    return gap.end() if gap else position


def _members(strict: str, object_start: int) -> Iterator[_Member]:
    position = _skip_gap(strict, object_start + 1)
    while strict[position] != "}":
        key, key_end = _DECODER.raw_decode(strict, position)
        value_start = _skip_gap(strict, key_end)
        _, end = _DECODER.raw_decode(strict, value_start)
        yield _Member(key, position, value_start, end)
        position = _skip_gap(strict, end)


def _find(strict: str, object_start: int, path: tuple[str, ...]) -> Iterator[_Member]:
    for member in _members(strict, object_start):
        if member.key == path[0] and len(path) == 1:
            yield member
        elif member.key == path[0] and strict[member.value_start] == "{":
            yield from _find(strict, member.value_start, path[1:])


def _line_before(text: str, position: int) -> str:
    return text[max(text.rfind(end, 0, position) for end in "\r\n") + 1 : position]


def _indent_before(text: str, position: int) -> str | None:
    """None unless what is at `position` starts its line."""
    before = _line_before(text, position)
    return None if before.strip(" \t") else before


def _render(value: Any, indent: str | None, step: str | None, newline: str) -> str:
    if indent is None or step is None:
        return json.dumps(value)
    return json.dumps(value, indent=step).replace("\n", newline + indent)


def _append(
    text: str,
    strict: str,
    start: int,
    members: list[_Member],
    key: str,
    value: Any,
    step: str | None,
) -> str:
    newline = newline_of(text)
    last_end = members[-1].end if members else start + 1
    close = _skip_gap(strict, last_end)
    line = _line_before(text, start)
    outer = line[: len(line) - len(line.lstrip(" \t"))]
    if members:
        indent = _indent_before(text, members[-1].start)
    else:
        indent = None if step is None else outer + step
    member = f"{json.dumps(key)}: {_render(value, indent, step, newline)}"
    if indent is None:
        return text[:last_end] + (", " if members else "") + member + text[last_end:]
    # The new member goes below any comments, which stay with what they describe.
    tail = text[last_end:close]
    remarks = re.sub(r"[\r\n]\s*\Z", "", tail)
    space = tail[len(remarks) :] or ("" if members else newline + outer)
    if "," in _blank(_COMMENT, tail):
        member += ","
    elif members:
        remarks = "," + remarks
    return text[:last_end] + remarks + newline + indent + member + space + text[close:]


def _cut(text: str, member: _Member) -> str:
    bare = _blank(_COMMENT, text)
    before, after = text[: member.start], text[member.end :]
    previous = len(bare[: member.start].rstrip()) - 1
    if comma := _NEXT_COMMA.match(bare, member.end):
        after = text[member.end : comma.end() - 1] + text[comma.end() :]
    elif bare[previous] == ",":
        before = before[:previous] + before[previous + 1 :]
    before = before.rstrip(" \t")
    if line_end := _LINE_END.match(after):
        before, after = before.removesuffix("\n").removesuffix("\r"), after[line_end.end() :]
    if len(before.rstrip()) - 1 == previous and bare[previous] + after.lstrip()[0] == "{}":
        before, after = before.rstrip(), after.lstrip()
    return before + after
