"""From every front end, what is blocked causes no traffic to the browser at all."""

import json
import socket

import pytest

import cdpchat
from tests.frontends.support import call, open_client

from .values import ADDRESS, KEY

CASES = [
    pytest.param(KEY, [], id="prompt"),
    pytest.param("?", ["keyed.txt"], id="context file"),
    pytest.param("?", [".env"], id="denied file"),
]


@pytest.fixture
def untouched_port(monkeypatch, project):
    project("keyed.txt", KEY)
    project(".env", "A=1")
    with socket.create_server(("127.0.0.1", 0)) as port:
        monkeypatch.setenv("CDPCHAT_CDP_URL", f"http://127.0.0.1:{port.getsockname()[1]}")
        yield
        port.setblocking(False)
        with pytest.raises(BlockingIOError):
            port.accept()


@pytest.mark.parametrize(("prompt", "files"), CASES)
async def test_the_library(untouched_port, prompt, files):
    async with cdpchat.connect() as chat:
        with pytest.raises(cdpchat.BlockedByPolicy):
            await chat.ask("perplexity", prompt, context_files=files)
        with pytest.raises(cdpchat.BlockedByPolicy):
            await chat.compare(["claude", "gemini"], prompt, attachments=files)


@pytest.mark.parametrize(("prompt", "files"), CASES)
async def test_the_terminal(untouched_port, cli, prompt, files):
    for *command, flag in [
        ("ask", "perplexity", "--file"),
        ("compare", "claude,gemini", "--attach"),
        ("check", "--file"),
    ]:
        done = await cli(*command, prompt, *(f"{flag}={name}" for name in files))
        assert done.returncode == 3
        assert "policy." in done.out + done.err
        assert KEY not in done.out + done.err


@pytest.mark.lengthy
async def test_mcp(untouched_port, tmp_path):
    (tmp_path / "outside.txt").write_text("x")
    async with open_client() as client:
        for prompt, files in [*(case.values for case in CASES), ("?", ["../outside.txt"])]:
            asked = await call(
                client, "ask_web_chat", provider="perplexity", prompt=prompt, context_files=files
            )
            compared = await call(
                client, "compare_web_chats", providers=["claude"], prompt=prompt, attachments=files
            )
            assert asked["error"]["code"] == compared["error"]["code"] == "BLOCKED_BY_POLICY"
            preview = await call(client, "preview_payload", prompt=prompt, filePaths=files)
            assert preview["allowed"] is False
            assert preview["findings"] == asked["error"]["findings"]
            assert KEY not in str([asked, preview])


@pytest.mark.parametrize(
    "arguments", [["ask", KEY], ["ask", "demo", "a", KEY], ["ask", "demo", "--timeout", KEY], [KEY]]
)
async def test_a_usage_error_does_not_repeat_a_secret(cli, arguments):
    done = await cli(*arguments)
    assert done.returncode == 2
    assert KEY not in done.out + done.err


async def test_redact_for_one_run(cli, perplexity, attached):
    done = await cli("ask", "perplexity", f"Write to {ADDRESS} now", "--redact")
    assert done.out == f"Echo: Write to {ADDRESS} now\n"
    assert perplexity.prompts[0].startswith("Write to REDACTED_EMAIL")
    preview = json.loads((await cli("check", "--redact", "--json", stdin=KEY.encode())).out)
    assert (preview["allowed"], preview["characters"]) == (True, len(preview["redacted"]))
