"""Comparing, models, uploads and images, in the terminal and over MCP."""

import base64
import json
import os
from pathlib import Path

import trio

from tests.standins import Gate, Image, Refusal

from .support import call, open_client, posix_only, read_until

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)


async def test_compare_takes_a_model_for_each_and_survives_a_failure(
    cli, perplexity, gemini, attached
):
    offered = json.loads((await cli("models", "perplexity", "--json")).out)
    wanted = next(m["name"] for m in offered["models"] if m["available"] and not m["selected"])
    gemini.queue(Refusal(429))
    done = await cli("compare", "perplexity,gemini", "Hi", f"--model=perplexity={wanted}", "--json")
    results = json.loads(done.out)
    assert (done.returncode, results["gemini"]["error"]["code"]) == (1, "RATE_LIMITED")
    assert (results["perplexity"]["text"], results["perplexity"]["warnings"]) == ("Echo: Hi", [])
    assert results["perplexity"]["model_requested"] == wanted


@posix_only
async def test_compare_is_live_and_side_by_side(spawn, perplexity, gemini, attached, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    gates = [Gate(), Gate()]
    perplexity.reply("Left words ", gates[0])
    gemini.reply("Right words ", gates[1])
    ours, theirs = os.openpty()
    process = await spawn("compare", "perplexity,gemini", "?", stdin=theirs, stdout=theirs)
    async with trio.lowlevel.FdStream(ours) as terminal:
        screen = b""
        while not any(b"Left" in line and b"Right" in line for line in screen.splitlines()):
            screen += await read_until(terminal, b"\n")
        for gate in gates:
            gate.open()
        await read_until(terminal, b"## gemini")
        assert await process.wait() == 0
    os.close(theirs)


async def test_a_file_goes_up_and_an_image_is_saved(cli, gemini, attached, tmp_path):
    (tmp_path / "in.png").write_bytes(PIXEL)
    gemini.reply("Here.", Image(PIXEL))
    flags = ["--attach", tmp_path / "in.png", "--output-dir", tmp_path / "out", "--json"]
    (image,) = json.loads((await cli("ask", "gemini", "Draw", *flags)).out)["images"]
    assert await trio.Path(image["path"]).read_bytes() == PIXEL
    assert Path(image["path"]).suffix == ".png"
    assert [(file.name, file.data) for file in gemini.messages[0].files] == [("in.png", PIXEL)]


async def test_mcp_compares_and_returns_images(perplexity, gemini, attached):
    perplexity.queue(Refusal(500))
    gemini.reply("Here.", Image(PIXEL))
    async with open_client() as client:
        arguments = {"providers": ["perplexity", "gemini"], "prompt": "Draw"}
        result = await client.call_tool("compare_web_chats", arguments)
        refused = await call(client, "compare_web_chats", providers=["gemini", "x"], prompt="?")
    text, image = result.content
    assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", PIXEL)
    assert "Here." in text.text
    assert not result.is_error
    assert result.structured_content["perplexity"]["error"]["code"] == "SITE_ERROR"
    assert (refused["error"]["code"], len(gemini.prompts)) == ("INVALID_REQUEST", 1)
