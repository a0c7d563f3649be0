"""A stdio MCP server that replies with the bytes of a file, whatever they are."""

import json
import sys
from pathlib import Path

DEEP = json.loads('{"type": "object", "a": ' + "[" * 194 + "]" * 194 + "}")
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("reply", "read")]


def write(*pieces):
    sys.stdout.buffer.write(b"".join(pieces) + b"\n")
    sys.stdout.buffer.flush()


for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message:
        continue
    params, envelope = message.get("params", {}), b'"jsonrpc":"2.0","id":%d' % message["id"]
    arguments = params.get("arguments", {})
    if message["method"] != "tools/call":
        tools = [*TOOLS, {"name": "deep", "inputSchema": DEEP}]
        result = json.dumps({"capabilities": {"tools": {}}, "tools": tools}).encode()
    elif params["name"] == "read":  # As file servers do: as UTF-8, whatever it is.
        text = Path(arguments["path"]).read_bytes().decode(errors="replace")
        result = json.dumps({"content": [{"type": "text", "text": text}]}).encode()
    else:
        result = Path(arguments["path"]).read_bytes()
    write(b'{"level":"info","id":%d}' % message["id"])  # A log line, which answers nothing.
    if arguments.get("id_last"):
        write(b'{"result":', result, b",", envelope, b"}")
    else:
        write(b"{", envelope, b',"result":', result, b"}")
