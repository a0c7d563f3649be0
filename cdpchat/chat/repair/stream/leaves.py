"""The values in a record, each with the JMESPath expressions that lead to it."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from cdpchat.chat.repair.stream.words import is_plain_name
from cdpchat_drivers.loose_json import parse_or_none

MAX_LEAVES = 400
MAX_DEPTH = 14

Manner = Literal["each", "place", "last"]
"""How to step into a list: through `each` item of a batch, by `place`, or as the `last` one."""


def leaves(value: object, manner: Manner) -> Iterator[tuple[str, object]]:
    return islice(_walk(value, "", manner, 0), MAX_LEAVES)


def _walk(value: object, path: str, manner: Manner, depth: int) -> Iterator[tuple[str, object]]:
    if depth > MAX_DEPTH:
        return
    if isinstance(value, str) and value.startswith(("{", "[")):
        inner = parse_or_none(value)
        if inner and isinstance(inner, dict | list) and len(value) > len("[1234]"):
            yield from _walk(inner, f"json({path or '@'})", manner, depth + 1)
            return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(item, f"{path}.{_step(key)}".lstrip("."), manner, depth + 1)
    elif isinstance(value, list):
        is_batch = manner == "each" and {type(item) for item in value} in ({dict}, {list})
        # From the end, where a history has its news.
        for place in reversed(range(len(value))):
            is_last = manner == "last" and place == len(value) - 1
            step = "*" if is_batch else -1 if is_last else place
            yield from _walk(value[place], f"{path}[{step}]", manner, depth + 1)
    else:
        yield path or "@", value


def _step(key: str) -> str:
    """A key may be an id, which is neither stable nor ours to keep."""
    if not is_plain_name(key):
        return "*"
    return key if key.isidentifier() else json.dumps(key)
