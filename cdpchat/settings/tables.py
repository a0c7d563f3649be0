"""From a TOML file to a typed record, with errors that name the file and the key."""

import difflib
import math
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs

from cdpchat._values import MAX_DEPTH, TOO_DEEP, find_flaw
from cdpchat.errors import InvalidRequest
from cdpchat_policy.decoding import decode_text

MAX_FILE_BYTES = 1024 * 1024

Record = TypeVar("Record")

_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#.*""")
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_DEPTH}}}")


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InvalidRequest(f"{path} is not a file. Remove it, or replace it with one.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_FILE_BYTES:
        raise InvalidRequest(f"{path} is over 1 MB, too large for a settings file.")
    text = decode_text(data)
    if text is None:
        raise InvalidRequest(f"{path} is not a text file. Save it as UTF-8.")
    return text


def parse_table(text: str, path: object) -> dict[str, Any]:
    # The parser's time and memory grow with the square of a dotted key's length.
    if _DEEP_KEY.search(_STRING_OR_COMMENT.sub("x", text)):
        raise InvalidRequest(f"{path} {TOO_DEEP}.")
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        escape = "hex value" in str(error) or "Unescaped" in str(error)
        hint = " Put text with backslashes, such as a Windows path, in single quotes." * escape
        raise InvalidRequest(f"{path} is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InvalidRequest(f"{path} {TOO_DEEP}.") from None
    except ValueError:
        raise InvalidRequest(f"{path} holds a number of thousands of digits.") from None
    check_values(table, path)
    return table


def check_values(content: object, path: object) -> None:
    if flaw := find_flaw(content):
        place, problem = flaw
        raise InvalidRequest(f"{path}: {place or 'its content'} {problem}.")


def check_version(table: dict[str, Any], newest: int, origin: object) -> None:
    """Refuse a later format by its version, before its new keys are called mistakes."""
    version = table.get("version", 1)
    if type(version) is not int or version < 1:
        raise InvalidRequest(f"{origin}: version must be a whole number, such as {newest}.")
    if version > newest:
        raise InvalidRequest(
            f"{origin} has format version {version}, and this cdpchat reads up to {newest}. "
            "Upgrade cdpchat."
        )


def structure(table: dict[str, Any], kind: type[Record], origin: object) -> Record:
    try:
        return _converter.structure(table, kind)
    except cattrs.BaseValidationError as error:
        raise InvalidRequest(f"{origin}: {'; '.join(_problems(error, ''))}.") from None


def unknown_key(key: str, known: Sequence[str]) -> str:
    near = difflib.get_close_matches(key, known, n=1)
    hint = f"did you mean {near[0]}?" if near else f"known: {', '.join(known)}"
    return f"is not a known key ({hint})"


def _problems(error: BaseException, path: str) -> Iterator[str]:
    if isinstance(error, cattrs.ClassValidationError):
        noted, others = error.group_exceptions()
        for inner, note in noted:
            yield from _problems(inner, f"{path}.{note.name}".lstrip("."))
        for inner in others:
            yield from _problems(inner, path)
    elif isinstance(error, cattrs.IterableValidationError):
        for inner, index_note in error.group_exceptions()[0]:
            yield from _problems(inner, f"{path}[{index_note.index!r}]")
    elif isinstance(error, cattrs.ForbiddenExtraKeysError):
        known = list(attrs.fields_dict(error.cl))
        for key in sorted(error.extra_fields):
            homes = " or ".join(f"[{name}]" for name in _tables_with(key, error.cl))
            problem = f"belongs under {homes}" if homes else unknown_key(key, known)
            yield f"{path}.{key} {problem}".lstrip(".")
    elif isinstance(error, KeyError):
        yield f"{path} is missing"
    else:
        yield f"{path} {error}".lstrip()


def _tables_with(key: str, kind: type) -> Iterator[str]:
    for field in attrs.fields(kind):
        if attrs.has(field.type) and key in attrs.fields_dict(field.type):
            yield field.name


def _text(value: object, _: type) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    return value


def _texts(value: object, _: type) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(i, str) and i.strip() for i in items):
        raise ValueError('must be a list of texts, none empty, as in ["first", "second"]')
    return tuple(items)


def _seconds(value: object, _: type) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError("must be a number, zero or more")
    return value


def _exactly(kind: type, advice: str) -> Callable[[object, type], object]:
    def hook(value: object, _: type) -> object:
        if type(value) is not kind or (isinstance(value, int) and value < 0):
            raise ValueError(advice)
        return value

    return hook


def _is_literal(kind: object) -> bool:
    origin: object = get_origin(kind)
    return origin is Literal


def _choice(value: object, kind: type) -> object:
    if value not in get_args(kind):
        raise ValueError(f"must be one of {', '.join(map(repr, get_args(kind)))}")
    return value


def _record_hook(kind: type, converter: cattrs.Converter) -> Any:
    from_dict: Any = converter.gen_structure_attrs_fromdict(kind)

    def hook(value: object, _: type) -> Any:
        if not isinstance(value, dict):
            raise ValueError("must be a [table]")
        return from_dict(value, kind)

    return hook


# The default hooks coerce: they would read 5 as "5", and "abc" as three selectors.
_converter = cattrs.Converter(forbid_extra_keys=True)
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(float, _seconds)
_converter.register_structure_hook(bool, _exactly(bool, "must be true or false"))
_converter.register_structure_hook(int, _exactly(int, "must be a whole number, zero or more"))
_converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _texts)
_converter.register_structure_hook_func(_is_literal, _choice)
_converter.register_structure_hook_factory(attrs.has, _record_hook)
