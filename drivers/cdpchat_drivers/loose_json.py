"""Reading JSON whose shape nobody promised: a value of the wrong type reads as empty."""

import json
from typing import Any

from cdpchat_drivers.wire import WireError

Object = dict[str, Any]


def parse(document: str | bytes | bytearray) -> object:
    try:
        return json.loads(document)
    except (ValueError, RecursionError):
        # The cause holds the document, which can hold a token.
        raise WireError("expected JSON") from None


def parse_or_none(document: str | bytes | None) -> object:
    try:
        return parse(document) if document else None
    except WireError:
        return None


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def array(value: object, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def raw_string(value: object, *keys: str) -> str:
    """A piece of a longer text, which may begin or end with half of a surrogate pair."""
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def string(value: object, *keys: str) -> str:
    found = at(value, *keys)
    return well_formed(found) if isinstance(found, str) else ""


def well_formed(text: str) -> str:
    """Join the surrogate pairs and replace the lone halves, which UTF-8 cannot carry."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
