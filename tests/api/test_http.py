"""The door, /sse and /mcp."""

import json
import re
import signal

import pytest
import trio

from cdpchat.api import service
from tests.frontends.support import call, posix_only, read_until
from tests.standins import Gate, Painted, Rewrite, Source, Sources

from .support import TOKEN, Http

ASK = {"model": "perplexity", "messages": [{"role": "user", "content": "Hello"}]}
CHAT = "/v1/chat/completions"


def saying(*parts):
    return {"messages": [{"role": "user", "content": list(parts)}]}


def events_in(text):
    return [(name, json.loads(data)) for name, data in re.findall(r"event: (.*)\ndata: (.*)", text)]


async def test_bad_requests_get_an_error_body_and_reach_no_browser(http, perplexity, monkeypatch):
    async def refused(status, hint, path=CHAT, **request):
        response = await http.post(path, **request)
        assert (response.status_code, response.json()["type"]) == (status, "error"), response.text
        assert hint in response.json()["error"]["message"]
        assert not any("access-control" in name for name in response.headers)

    for path in (CHAT, "/v1/messages", "/v1/responses", "/sse", "/mcp"):
        await refused(401, "token is wrong", path, json=ASK, headers={"authorization": "Bearer no"})
        await refused(403, "Host", path, json=ASK, headers={"host": "rebound.example"})
        await refused(403, "origin", path, json=ASK, headers={"origin": "https://a.example"})
    await refused(400, "not valid JSON", content=b"{")
    await refused(400, "not valid JSON", content=b"[" * 100_000)
    await refused(400, "JSON object", json=[])
    await refused(404, "/v1", "/chat/completions", json=ASK)
    await refused(404, "Anthropic's does not", "/v1/v1/messages", json=ASK)
    await refused(405, "GET", "/v1/models", json=ASK)
    await refused(400, "Is 'promt' meant", "/sse", json={"promt": "Hello"})
    env_file = {"filename": ".env", "file_data": "QT0x"}
    for change, hint in [
        ({"n": 2}, "'n'"),
        ({"audio": {"voice": "a"}}, "'audio'"),
        ({"messages": "Hello"}, "messages must be a list"),
        ({"messages": [{"role": "assistant", "content": "It"}]}, "prefilled"),
        ({"tools": [{"type": "web_search"}]}, "web_search"),
        ({"tools": [{"function": {"name": "f", "parameters": {"type": 5}}}]}, "JSON Schema"),
        ({"session": 5}, "session"),
        ({"sesion": "a"}, "Did you mean session?"),
        ({"outputFormat": "pdf"}, "outputFormat"),
        (saying({"type": "image_url", "image_url": {"url": "https://a.example/"}}), "fetch no"),
        (saying({"type": "input_audio"}), "input_audio"),
        (saying({"type": "file", "file": env_file}), "policy"),
        (saying({"type": "text", "text": "\ud800"}), "not text"),
    ]:
        await refused(400, hint, content=json.dumps(ASK | change))
    monkeypatch.setattr(service, "MAX_BODY_BYTES", 1000)
    await refused(413, "limit", content=b" " * 2000)

    assert perplexity.page_loads == []
    assert (await http.get("/health", headers={"authorization": ""})).json() == {"status": "ok"}


async def test_names_are_mapped_and_unset_fields_are_listed(http, perplexity, home):
    (home / "config.toml").write_text('[serve.models]\n"gpt-*" = "perplexity/Nova 2"\n')
    headers = {"authorization": "", "x-api-key": TOKEN}
    response = await http.post(CHAT, json=ASK | {"model": "gpt-9", "seed": 1}, headers=headers)
    assert response.headers["x-cdpchat-ignored"] == "seed"
    assert response.headers["x-should-retry"] == "false"
    assert perplexity.messages[0].model.name == "Nova 2"
    counted = await http.post("/v1/messages/count_tokens", json=ASK)
    assert counted.json() == {"input_tokens": 2}


async def test_sse_rewrites_and_is_not_asked_again(http, perplexity, home):
    (home / "config.toml").write_text('[serve]\ndefault_provider = "perplexity"\n')
    sources = Sources([Source("Tea", "https://tea.example/")])
    perplexity.reply(sources, "Coffee", gate := Gate(), Rewrite("Tea [1]"))
    query, text = {"prompt": "Drink?", "token": TOKEN}, ""
    async with http.stream("GET", "/sse", params=query, headers={"authorization": ""}) as response:
        async for piece in response.aiter_text():
            if "Coffee" in (text := text + piece):
                gate.open()

    events = events_in(text)
    assert [name for name, _ in events] == ["sources", "delta", "replace", "stop"]
    assert (events[2][1], events[3][1]["state"]) == ({"text": "Tea [1]"}, "complete")
    assert re.findall(r"^id: (\d)", text, re.M) == list("01234")
    again = await http.get("/sse", params=query, headers={"last-event-id": "4"})
    assert (again.status_code, perplexity.prompts) == (204, ["Drink?"])


@pytest.mark.parametrize("stream", [True, False])
async def test_a_disconnect_stops_the_site(http, perplexity, stream):
    perplexity.reply("So far", Painted(), gate := Gate())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: http.post(CHAT, json=ASK | {"stream": stream}))
        await gate.reached()
        nursery.cancel_scope.cancel()
    await perplexity.idle()
    assert perplexity.generations[0].stopped


async def test_a_request_with_the_same_key_gets_the_same_answer(http, perplexity):
    first, second = [
        await http.post(CHAT, json=ASK, headers={"idempotency-key": "k"}) for _ in "ab"
    ]
    other = await http.post(CHAT, json=ASK | {"session": "b"}, headers={"idempotency-key": "k"})

    assert (first.json()["choices"], perplexity.prompts) == (second.json()["choices"], ["Hello"])
    assert (other.status_code, "Idempotency-Key" in other.text) == (400, True)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_mcp_over_http(url, http, perplexity, mode):
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    async with mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as c:
        answer = await call(c, "ask_web_chat", provider="perplexity", prompt="Hello")
    assert answer["text"] == "Echo: Hello"


@posix_only
async def test_the_command_shows_its_token_and_stops_its_turns(
    spawn, cli, attached, perplexity, home
):
    process = await spawn("serve", "--port", "0")
    shown = (await read_until(process.stdout, b"ANTHROPIC_API_KEY")).decode()
    url, port = re.search(r"http://127.0.0.1:(\d+)", shown).group(0, 1)
    token = home / "tokens/serve"
    assert (str(token) in shown, token.stat().st_mode & 0o077) == (True, 0)
    assert f"Port {port} of 127.0.0.1 is in use" in (await cli("serve", "--port", port)).err

    perplexity.reply("So far and", Painted(), gate := Gate())
    headers = {"authorization": f"Bearer {token.read_text()}"}
    async with (
        Http(url) as http,
        http.stream("POST", CHAT, json=ASK | {"stream": True}, headers=headers),
    ):
        await gate.reached()
        process.send_signal(signal.SIGINT)
        assert (await process.wait(), await read_until(process.stderr)) == (0, b"")
    await perplexity.idle()
