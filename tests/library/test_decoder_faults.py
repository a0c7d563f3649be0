"""Whatever goes wrong in a decoder, the page supplies the answer. Other bugs are told plainly."""

import json
import logging

import pytest

from cdpchat.browser.page import Page
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import TextDelta
from cdpchat_drivers.wire import Request
from tests.standins import File, Gate

from .support import Live, codes, failure

WHOLE = "First half, and the second half."


def crash(*arguments):
    raise KeyError("words of the user's")


def reader_of(name):
    return type(new_decoder(name).open(Request("/")))


async def assert_read_from_the_page(chat, site, turn):
    answer = await chat.result(turn.id)
    assert (answer.state, answer.text, answer.capture) == ("complete", WHOLE, "page")
    assert (codes(answer), site.prompts, site.stops) == (["WIRE_UNREADABLE"], ["Hello"], [])


@pytest.mark.parametrize(
    "fault", [crash, lambda *_: [TextDelta(None)], lambda *_: None], ids=["raises", "event", "none"]
)
async def test_a_decoder_that_fails_in_mid_answer(chat, perplexity, monkeypatch, caplog, fault):
    perplexity.reply("First half,", gate := Gate(), " and the second half.")
    turn = await chat.start("perplexity", "Hello")
    await Live(turn).until("First half")
    monkeypatch.setattr(reader_of("perplexity"), "feed", fault)
    gate.open()

    await assert_read_from_the_page(chat, perplexity, turn)
    (logged,) = [each.getMessage() for each in caplog.records if each.levelno == logging.ERROR]
    assert "the perplexity decoder failed with" in logged
    assert "user's" not in logged


@pytest.mark.parametrize("method", ["__init__", "open"])
async def test_a_decoder_that_fails_from_the_start(chat, perplexity, monkeypatch, method):
    perplexity.reply(WHOLE)
    monkeypatch.setattr(type(new_decoder("perplexity")), method, crash)

    await assert_read_from_the_page(chat, perplexity, await chat.start("perplexity", "Hello"))


async def test_a_decoder_that_cannot_read_the_send(chat, perplexity, monkeypatch):
    monkeypatch.setattr(type(new_decoder("perplexity")), "asked", crash)

    answer = await chat.ask("perplexity", "Hello")

    assert (answer.state, answer.text, perplexity.prompts) == ("complete", "Echo: Hello", ["Hello"])


async def test_a_decoder_that_cannot_read_an_uploads_report(chat, chatgpt, monkeypatch, tmp_path):
    monkeypatch.setattr(type(new_decoder("chatgpt")), "uploads_in", crash)
    (tmp_path / "notes.txt").write_text("Notes")

    answer = await chat.ask("chatgpt", "Hello", attachments=[tmp_path / "notes.txt"])

    assert answer.text == "Echo: Hello"
    assert list(chatgpt.messages[0].files) == [File("notes.txt", b"Notes")]


async def test_a_bug_in_one_of_the_tabs_tasks_is_named_and_logged(
    chat, perplexity, monkeypatch, caplog, home
):
    with monkeypatch.context() as patch:
        patch.setattr(Page, "take_report", crash)
        error = await failure(chat.ask("perplexity", "Hello"))

    assert (error.code, error.sent, perplexity.prompts) == ("INTERNAL_ERROR", "no", [])
    assert "KeyError" in error.message
    assert "STOP_UNCONFIRMED" not in error.message
    entry = json.loads((home / "log/cdpchat.jsonl").read_text())
    assert (entry["exception"], entry["frames"][-1].split()[-1]) == ("KeyError", "crash")
    assert "cdpchat.browser.page:" in caplog.text
    assert "user's" not in error.message + caplog.text + json.dumps(entry)
    assert (await chat.ask("perplexity", "Again")).text == "Echo: Again"
