"""The contract through the extension, in a Chromium that has no debugging port."""

import json
import os
import random

import psutil
import pytest
import trio

import cdpchat
from tests.contract import test_answers, test_prompts, test_stopping, test_walls
from tests.contract.support import NORTH, by_wire, every_way
from tests.library import test_workers
from tests.library.conftest import sketch
from tests.library.support import codes, failure
from tests.library.test_generated_files import DATA, offer
from tests.repair.test_drift import ESSAY, streamed
from tests.selection import matrix
from tests.standins import File

__all__ = ["offer", "sketch"]

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it would write to the user's registry")


@every_way("claude-wire", "gemini-page")
async def test_the_core(chat, ask, way, site):
    await test_prompts.test_an_awkward_prompt_arrives_exactly(ask, site)
    await test_answers.test_markdown_is_faithful(ask, way, site)


@every_way("chatgpt-wire")
async def test_a_follow_up(ask, way, site):
    await test_prompts.test_a_follow_up_stays_in_its_conversation_though_another_used_the_tab(
        ask, way, site
    )


@every_way("grok-wire")
async def test_a_stop(chat, site):
    await test_stopping.test_stop_keeps_what_came(chat, site)


@every_way("deepseek-page")
async def test_cancelling(chat, ask, site):
    await test_stopping.test_cancelling_stops_the_site_and_the_session_goes_on(chat, ask, site)


@every_way("qwen-wire")
async def test_a_wall(ask, site):
    await test_walls.test_a_wall_is_left_for_the_user(ask, site, "challenge")


@by_wire("gemini")
async def test_a_sign_in(ask, site):
    await test_walls.test_a_wall_is_left_for_the_user(ask, site, "sign_in")


async def test_an_upload_of_20_mb(chat, perplexity, on_disk):
    large = File("large.png", NORTH.data + random.Random(1).randbytes(20 * 10**6))
    answer = await chat.ask("perplexity", "Read this", attachments=on_disk(large))
    assert (answer.state, perplexity.messages[0].files) == ("complete", (large,))


async def test_two_processes_at_once_and_no_port(start, cli, perplexity, gemini):
    browser, answers = await start(), {}

    async def ask(name):
        answers[name] = (await cli("ask", name, f"Hello, {name}")).out

    async with trio.open_nursery() as nursery:
        for name in ("perplexity", "gemini"):
            nursery.start_soon(ask, name)

    assert answers == {name: f"Echo: Hello, {name}\n" for name in ("perplexity", "gemini")}
    top = psutil.Process(browser.process.pid)
    sockets = [each for p in (top, *top.children(True)) for each in p.net_connections("tcp")]
    assert [each for each in sockets if each.status == psutil.CONN_LISTEN] == []


async def test_a_session_goes_on_after_the_browser_restarts(start, home, cli, perplexity):
    await start()
    async with cdpchat.connect(home=home) as chat:
        await chat.ask("perplexity", "One", session="s")
        start.stop()
        error = await failure(chat.ask("perplexity", "Lost", session="s"))
        await start()
        answer = await chat.ask("perplexity", "Two", session="s")

    assert (error.code, error.sent) == ("CDP_UNAVAILABLE", "no")
    assert "Chrome is closed" in error.message
    assert (answer.text, codes(answer), perplexity.prompts) == ("Echo: Two", [], ["One", "Two"])
    assert len({generation.conversation for generation in perplexity.generations}) == 1
    assert json.loads((await cli("status", "--json")).out)["browser"]["connected"]


@pytest.mark.parametrize("asleep", [True, matrix(False)])
async def test_a_second_send_is_held_back_behind_a_service_worker(start, home, perplexity, asleep):
    browser = await start(port=True)

    async def stop_the_sites_worker(_tab):  # The usual way would stop the extension's too.
        for each in (await browser.call("Target.getTargets"))["targetInfos"]:
            if each["type"] == "service_worker" and each["url"].startswith("https:"):
                await browser.call("Target.closeTarget", targetId=each["targetId"])

    browser.stop_service_workers = stop_the_sites_worker
    async with cdpchat.connect(home=home) as chat:
        await test_workers.test_a_second_send_is_held_back_behind_a_service_worker(
            chat, browser, perplexity, asleep
        )


@pytest.mark.parametrize("worker", ["web_worker", matrix("service_worker")])
async def test_the_answer_comes_by_the_wire_behind_a_worker(start, home, perplexity, worker):
    browser = await start(port=True)
    async with cdpchat.connect(home=home) as chat:
        await test_workers.test_the_answer_comes_by_the_wire_and_can_be_stopped(
            chat, browser, perplexity, worker
        )


@pytest.mark.lengthy
async def test_a_new_site_is_learned(start, cli, home, plain):
    (home / "sites/plain.toml").unlink()
    plain.usual_reply = streamed
    await start()
    learned = json.loads((await cli("sites", "learn", "mine", plain.url, "--yes", "--json")).out)
    assert learned.get("wire"), learned
    assert (await cli("ask", "mine", "Hello")).out == f"{ESSAY}\n"


@pytest.mark.parametrize("how", ["saveBlob(name)", matrix("location.href = `/file/${name}`")])
async def test_a_generated_file(chat, offer, how):
    offer(how)
    answer = await chat.ask("sketch", "Hello")
    assert ([file.data for file in answer.files], codes(answer)) == ([DATA], [])
