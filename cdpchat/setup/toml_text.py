"""Editing TOML in place: all but the edited key stays as it was written.

tomlkit gets one section at a time, which is a header and the lines up to the next header. Given
the whole file, it would regroup an `[[array]]` whose tables have others between them.
"""

import io
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cdpchat.setup.files import newline_of

NAME = "TOML"

Keys = tuple[str, ...]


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
    """Set a key, in the first place where TOML allows it. Raises ValueError if there is none."""
    for edited in _placements(_ended(text), path, value):
        if _is_valid(edited):
            return _ending_like(text, edited)
    raise ValueError("there is no place for the key")


def remove(text: str, path: Keys) -> str:
    """Remove a key or a table, wherever its parts are. Comments on lines of their own stay."""
    kept: list[str] = []
    for section in _sections(_ended(text)):
        lines = _lines(section)
        if _holds(section, path):
            left = _lines(_with(section, path, None))
            if all(map(_is_remark, left)):  # The table is gone, and tomlkit took its comments too.
                left = list(filter(_is_remark, lines))
                if kept and kept[-1].isspace():
                    kept.pop()
            lines = left
        kept += lines
    return _ending_like(text, "".join(kept))


def _placements(text: str, path: Keys, value: Any) -> Iterator[str]:
    """The text with the key set: as a new table at the end, then in each section of its parent."""
    if isinstance(value, dict):
        table = value
        for key in reversed(path):
            table = {key: table}
        added = ("\n" if text else "") + _ascii(tomlkit.dumps(table))
        yield text + added.replace("\n", newline_of(text))
    sections = list(_sections(text))
    if len(path) == 1 and all(map(_is_remark, opening := _lines("".join(sections[:1])))):
        # The file's first key goes below its opening comment, and above that of the first table.
        while sections[1:] and opening and not opening[-1].isspace():
            opening.pop()
        above, newline = "".join(opening), newline_of(text)
        line = _with("", path, value).replace("\r\n", newline)
        yield above + line + newline * (above != text) + text.removeprefix(above)
    for index, section in enumerate(sections):
        if _holds(section, path[:-1]):
            yield "".join([*sections[:index], _with(section, path, value), *sections[index + 1 :]])


def _with(section: str, path: Keys, value: Any) -> str:
    """The section with a key set, or removed if `value` is None."""
    lines, below = _lines(section), ""
    while lines and _is_remark(lines[-1]):  # They introduce the next table, so they stay last.
        below = lines.pop() + below
    # tomlkit ends the lines that it adds with LF.
    newline = "\r\n" if section.count("\r\n") == section.count("\n") else "\n"
    try:
        document = tomlkit.parse("".join(lines).replace(newline, "\n"))
        table: Any = document
        for key in path[:-1]:
            table = table[key]
        if value is None:
            del table[path[-1]]
        else:
            table[path[-1]] = _inline(value)
    except TOMLKitError as error:
        raise ValueError(str(error)) from error
    return document.as_string().replace("\n", newline) + below


def _sections(text: str) -> Iterator[str]:
    lines: list[str] = []
    for line in _lines(text):
        # In a string or an array, a line can look like a header. What is above it is then unclosed.
        like_header = line.lstrip().startswith("[") and _is_valid(line)
        if like_header and lines and _is_valid("".join(lines)):
            yield "".join(lines)
            lines = []
        lines.append(line)
    if lines:
        yield "".join(lines)


def _holds(section: str, path: Keys) -> bool:
    value = parse(section)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value is not None


def _is_remark(line: str) -> bool:
    """Whether the line is blank or a comment."""
    return line.lstrip()[:1] in ("", "#")


def _is_valid(text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


def _inline(value: Any) -> Any:
    """`value` as it is written after `=`. tomlkit writes a dict inline only in an array."""
    array = tomlkit.array()
    array.append(value)
    return tomlkit.value(_ascii(array.as_string()[1:-1]))


def _ascii(toml: str) -> str:
    """Escape the other letters in strings, since the file may be in any code page."""
    return "".join(c if c.isascii() else _escape(ord(c)) for c in toml)


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def _lines(text: str) -> list[str]:
    return io.StringIO(text).readlines()  # `splitlines` also breaks at what TOML takes for text.


def _ended(text: str) -> str:
    return text + newline_of(text) if text and not text.endswith("\n") else text


def _ending_like(original: str, edited: str) -> str:
    """A file that had no final newline gets none."""
    if _ended(original) == original:
        return edited
    return edited.removesuffix("\n").removesuffix("\r")
