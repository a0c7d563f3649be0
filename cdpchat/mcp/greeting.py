"""Answering a client's opening requests before the SDK is imported.

That import takes over a second, and Codex goes on without a server that is slow to list its tools.
Only the usual opening is answered here. A test holds each reply equal to the SDK's.
"""

import json
import os
import sys
from typing import Any

from attrs import define

from cdpchat.mcp.schemas import INSTRUCTIONS, list_tools, server_info

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"

_MAX_LINE_BYTES = 2**16
_META = "io.modelcontextprotocol/"
_ABOUT = {"capabilities": {"tools": {"listChanged": False}}, "instructions": INSTRUCTIONS}


@define
class Greeting:
    """How far the opening has come."""

    # Input for the SDK: the handshake again, so that it knows the client, and all that is unread.
    handshake: bytes = b""
    unread: bytes = b""
    handshake_id: int | str | None = None
    listed: bool = False
    _client: str = ""

    def take(self, line: bytes) -> bytes | None:
        """What to write for this line, or None if it is the SDK's to deal with."""
        try:
            message = json.loads(line)
            method, params = message["method"], message.get("params") or {}
            if message["jsonrpc"] != "2.0":
                return None
            if method == "notifications/initialized" and self.handshake and "id" not in message:
                self.handshake += line + b"\n"
                return b""
            if type(message["id"]) not in (int, str):
                return None
            result = self._result(method, params)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return None
        if result is None:
            return None
        if method == "initialize":
            self.handshake, self.handshake_id = line + b"\n", message["id"]
        self.listed = method == "tools/list"
        reply = {"jsonrpc": "2.0", "id": message["id"], "result": result}
        return json.dumps(reply, separators=(",", ":")).encode() + b"\n"

    def _result(self, method: str, params: dict[str, Any]) -> dict[str, Any] | None:
        meta = params.get("_meta") or {}
        if method == "initialize":
            version = params["protocolVersion"]
            if self.handshake or version not in HANDSHAKE_VERSIONS:
                return None
            self._client = _name(params["clientInfo"], params["capabilities"])
            return _ABOUT | {"protocolVersion": version, "serverInfo": server_info()}
        if f"{_META}protocolVersion" not in meta:
            listing = method == "tools/list" and self.handshake
            return {"tools": list_tools(self._client)} if listing else None
        if self.handshake or meta[f"{_META}protocolVersion"] != STATELESS_VERSION:
            return None
        client = _name(meta[f"{_META}clientInfo"], meta[f"{_META}clientCapabilities"])
        stamp = {"cacheScope": "private", "resultType": "complete", "ttlMs": 0}
        stamp["_meta"] = {f"{_META}serverInfo": server_info()}
        if method == "server/discover":
            return _ABOUT | stamp | {"supportedVersions": [STATELESS_VERSION]}
        return stamp | {"tools": list_tools(client)} if method == "tools/list" else None


def greet() -> Greeting | None:
    """Answer on standard output until the tools are listed. None if the client has left."""
    greeting = Greeting()
    while not greeting.listed:
        line, ended, others = greeting.unread.partition(b"\n")
        if ended:
            if (reply := greeting.take(line)) is None:
                break
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
            greeting.unread = others
        elif len(line) > _MAX_LINE_BYTES:
            break
        elif data := _read():
            greeting.unread += data
        else:
            return None
    return greeting


def _read() -> bytes:
    try:
        return os.read(0, _MAX_LINE_BYTES)
    except OSError:
        return b""


def _name(info: dict[str, Any], capabilities: object) -> str:
    name, version = info["name"], info["version"]
    if not (isinstance(name, str) and isinstance(version, str) and isinstance(capabilities, dict)):
        raise TypeError
    return name
