import sys

import pytest
import trio

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or a pty")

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
