"""Deep Research on ChatGPT, through the library in a real Chromium."""

import json

import pytest

import cdpchat
from tests.library.support import codes, failure
from tests.selection import matrix
from tests.standins import Fail, Gate, Source, Sources, Thinking

PAGES = [Source("Tides", "https://tides.example/a"), Source("Moon", "https://moon.example/b")]
REPORT = "# Tides\n\nThe moon[1] pulls[2]."
PROMPT = "Why a_b *tides*?\n\n```\nx\n```"
RESEARCH = {"mode": "research", "timeout_s": 60}


@pytest.fixture
async def chat(chatgpt, cdp_url, home, site_file):
    site_file("chatgpt", min_interval_s=0, settle_s=0, research={"look_every_s": 0.3})
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client


async def until_progress(events, words):
    seen = []
    async for event in events:
        seen.append(event)
        if words in getattr(event, "text", ""):
            return seen
    raise AssertionError(f"the turn ended without {words!r}")


async def test_the_report_is_the_answer_and_other_turns_run_meanwhile(chat, chatgpt):
    gate = Gate()
    chatgpt.reply(Thinking("Read the tables"), gate, Sources(PAGES), REPORT)

    async with chat.stream("chatgpt", PROMPT, **RESEARCH) as turn:
        events = aiter(turn)
        seen = await until_progress(events, "Read the tables")
        other = await chat.ask("chatgpt", "Meanwhile", timeout_s=30)
        gate.open()
        seen += [event async for event in events]

    answer = turn.answer
    assert (answer.state, answer.text, codes(answer)) == ("complete", REPORT, [])
    assert [(s.index, s.url) for s in answer.sources] == [(1, PAGES[0].url), (2, PAGES[1].url)]
    texts = [e.text for e in seen if isinstance(e, cdpchat.TextDelta | cdpchat.TextReplace)]
    assert texts == [REPORT]
    assert (other.text, chatgpt.prompts) == ("Echo: Meanwhile", [PROMPT, "Meanwhile"])
    assert ["research" in message.modes for message in chatgpt.messages] == [True, False]
    assert chatgpt.stray_presses == []


async def test_a_second_client_collects_the_report(chat, chatgpt, cdp_url, home):
    gate = Gate()
    chatgpt.reply(Thinking("Read the tables"), gate, Sources(PAGES), REPORT)
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as first:
        turn = await first.start("chatgpt", "Why tides?", **RESEARCH)
        await until_progress(aiter(turn), "Read the tables")
        gate.open()

        answer = await chat.result(turn.id)

    assert (answer.state, answer.text, len(answer.sources)) == ("complete", REPORT, 2)
    assert (chatgpt.prompts, chatgpt.stops) == (["Why tides?"], [])


@pytest.mark.parametrize(
    ("step", "code"),
    [
        pytest.param(Fail("error"), "SITE_ERROR", id="failed"),
        matrix(Fail("rate_limit"), "RATE_LIMITED", id="limited"),
        matrix("Which sea?", "INPUT_REQUIRED", id="a question"),
    ],
)
async def test_a_run_with_no_report_is_an_error(chat, chatgpt, step, code):
    chatgpt.clarifies = isinstance(step, str)
    chatgpt.reply(step)

    error = await failure(chat.ask("chatgpt", "Why tides?", **RESEARCH))

    assert (error.code, error.sent) == (code, "yes")
    assert (error.partial_text or None) == (step if chatgpt.clarifies else None)


async def test_a_temporary_chat_has_no_research(chat, chatgpt):
    error = await failure(chat.ask("chatgpt", "Why tides?", temporary=True, **RESEARCH))

    assert (error.sent, chatgpt.prompts) == ("no", [])


async def test_research_in_a_follow_up_leaves_the_users_draft_alone(chat, chatgpt):
    chatgpt.faults.saves_drafts, chatgpt.faults.draft_delay_s = True, 0
    chatgpt.draft = "My own words"

    first = await chat.ask("chatgpt", "One", timeout_s=30)
    second = await chat.ask("chatgpt", "Two", session=first.session, **RESEARCH)
    await chat.ask("chatgpt", "Three", session=first.session, timeout_s=30)

    assert (second.text, codes(second)) == ("Echo: Two", ["DRAFT_SET_ASIDE"])
    assert chatgpt.prompts == ["One", "Two", "Three"]
    assert ["research" in message.modes for message in chatgpt.messages] == [False, True, False]
    await chatgpt.until(lambda: chatgpt.draft == "My own words")


@pytest.mark.parametrize("clarifies", [True, matrix(False)])
async def test_only_a_run_that_has_begun_is_detached(chat, chatgpt, cli, attached, clarifies):
    chatgpt.clarifies, gate = clarifies, Gate()
    chatgpt.reply(*["Which sea?"] if clarifies else [Thinking("Hm"), gate, Sources(PAGES), REPORT])

    done = await cli("ask", "chatgpt", "Why tides?", "--mode", "research", "--detach", "--json")

    if clarifies:
        error = json.loads(done.out)["error"]
        assert (error["code"], error["partial_text"]) == ("INPUT_REQUIRED", "Which sea?")
    else:
        assert json.loads(done.out)["state"] == "running"
        gate.open()
        assert (await cli("result")).out.startswith(REPORT)
    assert (chatgpt.prompts, chatgpt.stops) == (["Why tides?"], [])
