"""The limits on JSON and TOML that come from outside. Their parsers let more through."""

import re
import sys
from collections.abc import Iterator
from typing import Any

MAX_DEPTH = 100
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
TOO_LARGE = "must be a number that is finite, with at most 308 digits"
SURROGATE = re.compile("[\ud800-\udfff]")

_NAMED_LEVELS = 8


def find_flaw(value: object) -> tuple[str, str] | None:
    """The place of the first thing that other code would stumble over, and what is wrong with it.

    The place is made of the sender's keys, and is empty for the value as a whole.
    """
    path: list[str | int] = []
    if (problem := _problem(value, path)) is None:
        return None
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path[:_NAMED_LEVELS])
    return "".join(steps).removeprefix("."), problem


def _problem(value: object, path: list[str | int]) -> str | None:
    """It leaves `path` at the problem."""
    if isinstance(value, str):
        half = None if value.isascii() else SURROGATE.search(value)
        return half and f"holds U+{ord(half[0]):04X}, which is half of a character and not text"
    if isinstance(value, int | float):
        return None if abs(value) <= sys.float_info.max else TOO_LARGE
    if not isinstance(value, dict | list):
        return None
    if len(path) >= MAX_DEPTH:
        return TOO_DEEP
    items: Iterator[Any] = iter(value.items()) if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        if isinstance(key, str) and (problem := _problem(key, path)):
            return problem
        path.append(key)
        if problem := _problem(item, path):
            return problem
        path.pop()
    return None
