"""The MCP server as a real process, mostly through the official client."""

import json
import signal

import pytest
import trio

from tests.standins import Gate, Painted, Reply

from .support import (
    RECORDING,
    assert_is_the_recorded_answer,
    call,
    open_client,
    posix_only,
    read_until,
)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_recording_comes_with_progress(perplexity, attached, captures, mode):
    perplexity.queue(Reply.recording((captures / RECORDING).read_bytes()))
    progress = []

    async def on_progress(count, total, message):
        progress.append((count, message))

    async with open_client(mode=mode) as client:
        arguments = {"provider": "perplexity", "prompt": "Capital?", "session": None}
        result = await client.call_tool("ask_web_chat", arguments, progress_callback=on_progress)
    answer = result.structured_content
    assert_is_the_recorded_answer(answer)
    for part in (answer["text"], answer["sources"][9]["url"], answer["session"]):
        assert part in result.content[0].text
    assert "Canberra" in "".join(message for _, message in sorted(progress))


@pytest.mark.lengthy
async def test_starting_and_bad_calls_touch_no_browser(home):
    key = "ghp_" + "a1B2" * 9
    async with open_client() as client:
        assert {tool.name for tool in (await client.list_tools()).tools} >= {
            "ask_web_chat",
            "cancel_chat",
            "list_chat_sessions",
            "chat_bridge_status",
            "preview_payload",
        }
        assert (await call(client, "chat_bridge_status"))["browser"]["connected"] is False
        assert (await call(client, "preview_payload", prompt="Hello"))["allowed"] is True
        assert (await call(client, "preview_payload", prompt=key))["allowed"] is False
        ask = {"provider": "perplexity", "prompt": "?"}
        for tool, arguments, code in [
            ("ask_web_chat", ask | {"prompt": key}, "BLOCKED_BY_POLICY"),
            ("ask_web_chat", ask | {"prompt": [key]}, "INVALID_REQUEST"),
            ("ask_web_chat", ask | {"policy": "allow"}, "INVALID_REQUEST"),
            ("ask_web_chat", {"prompt": key}, "INVALID_REQUEST"),
            ("cancel_chat", {}, "INVALID_REQUEST"),
            ("cancel_chat", {"session": "none"}, "NOT_FOUND"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert (result.is_error, result.structured_content["error"]["code"]) == (True, code)
            assert key not in result.model_dump_json()
        typo = await client.call_tool("ask_web_chat", {"provider": "demo", "promt": "?"})
        assert "no argument 'promt'" in typo.structured_content["error"]["message"]
    assert not home.exists()


async def test_cancel_chat_stops_a_session_which_can_then_go_on(perplexity, attached):
    gate = Gate()
    perplexity.reply("So far", Painted(), gate)
    ask = {"provider": "perplexity", "prompt": "?", "session": "notes"}
    answers = []

    async def ask_and_keep():
        answers.append(await call(client, "ask_web_chat", **ask))

    async with open_client() as client:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(ask_and_keep)
            await gate.reached()
            (listed,) = (await call(client, "list_chat_sessions"))["sessions"]
            assert (listed["session"], listed["state"]) == ("notes", "running")
            (stopped,) = (await call(client, "cancel_chat", session_id="notes"))["stopped"]
        await ask_and_keep()
        (listed,) = (await call(client, "list_chat_sessions"))["sessions"]
    assert answers[0] == stopped
    assert (stopped["state"], stopped["text"], len(perplexity.stops)) == ("stopped", "So far", 1)
    assert stopped["conversation_url"] == answers[1]["conversation_url"]
    assert listed["state"] == "idle"


async def test_cancelling_the_call_stops_the_site(perplexity, attached):
    gate = Gate()
    perplexity.reply("So far", gate)
    async with open_client() as client:
        async with trio.open_nursery() as nursery:
            arguments = {"provider": "perplexity", "prompt": "?"}
            nursery.start_soon(client.call_tool, "ask_web_chat", arguments)
            await gate.reached()
            nursery.cancel_scope.cancel()
        await perplexity.idle()
    assert len(perplexity.stops) == 1


@pytest.mark.parametrize(
    "ending", ["EOF", *(pytest.param(name, marks=posix_only) for name in ("SIGINT", "SIGTERM"))]
)
async def test_the_end_of_the_server_stops_its_turns(spawn, perplexity, attached, ending):
    gate = Gate()
    perplexity.reply("So far", Painted(), gate)
    process = await spawn("mcp")

    async def send(method, params, **identity):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **identity}
        await process.stdin.send_all(json.dumps(message).encode() + b"\n")

    hello = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    await send("initialize", {"protocolVersion": "2025-06-18", **hello}, id=1)
    await read_until(process.stdout, b"\n")
    await send("notifications/initialized", {})
    arguments = {"provider": "perplexity", "prompt": "?"}
    await send("tools/call", {"name": "ask_web_chat", "arguments": arguments}, id=2)
    await gate.reached()
    if ending == "EOF":
        await process.stdin.aclose()
    else:
        process.send_signal(getattr(signal, ending))
    assert await read_until(process.stderr) == b""
    assert await process.wait() == 0
    await perplexity.idle()
    assert len(perplexity.stops) == 1
