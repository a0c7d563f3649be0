"""Client, gateway, bridges and servers, each in a process of its own."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
import trio
from mcp import Client, MCPError
from mcp.client.sse import sse_client
from trio_websocket import ConnectionRejected, open_websocket_url

from tests.frontends.support import posix_only, read_until
from tests.node.packages import installed
from tests.selection import matrix
from tests.standins.waiting import Signal, patiently

from .conftest import SAMPLE, Rig

KEY = "ghp_" + "a1B2" * 9
# The gateway forwards no request from a server to a client, and keeps no events to resume from.
INAPPLICABLE = re.compile("sampling|elicitation|sse-polling")


def node_server(name, *arguments):
    return {"command": "node", "args": [str(installed(name) / "dist/index.js"), *arguments]}


async def said(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def refusal(call):
    with pytest.raises(MCPError) as caught:
        await call
    return caught.value.message


@posix_only
@pytest.mark.large_install
async def test_three_bridges_in_two_workspaces(rig, tmp_path, home):
    files = {"files": node_server("server-filesystem", ".")}
    everything = {"all": node_server("server-everything")}
    await rig.start_bridge("red", files, bridgeId="same")
    blue = await rig.start_bridge("blue", files, bridgeId="same")
    await rig.start_bridge("blue-2", everything, workspaceId="blue")
    for colour in ("red", "blue"):
        (tmp_path / colour / "note.txt").write_text(f"I am {colour}")
    (tmp_path / "blue/out").symlink_to(tmp_path / "red")
    (tmp_path / "blue/.env").write_text("A=1")
    (tmp_path / "blue/app.py").write_text(f"key = '{KEY}'")

    async with rig.client("?workspaceId=blue") as client:
        assert await said(client, "read_text_file", path="note.txt") == "I am blue"
        assert await said(client, "echo", message="Hi") == "Echo: Hi"
        assert (tmp_path / "blue-2").as_uri() in await said(client, "get-roots-list")
        for path in ("../red/note.txt", "out/note.txt", "~/x", f"{tmp_path}/blue-2/x"):
            assert "outside this workspace" in await said(client, "read_text_file", path=path)
        for path in (".env", "mcp-config.json"):
            assert "deny list" in await said(client, "read_text_file", path=path)
        assert "withholds its result: github" in await said(client, "read_text_file", path="app.py")
        (home / "config.toml").write_text('[policy]\nsecret = "redact"')
        result = (await client.call_tool("read_text_file", {"path": "app.py"})).model_dump_json()
        assert ("REDACTED_SECRET" in result, KEY in result) == (True, False)

    async with rig.client(mode="legacy") as client:
        everyone = await names(client)
        readers = [name for name in everyone if name.startswith("read_text_file")]
        notes = {await said(client, name, path="note.txt"): name for name in readers}
        assert "several servers" in await refusal(said(client, "read_text_file", path="note.txt"))
    assert notes.keys() == {"I am red", "I am blue"}
    assert len(set(everyone)) == len(everyone)
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in everyone)

    rig.gateway.kill()
    await rig.gateway.wait()
    await rig.start_gateway()
    await rig.until(lambda view: sorted(view["tools"]) == sorted(everyone))
    blue.kill()
    await rig.until(lambda view: len(view["bridges"]) == 2)
    async with rig.client(headers={"x-workspace-id": "blue"}) as client:
        assert "unknown" in await refusal(said(client, "read_text_file", path="note.txt"))
    async with rig.client() as client:
        assert await said(client, notes["I am red"], path="note.txt") == "I am red"


@pytest.mark.large_install
async def test_fifty_clients_get_only_their_own_replies(rig):
    await rig.start_bridge("one", {"all": node_server("server-everything")})
    heard = {}

    async def talk(number):
        async with rig.client(mode=("legacy", "auto")[number % 2]) as client:
            heard[number] = [await said(client, "echo", message=f"{number}.{n}") for n in range(3)]

    async with trio.open_nursery() as nursery:
        for number in range(50):
            nursery.start_soon(talk, number)
    assert heard == {number: [f"Echo: {number}.{n}" for n in range(3)] for number in range(50)}


@pytest.mark.parametrize("mode", ["legacy", matrix("auto")])
async def test_progress_cancellation_and_losses(rig, mode):
    bridge = await rig.start_bridge("one")
    steps, news = [], Signal()

    async def hang(client):
        async def on_progress(done, total, message):
            steps.append(done)
            news.notify()

        steps.clear()
        return await client.call_tool("hang", {}, progress_callback=on_progress)

    async def kill_bridge():
        await news.until(lambda: len(steps) == 3)
        bridge.kill()

    async with rig.client(mode=mode) as client:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(hang, client)
            await news.until(lambda: steps == [0, 50, 100])
            nursery.cancel_scope.cancel()
        with patiently("the cancellation"):
            while await said(client, "cancelled") != "1":
                pass
        assert "not repeated" in await refusal(said(client, "die"))
        await read_until(bridge.stdout, b"is running")
        await rig.until(lambda view: view["tools"])
        assert await said(client, "cancelled") == "0"
        async with trio.open_nursery() as nursery:
            steps.clear()
            nursery.start_soon(kill_bridge)
            assert "bridge was lost" in await refusal(hang(client))


async def test_changes_reach_clients_of_both_eras_and_the_older_transport(rig):
    await rig.start_bridge("one")
    await rig.start_bridge("two")
    heard, news = [], Signal()

    async def hear(message):
        heard.append(message.method)
        news.notify()

    older = sse_client(f"{rig.url}/sse?workspaceId=one&token={rig.token}")
    async with (
        Client(older, mode="legacy", message_handler=hear) as legacy,
        rig.client("?workspaceId=one") as modern,
        modern.listen(tools_list_changed=True) as changes,
    ):
        await legacy.session.send_request(*subscription("test://watched-resource"))
        await said(legacy, "grow")
        await said(legacy, "touch")
        await anext(aiter(changes))
        await news.until(lambda: len(heard) == 2)
        assert "grown" in await names(legacy)
    assert sorted(heard) == ["notifications/resources/updated", "notifications/tools/list_changed"]
    async with rig.client() as client:
        for resource in (await client.list_resources()).resources:
            (content,) = (await client.read_resource(resource.uri)).contents
            assert resource.uri.endswith(f":{content.uri}")


def subscription(uri):
    import mcp_types as types

    return types.SubscribeRequest(params=types.SubscribeRequestParams(uri=uri)), types.EmptyResult


async def test_a_call_that_holds_a_placeholder_is_not_made(rig):
    await rig.start_bridge("project")
    async with rig.client() as client:
        result = await client.call_tool("die", {"content": "PASSWORD=REDACTED_SECRET_KDRBMFTH"})
    assert result.is_error
    assert "REDACTED_SECRET_KDRBMFTH, so the call was not made" in result.content[0].text


async def test_the_doors(rig):
    await rig.start_bridge("one")
    for query in ("?workspaceId=other", "?workspaceId="):
        async with rig.client(query) as client:
            assert "No bridge is connected" in await refusal(names(client))
    async with rig.http(authorization="") as http:
        assert (await http.get("/health")).json() == {"status": "ok"}
        for path in ("/mcp", "/sse", "/bridges"):
            refused = await http.get(path)
            assert (refused.status_code, refused.headers["www-authenticate"][:6]) == (401, "Bearer")
        for path in ("oauth-protected-resource/mcp", "oauth-authorization-server"):
            assert (await http.get(f"/.well-known/{path}")).status_code == 404
    async with rig.http(**{"x-workspace-id": "two"}) as http:
        assert (await http.post("/mcp?workspaceId=one")).status_code == 400
        assert (await http.get("/bridges", headers={"host": "a.example"})).status_code == 403
        (bridge,) = (await http.get("/bridges")).json()["bridges"]
        assert ("hang" in bridge["tools"], "broken" in bridge["tools"]) == (True, False)
    clients_token = [(b"authorization", f"Bearer {rig.token}".encode())]
    with pytest.raises(ConnectionRejected):
        async with open_websocket_url(f"ws://127.0.0.1:{rig.ws_port}", extra_headers=clients_token):
            pass


@pytest.mark.large_install
async def test_conformance(rig, tmp_path):
    asked = await trio.run_process([shutil.which("node"), "--version"], capture_stdout=True)
    if int(asked.stdout[1:].split(b".")[0]) < 22:
        pytest.skip("the conformance suite needs Node 22")
    await rig.start_bridge("one")
    url = f"http://localhost:{rig.port}/mcp?token={rig.token}"
    command = ["node", installed("conformance") / "dist/index.js", "server", "--url", url]
    done = await trio.run_process(
        [*command, "--suite", "all"], capture_stdout=True, check=False, cwd=tmp_path
    )
    results = dict(re.findall(r"^. ([\w-]+): \d+ passed, (\d+) failed", done.stdout.decode(), re.M))
    applicable = {name: n for name, n in results.items() if not INAPPLICABLE.search(name)}
    assert [name for name, failures in applicable.items() if failures != "0"] == []
    assert len(applicable) == 27


@posix_only
async def test_start_runs_everything_and_leaves_no_child(spawn, cli, home, tmp_path):

    (tmp_path / "mcp-config.json").write_text(json.dumps({"mcpServers": {"sample": SAMPLE}}))
    ports = ["--api-port", "0", "--port", "0", "--ws-port", "0"]
    process = await spawn("start", "--all", "--project-dir", str(tmp_path), *ports)
    shown = (await read_until(process.stdout, b"Connected")).decode()
    rig = Rig(spawn, home, tmp_path)
    rig.port = re.search(r"Clients connect to http://127.0.0.1:(\d+)", shown)[1]
    busy = await cli("start", "--gateway", "--port", rig.port)
    assert f"Port {rig.port} of 127.0.0.1 is in use" in busy.err
    async with rig.client() as client:
        family = (await said(client, "spawn")).split()

    process.send_signal(signal.SIGINT)

    assert (await process.wait(), await read_until(process.stderr)) == (0, b"")
    listing = await trio.run_process(
        ["ps", "-o", "stat=", "-p", ",".join(family)], capture_stdout=True, check=False
    )
    assert [state for state in listing.stdout.split() if not state.startswith(b"Z")] == []


@posix_only
async def test_the_menu_and_a_first_configuration(spawn, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # So that npx fetches nothing.
    ours, theirs = os.openpty()
    arguments = ["start", "--project-dir", str(tmp_path), "--port", "0", "--ws-port", "0"]
    process = await spawn(*arguments, stdin=theirs, stdout=theirs, stderr=subprocess.STDOUT)
    os.close(theirs)
    async with trio.lowlevel.FdStream(ours) as terminal:
        await read_until(terminal, b"Start which?")
        await terminal.send_all(b"3\ny\n")
        await read_until(terminal, b", connected  files: down")
    assert "server-filesystem" in (tmp_path / "mcp-config.json").read_text()
    process.kill()
