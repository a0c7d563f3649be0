"""Reading positional arrays. A slot that is absent, or of the wrong type, reads as empty."""

from typing import Any

from cdpchat_drivers.loose_json import well_formed


def slot(value: object, *path: int) -> object:
    """An array may move its high slots into an object at its end, keyed by index + 1."""
    for index in path:
        if not (isinstance(value, list) and value):
            return None
        if index < len(value) and not isinstance(value[index], dict):
            value = value[index]
        else:
            value = value[-1].get(str(index + 1)) if isinstance(value[-1], dict) else None
    return value


def items(value: object, *path: int) -> list[Any]:
    found = slot(value, *path)
    return found if isinstance(found, list) else []


def raw_text(value: object, *path: int) -> str:
    """A text that is still growing, and so may end with half of a surrogate pair."""
    found = slot(value, *path)
    return found if isinstance(found, str) else ""


def text(value: object, *path: int) -> str:
    return well_formed(raw_text(value, *path))


def number(value: object, *path: int) -> int | None:
    found = slot(value, *path)
    return found if type(found) is int else None
