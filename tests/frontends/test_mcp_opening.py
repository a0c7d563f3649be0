"""How `cdpchat mcp` begins, what it lists, and how it ends."""

import json
import os
import signal
import sys

import pytest
import trio

from cdpchat.mcp import greeting
from cdpchat.mcp.schemas import TOOLS
from tests.standins import Gate, Painted

from .support import posix_only, read_until


def request(method, params, **identity):
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **identity}).encode()


def opening(version, name="test"):
    """What a client sends, up to its first `tools/list`."""
    info = {"name": name, "version": "1"}
    if version == greeting.STATELESS_VERSION:
        meta = {"protocolVersion": version, "clientInfo": info, "clientCapabilities": {}}
        params = {"_meta": {f"io.modelcontextprotocol/{key}": meta[key] for key in meta}}
        return [request("server/discover", params, id=0), request("tools/list", params, id="b")]
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": info}
    return [
        request("initialize", hello, id=0),
        request("notifications/initialized", {}),
        request("tools/list", {}, id="b"),
    ]


async def replies_of_the_sdk(lines):
    from mcp.shared.memory import create_client_server_memory_streams
    from mcp.shared.message import SessionMessage
    from mcp_types import jsonrpc_message_adapter

    from cdpchat.mcp.server import build_server

    server, replies = build_server(None), []
    async with (
        create_client_server_memory_streams() as ((incoming, outgoing), streams),
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(server.run, *streams, server.create_initialization_options())
        for line in lines:
            await outgoing.send(SessionMessage(jsonrpc_message_adapter.validate_json(line)))
            if "id" in json.loads(line):
                reply = (await incoming.receive()).message
                replies.append(reply.model_dump(mode="json", by_alias=True, exclude_unset=True))
        nursery.cancel_scope.cancel()
    return replies


@pytest.mark.parametrize("name", ["test", "claude-code"])
async def test_the_early_replies_are_those_of_the_sdk(name):
    from mcp_types.version import SUPPORTED_PROTOCOL_VERSIONS

    for version in SUPPORTED_PROTOCOL_VERSIONS:
        lines = opening(version, name)
        early = list(map(greeting.Greeting().take, lines))
        assert [json.loads(reply) for reply in early if reply] == await replies_of_the_sdk(lines)


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"[]",
        b"\xff",
        b"[" * 5000,
        request("tools/list", {}, id=1),
        request("initialize", [1], id=1),
        request("initialize", {"protocolVersion": "2025-06-18"}, id=1),
        opening("2099-01-01")[0],
        opening("2025-06-18")[0].replace(b'"id": 0', b'"id": null'),
    ],
    ids=range(9),
)
def test_an_unusual_opening_is_left_to_the_sdk(line):
    assert greeting.Greeting().take(line) is None


async def test_the_tools_are_listed_before_anything_slow_is_imported():
    program = (
        "import os, sys; from cdpchat.cli import main, mcp\n"
        "def greet(real=mcp.greet): real(); print(*sys.modules, flush=True); os._exit(0)\n"
        "mcp.greet = greet; main()"
    )
    stdin = b"\n".join([*opening("2025-06-18"), b""])
    done = await trio.run_process(
        [sys.executable, "-c", program, "mcp"], stdin=stdin, capture_stdout=True
    )
    _, listing, modules = done.stdout.decode().splitlines()
    assert [tool["name"] for tool in json.loads(listing)["result"]["tools"]] == list(TOOLS)
    assert not {"mcp", "mcp_types", "trio", "cdpchat.chat"} & set(modules.split())


async def test_requests_sent_at_once_are_each_answered_once_in_the_clients_form(spawn):
    process = await spawn("mcp")
    call = request("tools/call", {"name": "list_chat_sessions"}, id="last")
    await process.stdin.send_all(b"\n".join([*opening("2025-06-18", "opencode"), call, b""]))
    output = await read_until(process.stdout, b'"last"')
    await process.stdin.aclose()
    replies = list(map(json.loads, (output + await read_until(process.stdout)).splitlines()))
    assert [reply["id"] for reply in replies] == [0, "b", "last"]
    assert set(replies[-1]["result"]) == {"content", "isError"}


def test_arguments_keep_to_what_geminis_older_form_takes():
    def check(schema):
        assert set(schema) <= {"type", "description", "properties", "required", "items", "minimum"}
        assert isinstance(schema["type"], str)
        assert schema["type"] != "object" or schema["properties"]
        for inner in [*schema.get("properties", {}).values(), schema.get("items")]:
            if inner is not None:
                check(inner)

    for tool in TOOLS.values():
        check(tool.input_schema)


@posix_only
async def test_a_signal_before_the_tools_are_listed(spawn):
    process = await spawn("mcp")
    await process.stdin.send_all(opening("2025-06-18")[0] + b"\n")
    await read_until(process.stdout, b"\n")
    process.send_signal(signal.SIGTERM)
    assert (await read_until(process.stderr), await process.wait()) == (b"", 0)


@posix_only
@pytest.mark.parametrize("ending", ["SIGTERM", "EOF"])
async def test_the_server_ends_although_nobody_reads_it(spawn, perplexity, attached, ending):
    gate = Gate()
    perplexity.reply("So far", Painted(), gate)
    unread, output = os.pipe()
    process = await spawn("mcp", stdout=output)
    ask = {"name": "ask_web_chat", "arguments": {"provider": "perplexity", "prompt": "?"}}
    listings = [request("tools/list", {}, id=number) for number in range(2, 12)]  # 250 KB.
    lines = [*opening("2025-06-18"), request("tools/call", ask, id=1), *listings, b""]
    await process.stdin.send_all(b"\n".join(lines))
    await gate.reached()
    if ending == "EOF":
        await process.stdin.aclose()
    else:
        process.send_signal(signal.SIGTERM)
    with trio.fail_after(20):
        assert await process.wait() == 0
    await perplexity.idle()
    assert len(perplexity.stops) == 1
    for end in (unread, output):
        os.close(end)
