"""Values that JSON allows and that nothing can use are refused by their place, on every route."""

import json

import pytest

from cdpchat.api.question import arguments_of

MESSAGES = {"model": "perplexity", "messages": [{"role": "user", "content": "Hello"}]}
BODIES = {
    "/v1/chat/completions": MESSAGES,
    "/v1/messages": MESSAGES,
    "/v1/messages/count_tokens": MESSAGES,
    "/v1/responses": {"model": "perplexity", "input": "Hello"},
    "/sse": {"provider": "perplexity", "prompt": "Hello"},
}
ODD = {
    r'"a\ud800"': "half of a character",
    r'{"\udc00": 1}': "half of a character",
    "9" * 400: "308 digits",
    "9" * 5000: "thousands of digits",
    "1e400": "308 digits",
    "NaN": "finite",
    "[" * 150 + "]" * 150: "100 levels",
    "[" * 50_000 + "]" * 50_000: "100 levels",
}


async def test_an_odd_value_is_refused_in_any_field(http, perplexity):
    async def problem(path, content):
        response = await http.post(path, content=content)
        assert response.status_code == 400, response.text
        return response.json()["error"]["message"]

    for path, body in BODIES.items():
        for key in ("model", "session", "timeout_s", "metadata"):
            for value, hint in ODD.items():
                content = json.dumps(body | {key: "@"}).replace('"@"', value)
                assert hint in await problem(path, content)
    for schema, hint in [
        ({"title": "\ud800"}, "'tools[0].input_schema.title' holds U+D800"),
        ({"pattern": f"a{{{'9' * 400}}}"}, "not a valid JSON Schema"),
        ({"$schema": "http://["}, "not a valid JSON Schema"),
    ]:
        body = MESSAGES | {"tools": [{"name": "f", "input_schema": schema}]}
        assert hint in await problem("/v1/messages", json.dumps(body))
    query = {"provider": "perplexity", "prompt": "Hello", "timeout_s": "9" * 400}
    assert (await http.get("/sse", params=query)).status_code == 400
    assert perplexity.page_loads == []


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_odd_arguments_of_an_earlier_call_stay_text(text):
    assert arguments_of(text) == text
