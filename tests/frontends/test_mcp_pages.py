"""Every result fits what clients pass on, and loses nothing. The sites are scripted."""

import json
import math
import re
from contextlib import asynccontextmanager, closing

import pytest
from attrs import asdict

from cdpchat import Policy, ReasoningDelta, SiteError, Source, SourcesUpdate, TextReplace
from cdpchat.chat.scheduler import open_scheduler
from cdpchat.chat.service import Service, open_service
from cdpchat.mcp import results
from cdpchat.store.log import Log
from cdpchat.store.store import Store
from cdpchat.testing import Delay, Script
from cdpchat.testing.backend import _Backend

TEXTS = {
    "plain": "A word or two. " * 7000,
    "quotes": '"\\' * 20_000,
    "lines": "a\n" * 20_000,
    "controls": "\x01" * 20_000,
    "wide": "日本語😀" * 10_000,
}
SOURCES = [Source(n, f'Title "{n}" 日本語', f"https://example.com/{n}") for n in range(1, 600)]


class Caller:
    """The official client, which holds each result to its schema. This holds it to its size."""

    def __init__(self, client, limit):
        self.client, self.limit = client, limit

    async def result(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert len(result.model_dump_json(by_alias=True).encode()) <= self.limit
        assert result.content[0].text.count("\n") < 2000
        return result

    async def call(self, tool, **arguments):
        return (await self.result(tool, **arguments)).structured_content

    async def follow(self, advice):
        """Make the call that a result names."""
        pairs = re.findall(r"(\w+)=([^,)]+)", advice)
        value = await self.call("get_chat_result", **{k: json.loads(v) for k, v in pairs})
        return value.get("error", value)

    async def whole(self, first):
        """A result with all that its `more` and its `next` lead to."""
        whole, page = dict(first), first
        if "more" in first:
            rest = await self.whole(await self.follow(first["more"]))
            for key, end in json.loads(rest["text"]).items():
                whole[key] = whole[key] + end if key in whole else end
        while "next" in page:
            page = await self.follow(page["next"])
            for key in {"text", "reasoning", "partial_text", "sources"} & page.keys():
                whole[key] += page[key]
        return whole


@asynccontextmanager
async def calling(service, name="a program", limit=30_000):
    import mcp  # Slow to import, and most tests do without.

    from cdpchat.mcp.server import build_server

    info = mcp.types.Implementation(name=name, version="1")
    async with mcp.Client(build_server(service), client_info=info) as client:
        yield Caller(client, limit)


@asynccontextmanager
async def scripted(script, *client):
    with closing(Store()) as store:
        async with (
            open_scheduler(_Backend(script, Policy(), store, Log())) as scheduler,
            calling(Service(None, scheduler), *client) as caller,
        ):
            yield caller


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
async def test_a_long_answer_with_long_reasoning_and_many_sources(text):
    script = Script().reply("a", ReasoningDelta(text[::-1]), SourcesUpdate(SOURCES), text)
    async with scripted(script) as caller:
        first = await caller.call("ask_web_chat", provider="a", prompt="?")
        whole = await caller.whole(first)
    assert first["text"] and first["sources"] and first["warnings"][0]["code"] == "PAGED"
    assert (whole["text"], whole["reasoning"]) == (text, text[::-1])
    assert whole["sources"] == list(map(asdict, SOURCES))


async def test_one_source_that_is_larger_than_a_page():
    source = Source(1, "Title", "https://example.com/" + "x" * 100_000)
    async with scripted(Script().reply("a", SourcesUpdate([source]), "Short.")) as caller:
        whole = await caller.whole(await caller.call("ask_web_chat", provider="a", prompt="?"))
    assert (whole["text"], whole["sources"]) == ("Short.", [asdict(source)])


@pytest.mark.parametrize(
    ("client", "limit"),
    [
        ("claude-code", 30_000),
        ("codex-mcp-client", 12_000),
        ("gemini-cli-mcp-client", 30_000),
        ("opencode", 30_000),
    ],
)
async def test_an_agent_is_told_each_thing_once(client, limit):
    async with scripted(Script().reply("a", TEXTS["plain"]), client, limit) as caller:
        assert not any(tool.output_schema for tool in (await caller.client.list_tools()).tools)
        first = await caller.result("ask_web_chat", provider="a", prompt="?")
        text, facts = first.content[0].text.split("\n\n")
        facts = json.loads(facts)
        second = await caller.result(
            "get_chat_result", turn_id=facts["turn_id"], offset=facts["next_offset"]
        )
    assert (first.structured_content, len(first.content)) == (None, 1)
    assert TEXTS["plain"].startswith(text + second.content[0].text.split("\n\n")[0])
    assert len(text) > limit - 1500
    assert facts["conversation_url"] not in second.content[0].text


async def test_a_failure_with_a_long_message_and_much_text():
    failure = SiteError(TEXTS["quotes"], sent="yes")
    async with scripted(Script().reply("a", TEXTS["wide"], failure)) as caller:
        result = await caller.result("ask_web_chat", provider="a", prompt="?")
        whole = await caller.whole(result.structured_content["error"])
    assert result.is_error
    assert (whole["message"], whole["partial_text"]) == (TEXTS["quotes"], TEXTS["wide"])


@pytest.mark.parametrize(("count", "name"), [(3, "a"), (20, "a" * 150)], ids=["few", "crowded"])
async def test_compared_answers_share_a_result(count, name):
    script, names = Script(), [f"{name}{number}" for number in range(count)]
    script.reply(names[0], "Short.")
    for each in names[1:]:
        script.reply(each, SourcesUpdate(SOURCES[:80]), each + TEXTS["plain"][:20_000])
    async with scripted(script) as caller:
        compared = await caller.call("compare_web_chats", providers=names, prompt="?")
        assert ("more" in compared) == (count == 20)
        compared = await caller.whole(compared)
        assert (await caller.whole(compared[names[0]]))["text"] == "Short."
        for each in names[1:]:
            whole = await caller.whole(compared[each])
            assert (whole["text"], len(whole["sources"])) == (each + TEXTS["plain"][:20_000], 80)


async def test_a_program_may_still_give_a_model_for_each_provider():
    script = Script().reply("a", "One").reply("b", "Two")
    async with scripted(script) as caller:
        asked = {"providers": ["a", "b"], "prompt": "?"}
        refused = await caller.call("compare_web_chats", **asked, model={"a": 1})
        await caller.call("compare_web_chats", **asked, model={"a": "Big"})
    assert refused["error"]["code"] == "INVALID_REQUEST"
    assert {sent.provider: sent.model for sent in script.sent} == {"a": "Big", "b": None}


async def test_stopping_many_turns_and_listing_them():
    async with scripted(Script().reply("a", TEXTS["plain"], Delay(math.inf))) as caller:
        for number in range(90):
            asked = {"prompt": f"Question {number}", "session": "日" * 200}
            await caller.call("ask_web_chat", provider="a", wait_s=0, **asked)
        listed = await caller.call("list_chat_sessions")
        assert len(listed["sessions"]) < len((await caller.whole(listed))["sessions"]) == 90
        stopped = await caller.call("cancel_chat", session="日" * 200)
        first, *others = (await caller.whole(stopped))["stopped"]
        assert ((await caller.whole(first))["text"], len(others)) == (TEXTS["plain"], 89)


async def test_a_poll_gets_only_what_is_new(autojump_clock):
    script = Script().reply(
        "a",
        *(ReasoningDelta("Hm."), SourcesUpdate(SOURCES[:1]), "One.", Delay(60)),
        *(SourcesUpdate(SOURCES[:2]), " Two.", Delay(90)),
        *(TextReplace("Uno."), Delay(45), TEXTS["plain"]),
    )
    async with scripted(script) as caller:
        polls = [await caller.call("ask_web_chat", provider="a", prompt="?")]
        while polls[-1]["state"] == "running":
            polls.append(await caller.follow(polls[-1]["next"]))
        ending = await caller.whole(polls.pop())
        again = await caller.whole(await caller.call("get_chat_result", turn_id=ending["turn_id"]))
        refused = await caller.call("get_chat_result", turn_id=ending["turn_id"], since="1")
    assert [(p["text"], p["reasoning"], len(p["sources"]), p.get("rewritten")) for p in polls] == [
        ("One.", "Hm.", 1, None),
        (" Two.", "", 1, None),
        ("", "", 0, None),
        ("Uno.", "", 0, ["text"]),
    ]
    assert (ending["text"], ending["reasoning"], ending["sources"]) == (TEXTS["plain"], "", [])
    assert (again["text"], again["reasoning"]) == ("Uno." + TEXTS["plain"], "Hm.")
    assert refused["error"]["code"] == "INVALID_REQUEST"


async def test_polls_lose_nothing_of_a_running_turn_that_is_longer_than_a_page(autojump_clock):
    steps = ReasoningDelta(TEXTS["lines"]), SourcesUpdate(SOURCES), TEXTS["wide"], Delay(200), "."
    async with scripted(Script().reply("a", *steps)) as caller:
        polls = [await caller.call("ask_web_chat", provider="a", prompt="?")]
        while polls[-1]["state"] == "running":
            polls.append(await caller.follow(polls[-1]["next"]))
        polls[-1] = await caller.whole(polls[-1])
    assert "".join(poll["text"] for poll in polls) == TEXTS["wide"] + "."
    assert "".join(poll["reasoning"] for poll in polls) == TEXTS["lines"]
    assert [source for poll in polls for source in poll["sources"]] == list(map(asdict, SOURCES))


async def test_reasoning_can_be_left_out_of_every_page():
    script = Script().reply("a", ReasoningDelta(TEXTS["wide"]), TEXTS["plain"])
    async with scripted(script) as caller:
        asked = {"provider": "a", "prompt": "?", "include_reasoning": False}
        whole = await caller.whole(await caller.call("ask_web_chat", **asked))
    assert (whole["text"], whole["reasoning"]) == (TEXTS["plain"], "")


async def test_a_large_preview_and_a_refusal_with_many_findings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(results, "MAX_RESTS", 1)
    (tmp_path / "big.txt").write_text(TEXTS["plain"])
    prompt = "\n".join(f"Write to jane{number}@gmail.com." for number in range(500))
    asked = {"prompt": prompt, "context_files": ["big.txt"]}
    async with open_service(confined=True) as service, calling(service) as caller:
        report = await service.preview(prompt, ["big.txt"], [])
        first = await caller.call("preview_payload", **asked)
        whole = await caller.whole(first)
        assert (whole["findings"], len(whole["redacted"])) == (
            report["findings"],
            report["characters"],
        )
        assert TEXTS["plain"] in whole["redacted"]
        assert (len(report["findings"]), first["files"][0]["name"]) == (500, "big.txt")
        assert "redacted" not in await caller.call("preview_payload", **asked, include_text=False)
        refusal = (await caller.call("ask_web_chat", provider="perplexity", **asked))["error"]
        assert (await caller.whole(refusal))["findings"] == report["findings"]
        assert (await caller.follow(first["more"]))["code"] == "NOT_FOUND"
