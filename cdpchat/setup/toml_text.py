"""Editing TOML in place: all but the edited key stays as it was written.

tomlkit cannot do this alone, since it moves tables that are written out of order.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cdpchat.setup.files import newline_of

NAME = "TOML"

Keys = tuple[str, ...]

_SHORT_STRING = r""""(?:[^"\\]|\\.)*+"|'[^']*+'"""
_STRING = rf"""\"{{3}}(?:[^\\]|\\.)*?"{{3,5}}|'{{3}}.*?'{{3,5}}|{_SHORT_STRING}"""
_TOKEN = re.compile(rf"""{_STRING}|#[^\r\n]*|[^\s"'#,\[\]{{}}]+|.""", re.S)
_KEY = rf"""(?:{_SHORT_STRING}|[^"'=\[\]])+"""
_OPENING = re.compile(rf"\[\[?(?P<table>{_KEY})\]\]?|(?P<key>{_KEY})=[ \t]*")
_GAP = re.compile(r"(?:[\s,]|#[^\r\n]*)*+")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_NEXT_COMMA = re.compile(r"(?:\s|#[^\r\n]*)*+,")


class _Item(NamedTuple):
    """A key with its value or, where `value_start` is None, a table's header."""

    path: Keys
    table: Keys
    start: int
    value_start: int | None
    end: int
    inline: bool


def parse(text: str) -> Any:
    """Raises ValueError."""
    try:
        # NaN would not equal itself.
        return tomllib.loads(text, parse_float=lambda s: float(s.replace("nan", "inf")))
    except tomllib.TOMLDecodeError:
        with suppress(TOMLKitError):  # It also reads TOML 1.1.
            return tomlkit.parse(text).unwrap()
        raise


def put(text: str, path: Keys, value: Any) -> str:
    """Set a key, in whichever way its table is already written."""
    items, parent = list(_items(text)), path[:-1]
    for item in reversed(items):  # So that the innermost inline table comes first.
        if item.value_start is not None and item.path == path:
            return text[: item.value_start] + _value(value) + text[item.end :]
        if item.value_start is not None and _within(path, item.path):
            inside = [other for other in items if other.inline and other.table == item.path]
            at = inside[-1].end if inside else item.value_start + 1
            pair = _pair(path[len(item.path) :], value)
            return text[:at] + (", " if inside else "") + pair + text[at:]
    for item in reversed(items):
        hosts = _within(item.path, parent) and _within(parent, item.table) and not item.inline
        if hosts and not (isinstance(value, dict) and len(parent) == 1):
            at = _end_of(_REST_OF_LINE, text, item.end)
            indent = text[text.rfind("\n", 0, item.start) + 1 : item.start]
            pair = _pair(path[len(item.table) :], value)
            return text[:at] + newline_of(text) + indent + pair + text[at:]
    if not isinstance(value, dict):
        path, value = parent, {path[-1]: value}
    newline = newline_of(text)
    tables = newline.join(_table(path, value))
    if text and not text.endswith("\n"):
        return text + newline * 2 + tables
    return text + (newline if text else "") + tables + newline


def remove(text: str, path: Keys) -> str:
    """Remove a key or a table, wherever its parts are. Comments on lines of their own stay."""
    while item := next((i for i in reversed(list(_items(text))) if _within(i.path, path)), None):
        text = _cut_inline(text, item) if item.inline else _cut_line(text, item)
    return text


def _within(path: Keys, outer: Keys) -> bool:
    return path[: len(outer)] == outer


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _items(text: str, position: int = 0, table: Keys = (), inline: bool = False) -> Iterator[_Item]:
    """Walk text that is known to parse, or one inline table of it."""
    while (start := _end_of(_GAP, text, position)) < len(text) and text[start] != "}":
        opening = _OPENING.match(text, start)
        if opening is None:
            raise ValueError("a key is written in an unknown way")
        if opening["table"]:
            table, position = _keys(opening["table"]), opening.end()
            yield _Item(table, table, start, None, position, inline)
            continue
        path, position = table + _keys(opening["key"]), _value_end(text, opening.end())
        yield _Item(path, table, start, opening.end(), position, inline)
        if text[opening.end()] == "{":
            yield from _items(text, opening.end() + 1, path, inline=True)


def _keys(written: str) -> Keys:
    keys, nested = [], parse(f"{written} = 0")
    while nested:
        [(key, nested)] = nested.items()
        keys.append(key)
    return tuple(keys)


def _value_end(text: str, start: int) -> int:
    depth, end = 0, start
    for token in _TOKEN.finditer(text, start):
        if depth == 0 and token[0] in ("\n", ",", "}"):
            break
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if not token[0].isspace() and not token[0].startswith("#"):
            end = token.end()
    return end


def _cut_line(text: str, item: _Item) -> str:
    before = text[: item.start].rstrip(" \t")
    after = text[_end_of(_REST_OF_LINE, text, item.end) :]
    if not before:
        return after.removeprefix("\r").removeprefix("\n")
    for _ in range(2 if item.value_start is None else 1):  # A header takes its blank line along.
        before = before.removesuffix("\n").removesuffix("\r")
    return before + after


def _cut_inline(text: str, item: _Item) -> str:
    before, after = text[: item.start].rstrip(" \t"), text[item.end :]
    if comma := _NEXT_COMMA.match(after):
        return before + after[: comma.end() - 1] + after[comma.end() :]
    return before.removesuffix(",") + after


def _table(path: Keys, values: dict[str, Any]) -> Iterator[str]:
    yield f"[{_dotted(path)}]"
    yield from (_pair((k,), v) for k, v in values.items() if not isinstance(v, dict))
    for key, value in values.items():
        if isinstance(value, dict):
            yield from ("", *_table((*path, key), value))


def _dotted(path: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key, re.A) else _value(key) for key in path)


def _pair(path: Keys, value: Any) -> str:
    return f"{_dotted(path)} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair((key,), inner) for key, inner in value.items()) + " }"
    written: str = tomlkit.item(value).as_string()
    return re.sub(r"[^\0-\x7f]", lambda letter: _escape(ord(letter[0])), written)


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
