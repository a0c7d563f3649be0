"""Both official MCP clients drive every tool over stdio."""

import json

import pytest
import trio

from tests.frontends.support import COMMAND, call, open_client
from tests.node.packages import HERE, installed


async def in_typescript():
    command = ["node", HERE / "call_tools.js", installed("sdk"), *COMMAND, "mcp"]
    return json.loads((await trio.run_process(command, capture_stdout=True)).stdout)


async def in_python():
    async with open_client() as client:
        results = {"tools": [tool.name for tool in (await client.list_tools()).tools]}

        async def use(tool, **arguments):
            results[tool] = await call(client, tool, **arguments)
            return results[tool]

        handle = await use("ask_web_chat", provider="perplexity", prompt="One", wait_s=0)
        await use("get_chat_result", turn_id=handle["turn_id"])
        await use("read_web_chat", target=handle["session"])
        await use("compare_web_chats", providers=["perplexity", "gemini"], prompt="Two")
        await use("cancel_chat", session=handle["session"])
        await use("list_chat_sessions")
        await use("chat_bridge_status")
        await use("preview_payload", prompt="Three")
        results["failure"] = await call(client, "ask_web_chat", provider="nowhere", prompt="Four")
    return results


@pytest.mark.parametrize(
    "drive", [in_python, pytest.param(in_typescript, marks=pytest.mark.large_install)]
)
async def test_every_tool(perplexity, gemini, attached, drive):
    results = await drive()
    assert set(results) == {"tools", "failure", *results["tools"]}
    assert results["ask_web_chat"]["state"] == "running"
    assert results["get_chat_result"]["text"] == "Echo: One"
    assert [each["text"] for each in results["compare_web_chats"].values()] == ["Echo: Two"] * 2
    assert [each["text"] for each in results["read_web_chat"]["messages"]] == ["One", "Echo: One"]
    assert results["cancel_chat"] == {"stopped": []}
    assert results["list_chat_sessions"]["total"] == 3
    assert results["chat_bridge_status"]["browser"]["connected"]
    assert results["preview_payload"]["allowed"]
    assert results["failure"]["error"]["code"] == "INVALID_REQUEST"
