"""Turns, stops and pacing that cross from one process to another."""

import json

import pytest
import trio

import cdpchat
from cdpchat.chat import queue
from tests.frontends.support import call, open_client, read_until
from tests.library.support import failure
from tests.standins import Gate

from .support import WHOLE, every_site, held_reply, killed_mid_answer

pytestmark = pytest.mark.usefixtures("attached")


@pytest.mark.lengthy
async def test_each_of_three_processes_gets_its_own_answer_though_one_is_killed(
    perplexity, chromium, spawn, cli
):
    users = await chromium.open_tab(perplexity.url)
    await chromium.until(users, "document.querySelector('#ask-input')")
    await chromium.evaluate(users, "window.untouched = true")
    gate = held_reply(perplexity)
    doomed = await spawn("ask", "perplexity", "Terminal", "--stream", "--no-stdin")
    await read_until(doomed.stdout, b"First half")

    async with open_client() as one, open_client() as two:
        ask = {"provider": "perplexity", "wait_s": 0}
        first = await call(one, "ask_web_chat", prompt="One", **ask)
        unwanted = await call(one, "ask_web_chat", prompt="Never", **ask)
        second = await call(two, "ask_web_chat", prompt="Two", **ask)
        listed = (await call(two, "list_chat_sessions"))["sessions"]
        assert [row["state"] for row in listed] == ["running", "queued", "queued", "queued"]
        await call(two, "cancel_chat", turn_id=unwanted["turn_id"])
        doomed.kill()

        assert (await call(one, "get_chat_result", turn_id=first["turn_id"]))["text"] == "Echo: One"
        assert (await call(two, "get_chat_result", turn_id=second["turn_id"]))[
            "text"
        ] == "Echo: Two"

    gate.open()
    assert (await cli("result", listed[0]["turn_id"])).out == WHOLE + "\n"
    assert (perplexity.prompts, perplexity.stops) == (["Terminal", "One", "Two"], [])
    assert await chromium.evaluate(users, "window.untouched")
    assert len(await chromium.tabs(perplexity.url)) == 2


@every_site("claude")
async def test_a_killed_process_leaves_its_own_answer_and_no_other(site, spawn, cli, chat):
    gate, turn_id = await killed_mid_answer(spawn, cli, site, "--session", "notes")
    gate.open()
    await site.idle()
    later = await chat.ask(site.name, "Question", session="notes")

    answer = await chat.result(turn_id)

    assert (answer.state, answer.text, later.text) == ("complete", WHOLE, "Echo: Question")
    assert answer.conversation_url == later.conversation_url
    has_history = site.name != "plain" and site.features.known_history
    assert answer.capture == ("wire" if has_history else "page")
    assert site.prompts == ["Question"] * 2


@every_site("perplexity")
async def test_what_a_killed_process_left_running_can_be_stopped(site, spawn, cli):
    _, turn_id = await killed_mid_answer(spawn, cli, site)
    assert (await cli("stop", turn_id)).returncode == 0
    await site.idle()
    answer = json.loads((await cli("result", turn_id, "--json")).out)
    assert (answer["state"], answer["text"]) == ("stopped", "First half,")


async def test_a_message_that_is_gone_is_not_replaced_by_the_last_one(
    perplexity, spawn, cli, chat, chromium
):
    gate, turn_id = await killed_mid_answer(spawn, cli, perplexity, more=" and so on" * 9)
    gate.open()
    await perplexity.idle()
    (generation,) = perplexity.generations
    perplexity.forget(generation.conversation)
    perplexity.seed(generation.conversation, "Question", "Another answer")
    for tab in await chromium.tabs(perplexity.url):
        await chromium.close_tab(tab)

    error = await failure(chat.result(turn_id))

    assert (error.code, error.partial_text) == ("NOT_FOUND", None)
    assert "cannot be identified" in error.message


async def test_stop_reaches_another_process(chat, perplexity, cli):
    gate = held_reply(perplexity)
    turn = await chat.start("perplexity", "Question")
    await gate.reached()
    assert turn.id in (await cli("stop")).out
    answer = await chat.result(turn.id)
    assert (answer.state, answer.text, len(perplexity.stops)) == ("stopped", "First half,", 1)


async def test_pacing_and_the_tab_pass_between_processes(perplexity, cli, site_file, chromium):
    site_file("perplexity", min_interval_s=3, settle_s=0)
    async with trio.open_nursery() as nursery:
        for prompt in "ab":
            nursery.start_soon(cli, "ask", "perplexity", prompt)
    earlier, later = perplexity.prompt_times
    assert later - earlier > 2
    assert len(await chromium.tabs(perplexity.url)) == 1


async def test_the_queue_counts_every_clients_turns(chat, perplexity, monkeypatch):
    monkeypatch.setattr(queue, "MAX_WAITING", 2)
    perplexity.reply(Gate())
    for prompt in "abc":
        await chat.start("perplexity", prompt)
    async with cdpchat.connect() as other:
        error = await failure(other.ask("perplexity", "d"))
    assert (error.code, error.sent) == ("TAB_BUSY", "no")
