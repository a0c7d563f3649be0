"""The messages of the WebChannel, in either of its encodings, as positional arrays.

Protobuf field N is slot N - 1. Only the slots that are named here are read, so that the rest,
which includes the user's location, goes no further.
"""

import base64
from collections.abc import Callable
from typing import TypeAlias

from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.gemini import slots
from cdpchat_drivers.wire import WireError

Shape: TypeAlias = "dict[int, Shape] | list[Shape] | type[str] | type[int]"
"""A message by its slots, a repeated field, or a value."""

_CITATION: Shape = {0: {0: str, 3: [{1: int}]}, 2: [{0: str, 1: str, 6: str}]}
_FILES: Shape = {0: [{0: str, 2: {2: str}}]}
_CANDIDATE: Shape = {
    0: str,
    1: {0: str},
    2: {1: [_CITATION]},
    8: {0: int},
    12: {7: {0: [{0: {3: {3: str}}}]}, 55: {0: str, 1: [{1: str, 2: str}]}, 58: _FILES, 59: _FILES},
    22: [str],
    30: [{2: str, 4: str}],
    37: {0: {0: str}},
}
_TURN: Shape = {
    1: {0: str, 1: str},
    4: [_CANDIDATE],
    6: {1: {0: str}, 5: {0: str}},
    39: str,
    42: str,
}

RECEIVED: Shape = {1: {6: {0: {0: int, 3: {3: _TURN}}}}, 3: {}}
SENT: Shape = {0: {7: {4: {0: {0: {3: [{}]}, 45: int}}}}, 1: {8: {0: str, 2: [{}]}}}


def read_message(message: object, shape: Shape) -> object:
    """`message` is base64 protobuf, or already an array."""
    if not isinstance(message, str):
        return _from_array(message, shape)
    digits = message.replace("-", "+").replace("_", "/")  # It may be in either alphabet.
    try:
        data = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        raise WireError("expected base64") from None
    return _from_protobuf(Message(data), shape)


def _from_array(value: object, shape: Shape) -> object:
    if isinstance(shape, type):
        if isinstance(value, bool):
            return int(value)
        return value if isinstance(value, shape) else None
    if not isinstance(value, list):
        return None
    if isinstance(shape, list):
        return [_from_array(member, shape[0]) for member in value]
    return _array(shape, lambda index, inner: _from_array(slots.slot(value, index), inner))


def _from_protobuf(message: Message, shape: Shape) -> object:
    def read(index: int, inner: Shape) -> object:
        field = index + 1
        if field not in message:
            return None
        if isinstance(inner, dict):
            return _from_protobuf(message.child(field), inner)
        if inner == [str]:  # In an array, that looks the same as a message with one text.
            return message.child(field).texts(1) or message.texts(field)
        if isinstance(inner, list):
            return [_from_protobuf(child, inner[0]) for child in message.children(field)]
        return message.text(field) if inner is str else message.number(field)

    return _array(shape, read) if isinstance(shape, dict) else None


def _array(shape: dict[int, Shape], read: Callable[[int, Shape], object]) -> list[object]:
    found = {i: value for i, inner in shape.items() if (value := read(i, inner)) is not None}
    return [found.get(index) for index in range(max(found, default=-1) + 1)]
