"""The official clients against stand-in sites in a real Chromium."""

import pytest
import trio

from cdpchat.api import asgi
from tests.contract.support import png
from tests.selection import cases, matrix
from tests.standins import Fail, Gate, Image, Painted, Refusal, Rewrite, Source, Sources, Thinking

from .support import PROTOCOLS, Chat, Messages, Responses, call_block, conversations

both = pytest.mark.parametrize("stream", [True, matrix(False)])
PAGES = [Source("Tea", "https://tea.example/"), Source("Milk", "https://milk.example/")]


def only(protocol):
    return pytest.mark.parametrize("api", [protocol], indirect=True)


def every_protocol(*default):
    """Run a test on these protocols by default, and on the others with --all."""
    return cases("api", {p.__name__: p for p in PROTOCOLS}, [p.__name__ for p in default])


@both
async def test_an_answer_with_sources_and_reasoning(api, perplexity, stream):
    gate = Gate()
    steps = [Thinking("Hm."), Sources(PAGES), "Tea [1] is a drink", gate if stream else "", "."]
    perplexity.reply(*steps, Rewrite("Tea [2] is a drink. Use `a[1]`."))

    reply = await api.ask("Tea?", stream=stream, on_text=lambda text: text and gate.open())

    assert (reply.text, reply.reasoning) == ("Tea is a drink. Use `a[1]`.", "Hm.")
    assert (reply.sources, perplexity.prompts) == ([page.url for page in PAGES], ["Tea?"])


@every_protocol(Messages)
async def test_a_conversation_goes_on_only_from_its_tip(api, perplexity):
    first = await api.ask("One", system="Be brief.")
    history = [api.user("One"), *first.said]
    await api.ask([*history, api.user("Two")], system="Be brief.")
    assert "Be brief." in perplexity.prompts[0]
    assert (perplexity.prompts[1], conversations(perplexity)) == ("Two", 1)

    await api.ask([*history, api.user("Another two")], system="Be brief.")
    assert conversations(perplexity) == 2
    assert all(part in perplexity.prompts[2] for part in ("Be brief.", first.text, "Another two"))


@both
async def test_a_coding_agents_tool_loop_is_honoured(api, claude, stream):
    system = "".join(f"Rule {number}: keep the code plain.\n" for number in range(900))
    options = {"model": "claude", "system": system, "stream": stream}
    options["tools"] = [api.tool(f"tool_{number}") for number in range(20)]
    claude.reply("Let me look.\n\n", call_block("tool_7", city="Oslo"))
    claude.reply(call_block("tool_19", city="Bergen"))
    claude.reply("Rain in both.")
    history, calls = [api.user("Weather?")], []

    while (reply := await api.ask(history, **options)).calls:
        ((call_id, *call),) = reply.calls
        calls.append((reply.text, *call))
        history += [*reply.said, api.result(call_id, "Rain")]

    assert calls == [
        ("Let me look.", "tool_7", {"city": "Oslo"}),
        ("", "tool_19", {"city": "Bergen"}),
    ]
    assert (reply.text, conversations(claude)) == ("Rain in both.", 1)
    assert "Rule 899" in claude.prompts[0]
    assert "tool_19" in claude.prompts[0]
    assert claude.prompts[1] == '<tool_result call="1" name="tool_7">\nRain\n</tool_result>'


@both
@every_protocol(Chat)
async def test_a_malformed_call_is_mended_once(api, perplexity, stream):
    bad, good = call_block("weather", town="Oslo"), call_block("weather", city="Oslo")
    for text in (f"Let me look.\n\n{bad}", good, bad, bad):
        perplexity.reply(text)
    options = {"tools": [api.tool("weather")], "stream": stream}

    mended = await api.ask("Weather?", **options)
    ((call_id, *call),) = mended.calls
    history = [api.user("Weather?"), *mended.said, api.result(call_id, "Rain")]
    spoilt = await api.ask(history, **options)

    assert (call, mended.text) == (["weather", {"city": "Oslo"}], "Let me look." * stream)
    assert "'city' is a required property" in perplexity.prompts[1]
    assert spoilt.calls == []
    assert spoilt.text.startswith(f"{bad}\n\n[cdpchat] No tool was run, because")
    assert (len(perplexity.prompts), conversations(perplexity)) == (4, 1)


@every_protocol(Responses)
async def test_an_image_becomes_an_attachment(api, perplexity):
    await api.ask([api.image(png(7)), api.user("What is it?")])
    assert [file.data for file in perplexity.messages[0].files] == [png(7)]


@only(Chat)
async def test_what_is_too_long_to_type_goes_as_a_file(api, gemini):
    await api.ask("Go", model="gemini", system="A long rule.\n" * 4000)
    (message,) = gemini.messages
    assert message.prompt.endswith("Go")
    assert message.files[0].data.count(b"A long rule.") == 4000


@only(Chat)
async def test_output_formats(api, perplexity, gemini):
    async def ask(form, reply, **options):
        perplexity.reply(reply)
        return (await api.ask("?", extra_body={"outputFormat": form}, **options)).text

    assert await ask("plain", "# A\n\n- **b** [c](https://c.example)", stream=True) == (
        "A\n\n- b c (https://c.example)"
    )
    assert await ask("json", 'Sure:\n\n```json\n{"a": [1]}\n```', stream=True) == '{"a": [1]}'
    schema = {"type": "json_schema", "json_schema": {"name": "n", "schema": {"required": ["b"]}}}
    with pytest.raises(api.sdk.InternalServerError, match="fits the schema"):
        await ask("json", '{"a": 1}', response_format=schema)
    gemini.reply("Here.", Image(png(9)))
    reply = await api.ask("Draw", model="gemini", extra_body={"outputFormat": "image"})
    assert reply.text.startswith("![image](data:image/png;base64,")


@only(Responses)
async def test_previous_response_id(api, perplexity):
    first = await api.ask("One", stream=True)
    await api.ask("Two", previous_response_id=first.id)
    with pytest.raises(api.sdk.NotFoundError, match="cannot branch"):
        await api.ask("Another two", previous_response_id=first.id)
    assert (perplexity.prompts, conversations(perplexity)) == (["One", "Two"], 1)


@pytest.mark.parametrize("stream", [matrix(True), False])
async def test_each_failure_is_the_right_exception(api, perplexity, stream):
    async def fails(kind, code, prompt="Hello", **options):
        with pytest.raises(getattr(api.sdk, kind)) as caught:
            await api.ask(prompt, stream=stream, **options)
        assert caught.value.response.json()["error"]["code"] == code
        return caught.value.response

    await fails("BadRequestError", "BLOCKED_BY_POLICY", system=f"Use ghp_{'a1B2' * 9}")
    await fails("NotFoundError", "MODEL_UNAVAILABLE", model="nowhere")
    await fails("NotFoundError", "MODEL_UNAVAILABLE", model="perplexity/Nothing")
    perplexity.queue(Refusal(500))
    await fails("InternalServerError", "SITE_ERROR")
    perplexity.reply(Gate())
    await fails("InternalServerError", "PROMPT_TIMEOUT", extra_body={"timeout_s": 1})
    perplexity.faults.wall = "sign_in"
    await fails("AuthenticationError", "AUTH_REQUIRED", "Anyone there?")
    perplexity.faults.wall = None
    perplexity.queue(Refusal(429, 30))
    assert (await fails("RateLimitError", "RATE_LIMITED", "More")).headers["retry-after"] == "30"
    assert len(perplexity.prompts) == 3


@pytest.mark.parametrize(
    ("step", "code"), [(Fail("error"), "SITE_ERROR"), matrix(Rewrite("No."), "took back")]
)
async def test_a_failure_after_streaming_began_is_never_text(api, perplexity, step, code):
    gate, heard = Gate(), []
    perplexity.reply("Yes, it is so and", gate, step)
    with pytest.raises(api.sdk.APIError) as caught:
        await api.ask("?", stream=True, on_text=lambda t: t and (heard.append(t), gate.open()))
    assert code in f"{caught.value} {caught.value.body}"
    assert "".join(heard) == "Yes, it is so"


@every_protocol(Chat)
async def test_a_timeout_stops_the_site_and_the_retries_send_nothing(api, perplexity):
    await api.ask("Warm up")
    perplexity.reply("So far", Painted(), Gate())
    with pytest.raises(api.sdk.ConflictError, match="not sent again"):
        await api.ask("Think", timeout=5)
    assert (perplexity.prompts[1:], perplexity.generations[1].stopped) == (["Think"], True)


@both
@every_protocol(Messages)
async def test_keep_alives_cover_long_thinking(api, perplexity, monkeypatch, stream):
    for name in ("KEEP_ALIVE_S", "STREAM_COMMITS_S", "BODY_COMMITS_S"):
        monkeypatch.setattr(asgi, name, 0.2)
    perplexity.reply(gate := Gate(), "Done.")

    async def think():
        await gate.reached()
        await trio.sleep(4)  # The silence is the fault.
        gate.open()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(think)
        assert (await api.ask("Think", stream=stream, timeout=3)).text == "Done."


async def test_models(api):
    listed = await trio.to_thread.run_sync(lambda: list(api.client.models.list()))
    assert {"demo", "claude"} <= {model.id for model in listed}
