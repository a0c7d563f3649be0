"""Whom to tell of a JSON-RPC message that cannot be read, so that nobody waits for ever."""

import json
import re
from contextlib import suppress
from typing import Any

from attrs import frozen
from mcp_types import ErrorData, JSONRPCError

from cdpchat._lines import END_BYTES

# The SDK's parser sets the depth.
UNREADABLE = (
    "is not valid JSON-RPC, is nested more than 200 levels deep, or holds a number of thousands of "
    "digits"
)

_SIMPLE_MEMBER = rb'\s*"\w+"\s*:\s*(?:"[^"\\]*"|-?\d+|null)\s*'
_OPENING = re.compile(rb"\s*\{((?:%s,)*)" % _SIMPLE_MEMBER)
_CLOSING = re.compile(rb"((?:,%s)+)\}\s*\Z" % _SIMPLE_MEMBER)


@frozen
class Envelope:
    """What can be told of a request or a reply without reading its content."""

    id: int | str
    is_request: bool

    def refusal(self, code: int, message: str) -> JSONRPCError:
        return JSONRPCError(jsonrpc="2.0", id=self.id, error=ErrorData(code=code, message=message))


def read_envelope(head: bytes, tail: bytes) -> Envelope | None:
    """From a message's two ends, since the id stands before its content or after it.

    None for a notification, and for what is no JSON-RPC at all.
    """
    members: dict[str, Any] = {}
    for found in (_CLOSING.search(tail[-END_BYTES:]), _OPENING.match(head[:END_BYTES])):
        with suppress(ValueError):
            members.update(json.loads(b"{%s}" % found[1].strip(b",")) if found else {})
    if "jsonrpc" not in members or members.get("id") is None:
        return None
    return Envelope(members["id"], is_request="method" in members)
