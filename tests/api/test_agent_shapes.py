"""Requests as coding agents make them. tests/agents has the agents themselves."""

import json
import re

import pytest
import trio
from attrs import evolve

from cdpchat.answer import Answer
from cdpchat.api import asgi, chat_completions, messages, responses
from cdpchat.api.fields import Fields
from cdpchat.api.forms import make_reply
from cdpchat.api.prose import Prose
from cdpchat.api.question import Message, Question, Tool
from cdpchat.api.routing import is_side_request
from cdpchat.api.withholding import without_surplus_files
from cdpchat.outbound.parts import Attachment
from tests.standins import Fail, Gate, Painted, Refusal, Reply

from .support import WEATHER, call_block, conversations
from .test_http import CHAT, events_in

TOKEN = f"ghp_{'a1B2' * 9}"
READ = {"name": "Read", "input_schema": {"type": "object"}}


def user(content):
    return {"role": "user", "content": content}


def handed_back(message, text):
    """Our reply and a result for its call, as Claude Code sends them: with a default filled in."""
    call = message["content"][-1]
    call = call | {"input": call["input"] | {"replace_all": False}}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": text}
    return [{"role": "assistant", "content": [call]}, user([result])]


async def test_unmarked_retries_send_nothing(http, perplexity):
    body = {"model": "perplexity", "messages": [user("Hello")]}
    perplexity.queue(Reply("Half of it, and ", Fail("error")), Reply("Whole."), Refusal(429))

    first = await http.post("/v1/messages", json=body | {"stream": True})
    again = await http.post("/v1/messages", json=body | {"metadata": {"user_id": "try 2"}})
    assert ("SITE_ERROR" in first.text, again.status_code) == (True, 502)
    assert ("Idempotency-Key" in again.text, len(perplexity.prompts)) == (True, 1)

    meant = await http.post("/v1/messages", json=body, headers={"idempotency-key": "new"})
    limited = await http.post("/v1/messages", json=body)
    paused = await http.post(CHAT, json=body | {"messages": [user("Something else")]})
    assert [each.status_code for each in (meant, limited, paused)] == [200, 429, 429]
    assert (paused.json()["error"]["sent"], len(perplexity.prompts)) == ("no", 3)
    assert 250 < int(paused.headers["retry-after"]) <= 300


async def test_claude_code_goes_on_past_a_blocked_result_and_a_tool_search(http, perplexity):
    body = {"model": "perplexity", "system": "Rules", "tools": [READ], "diagnostics": {}}
    history = [user("Look"), {"role": "system", "content": "The environment"}]
    perplexity.queue(*[Reply(call_block("Read", path="a"))] * 2, *[Reply("Done.")] * 2)

    async def ask(**more):
        response = await http.post("/messages", json=body | {"messages": history} | more)
        assert response.status_code == 200, response.text
        return response.json()

    history += handed_back(await ask(), f"one\n{TOKEN}\0\nthree")
    history += handed_back(reply := await ask(), [{"type": "tool_reference", "tool_name": "Grep"}])
    last = await ask(tools=[READ, READ | {"name": "Grep", "defer_loading": True}])
    assert [notice["code"] for notice in reply["cdpchat"]["warnings"]] == ["RESULT_WITHHELD"]
    assert re.search(r'name="Read".*withheld.* in line 2', perplexity.prompts[1], re.DOTALL)
    assert re.findall(r'{"name": "(\w+)"', perplexity.prompts[2]) == ["Grep"]
    assert last["content"] == [{"type": "text", "text": "Done.", "citations": []}]
    assert conversations(perplexity) == 1

    await ask(system="Other rules")
    assert (conversations(perplexity), TOKEN in "".join(perplexity.prompts)) == (2, False)
    blocked = await http.post("/messages", json=body | {"messages": [*history, user(TOKEN)]})
    assert (blocked.json()["error"]["code"], len(perplexity.prompts)) == ("BLOCKED_BY_POLICY", 4)


async def test_no_call_holds_a_placeholder(http, perplexity, home):
    (home / "config.toml").write_text('[policy]\nsecret = "redact"\npii = "redact"\n')
    body = {"model": "perplexity", "tools": [READ]}

    def write_back(form):
        def reply(prompt):
            return Reply(
                call_block("Read", edits=[form.format(re.findall(r"REDACTED_\w+", prompt)[-1])])
            )

        return reply

    async def ask(value, form):
        perplexity.usual_reply = write_back(form)
        asked = {"messages": [user(f"Keep {value}")]}
        return (await http.post("/v1/messages", json=body | asked)).json()["content"]

    for value, form in [(TOKEN, "a\n{}"), ("jane@acme.io", "mailto:{}")]:
        (block,) = await ask(value, form)
        assert "No tool was run, because the call of Read holds a placeholder" in block["text"]
    (block,) = await ask("jane@acme.io", "Mail {} today")
    assert block["input"] == {"edits": ["Mail jane@acme.io today"]}


def replied(text, **asked):
    question = Question(messages=[Message("user")], tools=[Tool("Read", "", {})], **asked)
    answer = Answer(state="complete", provider="demo", text=text, capture="wire")
    return make_reply(question, answer, text, Prose(tools=True), may_mend=True)


@pytest.mark.parametrize("underscore", ["_", r"\_", r"\\_"])
def test_a_placeholder_is_found_in_a_key_and_however_escaped(underscore):
    reply = replied(call_block("Read", **{underscore.join(["redacted", "SECRET", "B" * 8]): 1}))
    assert (reply.calls, "holds a placeholder" in reply.text) == ([], True)


async def test_a_value_that_is_put_back_never_alters_a_call(http, perplexity, home):
    rule = "\n".join(["name = 'login'", r"pattern = 'CORP\\\w+'", "category = 'pii'"])
    (home / "config.toml").write_text(f'[policy]\npii = "redact"\n[[policy.rules]]\n{rule}\n')
    perplexity.usual_reply = lambda prompt: Reply(call_block("Read", owner=prompt.split()[-1]))
    body = {"model": "perplexity", "tools": [READ], "messages": [user(r"Keep CORP\tom")]}

    (block,) = (await http.post("/v1/messages", json=body)).json()["content"]

    assert "No tool was run, because a placeholder stands for" in block["text"]
    assert len(perplexity.prompts) == 1


async def test_what_an_agent_adds_to_the_history_never_ends_its_session(http, perplexity):
    said = {"role": "assistant", "content": "Write to jane@acme.io"}
    changed = {"role": "system", "content": f"A file has changed: {TOKEN}"}
    body = {"model": "perplexity", "messages": [user("Who?"), said, user("Go on"), changed]}
    perplexity.reply("Fine.")

    plain = await http.post("/v1/messages", json=body)
    agent = await http.post("/v1/messages", json=body | {"tools": [READ]})

    assert (plain.status_code, agent.status_code) == (400, 200)
    (prompt,) = perplexity.prompts
    assert (prompt.count("was withheld"), TOKEN in prompt, "jane" in prompt) == (2, False, False)


def test_only_the_oldest_of_too_many_screenshots_are_left_out():
    shots = [Message("tool", files=[Attachment(f"{n}.png", "image/png", b"")]) for n in range(25)]
    own = Message("user", files=[Attachment("own.png", "image/png", b"")])

    kept = without_surplus_files([own, *shots])

    assert (kept[0], kept[8:]) == (own, shots[7:])
    assert all("left out" in message.text and not message.files for message in kept[1:8])


def test_a_stop_sequence_spares_the_calls_before_it():
    first, made_up = call_block("Read", path="Result:"), call_block("Unknown")
    reply = replied(f"Look.\n{first}\nResult: rain\n{made_up}", stop=["Result:"])
    assert (reply.text.strip(), reply.stop_sequence) == ("Look.", None)
    assert [call.arguments for call in reply.calls] == [{"path": "Result:"}]

    reply = replied(f"Result: rain\n{made_up}", stop=["Result:"])
    assert (reply.text, reply.calls, reply.stop_sequence) == ("", [], "Result:")


def test_a_stop_sequence_is_for_the_words_that_the_caller_gets():
    assert replied("**a** b*c", format="plain", stop=["*"]).text == "a b"
    asked = {"messages": [user("Hi")], "stop": "\n", "response_format": {"type": "json_object"}}
    question = chat_completions.read(Fields(asked)).question
    assert (question.stop, question.ignored) == ([], ["stop"])


async def test_a_response_that_was_named_early_and_mended_can_be_continued(
    http, perplexity, monkeypatch
):
    monkeypatch.setattr(asgi, "STREAM_COMMITS_S", 0)
    perplexity.queue(Reply(call_block("unknown")), Reply("No call."))
    body = {"model": "perplexity", "tools": [{"type": "function", "name": "Read"}]}

    first = await http.post("/v1/responses", json=body | {"input": "One", "stream": True})
    previous = events_in(first.text)[-1][1]["response"]["id"]
    await http.post("/v1/responses", json=body | {"input": "Two", "previous_response_id": previous})

    assert (perplexity.prompts[2:], conversations(perplexity)) == (["Two"], 1)


async def test_the_chat_goes_on_after_escape(http, perplexity):
    body = {"model": "perplexity", "system": "Rules", "stream": True}
    perplexity.reply("So far it goes", Painted(), Gate())
    async with http.stream("POST", "/v1/messages", json=body | {"messages": [user("Long")]}) as r:
        async for piece in r.aiter_text():
            if "So far" in piece:
                break
    history = [user("Long"), {"role": "assistant", "content": "So far it"}, user("Be brief")]

    await http.post("/v1/messages", json=body | {"messages": history})

    assert (perplexity.prompts[1], conversations(perplexity)) == ("Be brief", 1)
    assert perplexity.generations[0].stopped


async def test_codex_and_its_namespaces(http, perplexity, monkeypatch):
    monkeypatch.setattr(asgi, "STREAM_COMMITS_S", 0)
    tools = [
        {"type": "namespace", "name": "functions", "tools": [{"type": "custom", "name": "exec"}]},
        {"type": "tool_search", "execution": "client"},
        {"type": "web_search"},
    ]
    history = [
        {"type": "additional_tools", "role": "developer", "tools": tools},
        {"type": "message", "role": "developer", "content": "Rules"},
        user("Go"),
        {"type": "configuration_update", "reasoning": {"effort": "low"}},
    ]
    perplexity.reply("First this.\n\n", call_block("exec", input="1 + 1"))
    perplexity.reply(call_block("tool_search", query="sky"))
    perplexity.reply(call_block("sky.weather", city="Oslo"))

    async def ask():
        body = {"model": "gpt-9", "input": history, "stream": True, "context_management": [{}]}
        headers = {"x-cdpchat-provider": "perplexity"}
        response = await http.post("/v1/responses", json=body, headers=headers)
        assert "input.configuration_update" in response.headers["x-cdpchat-ignored"]
        events = events_in(response.text)
        # The second of these is a keep-alive.
        assert [name for name, _ in events].count("response.in_progress") >= 2
        return events[-1][1]["response"]["output"]

    text, call = await ask()
    assert [call[key] for key in ("type", "namespace", "name", "input")] == [
        *("custom_tool_call", "functions", "exec", "1 + 1")
    ]
    done = {"type": "custom_tool_call_output", "call_id": call["call_id"], "output": "2"}
    history += [{"type": "item_reference", "id": text["id"]}, call, done]  # As Vercel's SDK does.
    (search,) = await ask()
    weather = {"type": "function", "name": "weather", "parameters": WEATHER}
    found = [{"type": "namespace", "name": "sky", "tools": [weather]}]
    history += [
        search,
        {"type": "tool_search_output", "call_id": search["call_id"], "tools": found},
    ]
    (call,) = await ask()

    assert (search["type"], search["arguments"]) == ("tool_search_call", {"query": "sky"})
    assert (call["namespace"], json.loads(call["arguments"])) == ("sky", {"city": "Oslo"})
    assert conversations(perplexity) == 1
    assert (
        perplexity.prompts[1] == '<tool_result call="1" name="functions.exec">\n2\n</tool_result>'
    )


@pytest.mark.parametrize("stream", [True, False])
async def test_a_stop_sequence_ends_the_text_and_the_site(http, perplexity, stream):
    perplexity.reply("Act: look\nObserv", Painted(), "ation: I made this up, ", Painted(), Gate())
    body = {"model": "perplexity", "stop_sequences": ["\nObservation:"], "stream": stream}

    with trio.fail_after(60):
        response = await http.post("/v1/messages", json=body | {"messages": [user("Go")]})

    if stream:
        deltas = [data["delta"] for _, data in events_in(response.text) if "delta" in data]
        text, ending = "".join(delta.get("text", "") for delta in deltas), deltas[-1]
    else:
        text, ending = response.json()["content"][0]["text"], response.json()
    assert (text, ending["stop_reason"]) == ("Act: look", "stop_sequence")
    history = [user("Go"), {"role": "assistant", "content": text}, user("Observation: rain")]
    await http.post(CHAT, json={"model": "perplexity", "messages": history})
    assert (perplexity.generations[0].stopped, conversations(perplexity)) == (True, 1)
    assert "I saw none of the rest" in perplexity.prompts[1]


async def test_a_side_request_goes_to_its_own_provider(http, perplexity, home):
    (home / "config.toml").write_text('[serve]\nside_provider = "demo"\n')
    title = {"role": "system", "content": "You are a title generator."}
    response = await http.post(CHAT, json={"model": "perplexity", "messages": [title, user("Hi")]})
    assert (response.json()["cdpchat"]["provider"], perplexity.prompts) == ("demo", [])


@pytest.mark.parametrize(
    ("system", "is_side"),
    [
        ("Generate a short title for this coding session.", True),
        ("You write one-line Git commit messages from diffs.", True),
        ("You write poems. Every film has a title.", False),
        ("Act as an expert software developer.", False),
    ],
)
def test_what_a_side_request_is(system, is_side):
    assert is_side_request(Question(system=[system], messages=[Message("user")])) == is_side


def test_codex_asks_for_a_title_by_a_schema_and_a_conversation_is_no_side_request():
    schema = {"properties": {"title": {}}, "required": ["title"]}
    title = Question(messages=[Message("user")], tools=[Tool("exec", "", {})], schema=schema)
    assert is_side_request(title)
    more = schema | {"properties": {"title": {}, "plot": {}}}
    for change in [{"schema": more}, {"previous_turn": "a"}, {"options": {"session": "a"}}]:
        assert not is_side_request(evolve(title, **change))


def test_fields_for_the_vendors_books_are_listed_and_a_webp_keeps_its_type():
    image = {"type": "image_url", "image_url": {"url": "data:image/webp;base64,AAAA"}}
    books = {"prompt_cache_options": {"mode": "a"}, "moderation": {"model": "b"}}
    chat = chat_completions.read(Fields({"messages": [user([image])], "stop": "END", **books}))
    other = responses.read(responses.recent_items(), Fields({"input": "Hi", **books}))
    theirs = messages.read(Fields({"messages": [user("Hi")], "diagnostics": {"a": 1}}))

    assert (chat.question.messages[0].files[0].name, chat.question.stop) == ("file.webp", ["END"])
    assert chat.question.ignored == other.question.ignored == list(books)
    assert theirs.question.ignored == ["diagnostics"]
