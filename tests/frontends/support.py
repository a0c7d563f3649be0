import os
import sys

import pytest
import trio

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or a pty")

COMMAND = [sys.executable, "-m", "cdpchat"]
RECORDING = "perplexity/search-complete-2026-08-04.sse"


def assert_is_the_recorded_answer(answer):
    assert (answer["state"], answer["model"], answer["capture"]) == ("complete", "pplx_pro", "wire")
    assert (len(answer["text"]), len(answer["sources"]), answer["warnings"]) == (922, 10, [])
    assert "britannica.com" in answer["sources"][0]["url"]


async def read_until(stream, wanted=None):
    """Read until `wanted` has come or, without it, to the end."""
    data = b""
    with trio.fail_after(60):
        while not (wanted and wanted in data) and (chunk := await stream.receive_some()):
            data += chunk
    assert not wanted or wanted in data, data
    return data


def open_client(**options):
    import mcp  # Slow to import, and most tests do without.

    settings = {key: value for key, value in os.environ.items() if key.startswith("CDPCHAT_")}
    server = mcp.StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=settings)
    return mcp.Client(server, **options)


async def call(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).structured_content
