"""Positional arrays as protobuf, in which slot N is field N + 1."""

# The lists that are repeated fields and not messages, by their path from a payload.
_REPEATED = {
    (4,),
    (4, 2, 1),
    (4, 2, 1, 0, 3),
    (4, 2, 1, 2),
    (4, 12, 7, 0),
    (4, 12, 55, 1),
    (4, 12, 59, 0),
    (4, 30),
}


def from_array(array, path=()):
    slots = dict(enumerate(array))
    if array and isinstance(array[-1], dict):
        slots |= {int(key) - 1: value for key, value in slots.pop(len(array) - 1).items()}
    data = b""
    for index, value in slots.items():
        inner = (*path, index)
        for each in value if value and inner in _REPEATED else [value]:
            if each is not None and not (each == [] and inner in _REPEATED):
                data += field(index + 1, from_array(each, inner) if type(each) is list else each)
    return data


def field(number, value):
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def nested(path, value):
    for number in reversed(path):
        value = field(number, value)
    return value


def values(data, *path):
    """All the values at a path of field numbers."""
    found, stream = [], iter(data)
    while tag := _read_varint(stream):
        value = _read_varint(stream)
        if tag & 7 == 2:
            value = bytes(next(stream) for _ in range(value))
        if tag >> 3 == path[0]:
            found += values(value, *path[1:]) if path[1:] else [value]
    return found


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _read_varint(stream):
    byte = next(stream, 0)
    return byte if byte < 128 else byte - 128 + 128 * _read_varint(stream)
