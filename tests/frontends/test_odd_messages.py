"""Over standard input, every request gets an answer with its id."""

import json

from cdpchat.mcp.stdio import MAX_MESSAGE_BYTES

from .support import read_until

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}}


async def test_an_odd_request_is_refused_and_the_server_goes_on(spawn):
    process = await spawn("mcp")

    async def answer(number, method, params):
        line = f'{{"method":"{method}","params":{params},"jsonrpc":"2.0","id":{number}}}\n'
        await process.stdin.send_all(line.encode())
        reply = json.loads(await read_until(process.stdout, b"\n"))
        assert reply["id"] == number
        return json.dumps(reply)

    await answer(0, "initialize", json.dumps(HELLO | {"clientInfo": {"name": "a", "version": "1"}}))
    cases = [
        (r'"\ud800"', "half of a character"),
        ("[" * 50_000 + "]" * 50_000, "200 levels"),
        ("9" * 5000, "thousands of digits"),
        (f'"{"a" * (MAX_MESSAGE_BYTES + 2**20)}"', "limit of 64 MB"),
        ("9" * 400, "'wait_s' must be a number"),
        ("NaN", "finite"),
        ("1", "NOT_FOUND"),
    ]
    for number, (value, hint) in enumerate(cases, 1):
        params = f'{{"name":"get_chat_result","arguments":{{"turn_id":"a","wait_s":{value}}}}}'
        assert hint in await answer(number, "tools/call", params)
