"""Reading protobuf without its schema: a field that is absent, or of another type, is empty."""

import re
from typing import Self

from cdpchat_drivers.wire import WireError

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}

Value = int | bytes


class Message:
    """A protobuf message, of which only the top level is parsed until more is asked for.

    Each reader takes the path of field numbers that leads to a value.
    """

    def __init__(self, data: bytes = b"") -> None:
        self._fields: dict[int, list[Value]] = {}
        at = 0
        while at < len(data):
            tag, at = _varint(data, at)
            number, kind = tag >> 3, tag & 7
            value: Value
            if number and kind == _VARINT:
                value, at = _varint(data, at)
            elif number and kind == _DELIMITED:
                size, at = _varint(data, at)
                value, at = data[at : at + size], at + size
            elif number and kind in _FIXED_SIZES:
                size = _FIXED_SIZES[kind]
                value, at = int.from_bytes(data[at : at + size], "little"), at + size
            else:
                raise WireError("expected protobuf")
            if at > len(data):
                raise WireError("a protobuf field is longer than its message")
            self._fields.setdefault(number, []).append(value)

    @classmethod
    def or_empty(cls, data: bytes) -> Self:
        try:
            return cls(data)
        except WireError:
            return cls()

    def __bool__(self) -> bool:
        return bool(self._fields)

    def __contains__(self, number: int) -> bool:
        return number in self._fields

    def number(self, *path: int) -> int:
        value = self._last(path)
        return value if isinstance(value, int) else 0

    def text(self, *path: int) -> str:
        value = self._last(path)
        return value.decode(errors="replace") if isinstance(value, bytes) else ""

    def child(self, *path: int) -> "Message":
        value = self._last(path)
        return Message.or_empty(value if isinstance(value, bytes) else b"")

    def texts(self, number: int) -> list[str]:
        return [value.decode(errors="replace") for value in self._delimited(number)]

    def children(self, number: int) -> list["Message"]:
        return [Message.or_empty(value) for value in self._delimited(number)]

    def _delimited(self, number: int) -> list[bytes]:
        return [value for value in self._fields.get(number, ()) if isinstance(value, bytes)]

    def _last(self, path: tuple[int, ...]) -> Value | None:
        holder = self.child(*path[:-1]) if len(path) > 1 else self
        values = holder._fields.get(path[-1])
        return values[-1] if values else None


def to_tree(data: bytes, depth: int = 0) -> list[list[object]]:
    """The reverse of `from_tree`. With no schema, what reads as text is taken for text."""

    def branch(value: Value) -> object:
        if isinstance(value, int):
            return value
        text = value.decode(errors="replace")
        plain = "\ufffd" not in text and re.sub(r"[\n\t]", "", text).isprintable()
        # A message whose first field is a string starts with the byte of a line end.
        if (plain and not text.startswith("\n")) or depth > 30 or not Message.or_empty(value):
            return text
        return to_tree(value, depth + 1)

    fields = Message(data)._fields
    return [[number, branch(value)] for number, values in fields.items() for value in values]


def from_tree(tree: object) -> bytes:
    """Encode a list of `[field number, value]`, as recordings in JSON write a message."""
    if not isinstance(tree, list):
        raise WireError("expected a list of fields")
    data = bytearray()
    for field in tree:
        match field:
            case [int(number), int(value)]:
                data += _as_varint(number << 3 | _VARINT) + _as_varint(value)
            case [int(number), value]:
                body = (
                    value.encode(errors="replace") if isinstance(value, str) else from_tree(value)
                )
                data += _as_varint(number << 3 | _DELIMITED) + _as_varint(len(body)) + body
            case _:
                raise WireError("expected a field's number and value")
    return bytes(data)


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, start + place + 1
    raise WireError("a protobuf number does not end")


def _as_varint(value: int) -> bytes:
    value &= 2**64 - 1
    data = bytearray()
    while value >= 0x80:
        data.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*data, value])
