"""The trace tells what a turn did, and holds nothing that anybody said."""

import json
import logging
import re

import pytest
import trio

import cdpchat.testing
from tests.library.conftest import chat
from tests.library.support import Live, failure
from tests.standins import Fail, Garble, Gate, Source, Sources, Thinking
from tests.standins.catalog import NAMES

from .support import read_until

__all__ = ["chat"]

MARK = "zq9mark"  # In everything that must stay out of the trace.


def assert_in_order(trace, *steps):
    pattern = ".*".join(map(re.escape, steps))
    assert re.search(pattern, trace, re.DOTALL), trace


@pytest.fixture
def traced(caplog):
    caplog.set_level(logging.DEBUG, "cdpchat")
    return lambda: "\n".join(r.getMessage() for r in caplog.records if r.name == "cdpchat")


@pytest.mark.parametrize("name", [name for name in NAMES if name != "plain"])
async def test_a_turn_is_traced_step_by_step_with_nothing_that_was_said(
    chat, traced, request, site_file, tmp_path, name
):
    site = request.getfixturevalue(name)
    site_file(name, url=f"{site.url}?token={MARK}", min_interval_s=0, settle_s=0)
    source = Source(f"{MARK} title", f"https://{MARK}.example.org/?key={MARK}")
    site.reply(Thinking(f"{MARK} thought"), Sources([source]), f"{MARK} answer[1]")
    (file := tmp_path / f"{MARK}.txt").write_text(f"{MARK} contents")
    way = "attachments" if site.features.uploads else "context_files"

    answer = await chat.ask(name, f"{MARK} prompt", session=MARK, **{way: [file]})

    assert MARK in answer.text
    assert_in_order(
        traced(),
        "phase: queued",
        "phase: opening",
        *(["phase: uploading"] if site.features.uploads else []),
        "selector: page.composer matched ",
        "Send.NO -> UNKNOWN",
        *([] if name == "grok" else ["gate: let our send out"]),  # A socket cannot be held.
        "end: the stream's own signal",
        "result: complete, sent yes",
    )
    assert all(re.match(rf"{name} {answer.turn_id} \+\d", line) for line in traced().splitlines())
    assert MARK not in traced()
    assert site.generations[0].conversation not in traced()


async def test_turns_that_go_wrong_are_traced_with_nothing_that_was_said(chat, traced, perplexity):
    perplexity.reply(f"{MARK} first", Garble(), f" {MARK} second")
    perplexity.reply(f"{MARK} so far", Gate())
    perplexity.reply(Fail("rate_limit"))

    await chat.ask("perplexity", MARK)
    async with chat.stream("perplexity", MARK) as turn:
        await Live(turn).until("so far")
    await failure(chat.ask("perplexity", MARK))
    await failure(chat.ask("perplexity", MARK, model=MARK))

    assert_in_order(
        traced(),
        "end: COMPLETE, by the signs",
        "warning: WIRE_",
        "stop: pressed the control",
        "result: stopped",
        "result: RATE_LIMITED, sent yes",
        "result: MODEL_UNAVAILABLE, sent no",
    )
    assert MARK not in traced()


async def test_a_bug_is_logged_by_its_type_and_frames_without_its_values(traced, monkeypatch):
    def crash(*arguments):
        raise ExceptionGroup(MARK, [ValueError(MARK)])

    monkeypatch.setattr("cdpchat.testing.backend.next_reply", crash)
    async with cdpchat.testing.connect(cdpchat.testing.Script().reply("site", "x")) as chat:
        error = await failure(chat.ask("site", MARK))

    assert (error.code, "ValueError at" in error.message) == ("INTERNAL_ERROR", True)
    assert_in_order(traced(), "failed with ValueError", "cdpchat.chat.task:", "<locals>.crash")
    assert MARK not in traced() + error.message


async def test_verbose_writes_to_standard_error_alone(cli, attached, perplexity):
    quiet = await cli("ask", "perplexity", "--", "--verbose")
    loud = await cli("--verbose", "ask", "perplexity", MARK, "--json")

    assert (quiet.out, quiet.err) == ("Echo: --verbose\n", "")
    assert json.loads(loud.out)["text"] == f"Echo: {MARK}"
    assert_in_order(loud.err, "trace: cdpchat ", "gate: let our send out", "result: complete")
    assert MARK not in loud.err


async def test_a_server_traces_its_turns_and_not_its_token(
    spawn, attached, perplexity, monkeypatch
):
    import openai  # Slow to import.

    monkeypatch.setenv("CDPCHAT_TOKEN", token := MARK * 5)
    server = await spawn("serve", "--port", "0", "--verbose")
    url = re.search(r"http://[\d.:]+", (await read_until(server.stdout, b"/mcp")).decode())[0]

    def ask():
        with openai.OpenAI(base_url=f"{url}/v1", api_key=token) as client:
            client.responses.create(model="perplexity", input=MARK, extra_query={MARK: MARK})

    await trio.to_thread.run_sync(ask)
    assert MARK.encode() not in await read_until(server.stderr, b"result: complete")
