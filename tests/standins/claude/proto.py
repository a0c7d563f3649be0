"""Protobuf messages as dicts by field number, and Connect's frames around them."""

import gzip
import io
import json
import struct


def encode(message):
    """A list repeats its field. As in proto3, a zero or an empty string is left out."""
    out = bytearray()
    for number, values in message.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int) and value:
                out += _varint(number * 8) + _varint(value)
            elif value or isinstance(value, dict):
                body = encode(value) if isinstance(value, dict) else value.encode()
                out += _varint(number * 8 + 2) + _varint(len(body)) + body
    return bytes(out)


def decode(data):
    """One level: the list of numbers or of bytes for each field."""
    stream, fields = io.BytesIO(data), {}
    while stream.tell() < len(data):
        number, delimited = divmod(_read_varint(stream), 8)
        value = _read_varint(stream)
        fields.setdefault(number, []).append(stream.read(value) if delimited else value)
    return fields


def string(fields, number):
    return fields.get(number, [b""])[0].decode()


def frame(event):
    """Updates are gzipped, each by itself."""
    payload = encode({1: event})
    return _envelope(1, gzip.compress(payload, 1)) if 1 in event else _envelope(0, payload)


def trailer():
    return _envelope(2, json.dumps({}).encode())


def _envelope(flags, payload):
    return struct.pack(">BI", flags, len(payload)) + payload


def _varint(value):
    rest, low = divmod(value, 128)
    return bytes([low + 128]) + _varint(rest) if rest else bytes([low])


def _read_varint(stream):
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte - 128 + 128 * _read_varint(stream)
