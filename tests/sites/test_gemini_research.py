"""Gemini's Deep Research, through the library in a real Chromium."""

import json

import pytest

import cdpchat
from tests.frontends.support import posix_only
from tests.library.support import codes, failure
from tests.selection import matrix
from tests.standins import Source
from tests.standins.gemini.research import START, Research

TEA, MILK = Source("Tea", "https://tea.example/"), Source("Milk", "https://milk.example/")
REPORT = "# Tea\n\nIt grows on hills[1], and takes milk[1][2]."


@pytest.fixture
def run(gemini, site_file):
    site_file("gemini", min_interval_s=0, settle_s=0, research={"look_every_s": 0.3})
    gemini.research = Research(
        "# Tea\n\nIt grows on hills [cite: 8], and takes milk [cite: 3, 8].",
        {3: MILK, 8: TEA},
        [("Reading", "I am reading about hills.")],
    )
    return gemini.research


async def until_it_runs(turn):
    """The text of the events up to the first that tells of the run's progress."""
    told = []
    async for event in turn:
        if isinstance(event, cdpchat.TextDelta | cdpchat.TextReplace):
            told.append(event.text)
        elif "about hills" in getattr(event, "text", ""):
            return told
    raise AssertionError("The turn ended with no progress.")


@pytest.mark.parametrize("way", [None, matrix("apart")], ids=["stream", "channel"])
async def test_the_report_is_the_answer_and_holds_up_no_other_turn(gemini, run, cdp_url, home, way):
    gemini.options["channel"] = way
    gemini.faults.stop_delay_s = 0  # The page is then still busy when the plan's stream has ended.
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        turn = await chat.start("gemini", "Tea", mode="research", timeout_s=60)
        assert await until_it_runs(turn) == []
        gemini.research = None
        other = await chat.ask("gemini", "Meanwhile", timeout_s=20)
        run.done = True
        answer = await chat.result(turn.id)

    assert (answer.state, answer.text, codes(answer)) == ("complete", REPORT, [])
    assert [(s.index, s.title, s.url) for s in answer.sources] == [
        (1, TEA.title, TEA.url),
        (2, MILK.title, MILK.url),
    ]
    assert answer.conversation_url == gemini.address(gemini.generations[0].conversation)
    assert (other.text, gemini.prompts) == ("Echo: Meanwhile", ["Tea", START, "Meanwhile"])
    assert (gemini.messages[0].modes, gemini.stray_presses) == ({"research", "medium"}, [])


async def test_another_client_collects_the_report(gemini, run, cdp_url, home):
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        turn = await chat.start("gemini", "Tea", mode="research", timeout_s=60)
        await until_it_runs(turn)
    run.done = True
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        answer = await chat.result(turn.id)

    assert (answer.state, answer.text, len(answer.sources)) == ("complete", REPORT, 2)
    assert (gemini.prompts, gemini.stops) == (["Tea", START], [])


async def test_after_a_stop_the_same_client_collects_the_report(gemini, run, cdp_url, home):
    run.report += '\n\n<Hologram src="tea_1"/>'
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        turn = await chat.start("gemini", "Tea", mode="research", timeout_s=60)
        await until_it_runs(turn)
        await turn.stop()
        run.done = True
        answer = await chat.result(turn.id)

    assert (turn.answer.state, codes(turn.answer)) == ("stopped", ["STOP_UNCONFIRMED"])
    assert (answer.state, codes(answer)) == ("complete", ["REPORT_NOT_CAPTURED"])
    assert answer.text.startswith(f"{REPORT}\n\n[Not captured: ")
    assert answer.conversation_url in answer.text


async def test_a_question_in_place_of_a_plan_is_no_answer(gemini, run, cdp_url, home):
    gemini.research = None
    gemini.reply("Which tea do you mean?")
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        error = await failure(chat.ask("gemini", "Tea", mode="research", timeout_s=60))
    assert (error.code, error.partial_text) == ("INPUT_REQUIRED", "Which tea do you mean?")
    assert gemini.prompts == ["Tea"]


@pytest.mark.parametrize(
    "how", ["flag", pytest.param("hang-up", marks=[pytest.mark.matrix, posix_only])]
)
async def test_a_detached_run_has_begun_and_is_collected(
    gemini, run, cli, in_terminal, attached, how
):
    asked = ("ask", "gemini", "Tea", "--mode", "research")
    if how == "flag":
        left = json.loads((await cli(*asked, "--detach", "--json")).out)
        assert (left["state"], left["text"], left["warnings"]) == ("running", "", [])
    else:
        terminal = await in_terminal(*asked)
        await gemini.asked()
        terminal.stream.close()
        assert await terminal.process.wait() == 130
    assert gemini.prompts == ["Tea", START]
    (row,) = json.loads((await cli("sessions", "--json")).out)["sessions"]
    assert row["state"] == "detached"
    run.done = True
    answer = json.loads((await cli("result", "--json")).out)
    assert (answer["state"], answer["text"], answer["warnings"]) == ("complete", REPORT, [])
    assert (gemini.prompts, gemini.stops) == (["Tea", START], [])
