"""Gemini over its WebChannel, through the library in a real Chromium."""

import base64
import json
import logging
import re
from contextlib import suppress

import pytest

import cdpchat
from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Drop, Fail, Gate, Handoff, Painted, Source, Sources, Thinking
from tests.standins.gemini import wire

TEA = Source("Tea", "https://tea.example/")


@pytest.fixture
async def chat(gemini, cdp_url, home):
    gemini.options["channel"] = "apart"
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client


@pytest.mark.parametrize("way", ["apart", matrix("together"), matrix("early")])
async def test_an_answer_and_a_follow_up_come_by_wire(chat, gemini, way):
    gemini.options["channel"], gemini.account = way, 1
    gemini.reply(Thinking("Hmm."), Sources([TEA]), "Thé is **hot**", ".[1]")

    first = await chat.ask("gemini", "Thé + 🍵?", timeout_s=20)
    again = await chat.ask("gemini", "More", session=first.session, timeout_s=20)

    assert (first.text, first.reasoning, again.text) == ("Thé is **hot**.[1]", "Hmm.", "Echo: More")
    assert [source.url for source in first.sources] == [TEA.url]
    for answer, generation in zip((first, again), gemini.generations, strict=True):
        assert (answer.state, answer.capture, codes(answer)) == ("complete", "wire", [])
        assert answer.model == "3.5 Flash-Lite"
        assert answer.conversation_url == gemini.address(generation.conversation)
    assert again.conversation_url == first.conversation_url
    assert gemini.prompts == ["Thé + 🍵?", "More"]
    assert {"open", "settings", "close", "terminate"} < set(gemini.channel.jobs)
    assert len(gemini.page_loads) == 1


async def test_a_session_that_opened_before_the_turn_still_gives_the_answer(chat, gemini):
    gemini.options["channel"] = "ahead"
    first = await chat.ask("gemini", "One", timeout_s=20)
    again = await chat.ask("gemini", "Two", session=first.session, timeout_s=30)

    assert (again.state, again.text, gemini.prompts) == ("complete", "Echo: Two", ["One", "Two"])


async def test_a_stop(chat, gemini):
    gemini.reply("Up to here.", Gate())
    async with chat.stream("gemini", "Go", timeout_s=20) as turn:
        await Live(turn).until("here.")
        await turn.stop()
    assert (turn.answer.state, turn.answer.text) == ("stopped", "Up to here.")
    assert (len(gemini.stops), turn.answer.capture, codes(turn.answer)) == (1, "wire", [])


async def test_a_second_send_is_held_and_an_altered_prompt_is_noticed(chat, gemini):
    gemini.options["repeats_prompt"] = gemini.faults.alters_prompt = True
    gemini.reply("One", Painted(), " answer", Painted(), ".")
    answer = await chat.ask("gemini", "HalfRest", timeout_s=20)
    assert (answer.text, codes(answer)) == ("One answer.", ["PROMPT_ALTERED"])
    assert gemini.prompts == ["Half"]


@pytest.mark.parametrize("cut", [Drop(), matrix(Handoff())], ids=["broken", "ended"])
async def test_the_reply_outlasts_the_response_that_began_it(chat, gemini, cut):
    gemini.reply("First", Painted(), cut, " and last.")
    answer = await chat.ask("gemini", "Go", timeout_s=20)
    assert (answer.text, answer.capture, codes(answer)) == ("First and last.", "wire", [])
    assert gemini.channel.jobs.count("listen") == 2


async def test_settings_in_a_request_of_their_own_are_checked(chat, gemini, site_file):
    site_file("gemini", min_interval_s=0, settle_s=0, temporary={"shows": ["body"]})
    error = await failure(chat.ask("gemini", "Secret", temporary=True, timeout_s=20))
    assert (error.sent, gemini.prompts) == ("no", [])
    assert "ordinary chat" in str(error)


async def test_a_limit(chat, gemini):
    gemini.reply(Fail("rate_limit"))
    assert (await failure(chat.ask("gemini", "Go", timeout_s=20))).code == "RATE_LIMITED"


def shows_town(data):
    """As it is, or in base64 from any offset."""
    readings = [data]
    for run in re.findall(rb"[A-Za-z0-9+/]{12,}", data):
        for start in range(4):
            with suppress(ValueError):
                readings.append(base64.b64decode(run[start:] + b"A=="))
            with suppress(ValueError):
                readings.append(base64.b64decode(run[start:] + b"=="))
    return any(wire.TOWN.encode() in reading for reading in readings)


@pytest.mark.usefixtures("attached")
async def test_the_users_location_is_written_nowhere(gemini, cli, home, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "cdpchat")
    gemini.options["channel"] = "apart"
    gemini.reply("A fox ", "takes a nap.")
    saved = tmp_path / "saved"
    saved.mkdir()

    runs = [
        await cli("doctor", "gemini", "--probe", "--record", saved, "--report", saved / "report"),
        await cli("ask", "gemini", "Hello", "--json"),
        await cli("replay", "gemini", saved / "gemini-stream.txt", "--json"),
    ]

    replayed = json.loads(runs[-1].out)
    assert (replayed["state"], replayed["text"]) == ("complete", "A fox takes a nap.")
    assert json.loads(runs[1].out)["capture"] == "wire"
    assert shows_town(json.dumps(gemini.channel.written).encode())
    files = [path for folder in (home, saved) for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if shows_town(path.read_bytes())] == []
    assert not shows_town(f"{runs}{caplog.text}".encode())
