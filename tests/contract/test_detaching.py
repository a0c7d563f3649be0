"""A turn that is left to its site goes on there, and is collected later."""

import json

import pytest

from tests.frontends.support import posix_only
from tests.recovery.support import WHOLE, held_reply
from tests.selection import matrix

from .support import by_wire, every_way


async def detach(cli, site, *flags):
    gate = held_reply(site)
    done = await cli("ask", site.name, "Question", "--detach", "--json", *flags)
    answer = json.loads(done.out)
    assert (done.returncode, answer["state"], answer["warnings"]) == (0, "running", [])
    await gate.reached()
    assert (len(site.running), site.stops) == (1, [])
    return gate, answer


@every_way("chatgpt-wire", "deepseek-page")
async def test_a_detached_turn_is_collected_and_continued(cli, site, attached):
    gate, left = await detach(cli, site)
    assert left["conversation_url"]
    (row,) = json.loads((await cli("sessions", "--json")).out)["sessions"]
    assert row["state"] == "detached"
    gate.open()
    answer = json.loads((await cli("result", "--json")).out)
    assert (answer["state"], answer["text"]) == ("complete", WHOLE)
    assert answer["turn_id"] == left["turn_id"]
    await cli("ask", "-c", "More")
    assert site.prompts == ["Question", "More"]
    assert len({generation.conversation for generation in site.generations}) == 1


@by_wire("claude")
async def test_another_question_leaves_a_detached_turn_running(cli, site, attached):
    _, left = await detach(cli, site)
    assert (await cli("ask", site.name, "Other")).out == "Echo: Other\n"
    assert len(site.running) == 1
    await cli("stop", left["turn_id"])
    assert len(site.stops) == 1


@every_way("gemini-page")
async def test_a_chat_with_no_address_yet_is_found_in_its_tab(cli, site, attached):
    site.faults.late_address = True
    gate, left = await detach(cli, site)
    gate.open()
    assert (await cli("result", left["turn_id"][:5])).out == f"{WHOLE}\n"


@posix_only
@by_wire("perplexity")
@pytest.mark.parametrize("command", ["ask", "chat", matrix("compare")])
async def test_closing_the_terminal_detaches(in_terminal, cli, site, attached, command):
    gate = held_reply(site)
    terminal = await in_terminal(command, site.name, *["Question"] * (command != "chat"))
    if command == "chat":
        await terminal.until(b"/help")
        await terminal.press("Question\r")
    await terminal.until(b"First half")
    terminal.stream.close()
    assert await terminal.process.wait() == 130
    assert (len(site.running), site.stops) == (1, [])
    gate.open()
    assert (await cli("result")).out == f"{WHOLE}\n"
