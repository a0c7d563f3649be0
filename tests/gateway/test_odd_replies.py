"""Whatever a server replies, its caller gets an answer, and the server goes on."""

import os
import sys
from pathlib import Path

from .test_end_to_end import KEY, names, refusal, said

RAW = {"raw": {"command": sys.executable, "args": [str(Path(__file__).with_name("raw_server.py"))]}}

DEEP = 90 if os.name == "nt" else 195  # Near the most that the SDK takes.


def saying(text):
    return b'{"content":[{"type":"text","text":"%s"}]}' % text


def holding(value):
    return b'{"content":[{"type":"text","text":"Here"}],"structuredContent":{"id":%s}}' % value


async def test_no_reply_leaves_its_caller_waiting(rig, tmp_path):
    await rig.start_bridge("one", RAW)

    async def reply(result, **options):
        (tmp_path / "one/result").write_bytes(result)
        return await said(client, "reply", path="result", **options)

    async with rig.client() as client:
        assert await names(client) == ["reply", "read"]
        assert await reply(saying(rb"\ud83d\ude00 cut \ud83d")) == "\U0001f600 cut \ufffd"
        assert await reply(saying(b"caf\xe9")) == "caf\ufffd"
        assert await reply(holding(b'{"a":' * DEEP + b"1" + b"}" * DEEP)) == "Here"
        for result, problem in [
            (holding(b"[" * 300 + b"]" * 300), "200 levels"),
            (holding(b"[" * 100_000 + b"]" * 100_000), "200 levels"),
            (holding(b"9" * 5000), "thousands of digits"),
            (b"null", "not valid JSON-RPC"),
            (b'{"content":5}', "no valid CallToolResult"),
            (saying(b"a" * 33 * 2**20), "limit of 32 MB"),
        ]:
            for id_last in (False, True):
                assert problem in await refusal(reply(result, id_last=id_last))
        assert "16,000,000 characters" in await reply(saying(b"a" * 16_000_001))
        assert await reply(saying(b"Still here")) == "Still here"


async def test_a_secret_in_utf_16_that_was_read_as_utf_8_is_found(rig, tmp_path, home):
    await rig.start_bridge("one", RAW)
    encodings = ("utf-16", "utf-16-le", "utf-16-be")
    for encoding in encodings:
        (tmp_path / "one" / encoding).write_text(f"Notes\r\nkey = {KEY}\r\n", encoding)

    async with rig.client() as client:
        for encoding in encodings:
            assert "withholds its result: github" in await said(client, "read", path=encoding)
        (home / "config.toml").write_text('[policy]\nsecret = "redact"')
        for encoding in encodings:
            text = (await said(client, "read", path=encoding)).replace("\0", "")
            assert ("Notes" in text, "REDACTED_SECRET" in text, KEY in text) == (True, True, False)
