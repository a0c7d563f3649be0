"""A site changes its markup, its stream, or both."""

import json
import tomllib

import pytest

from cdpchat.chat.repair.learning import NO_STREAM
from tests.library.support import Live, codes, failure
from tests.standins import Gate, Pause, Reply, pieces

from .support import every_site

ESSAY = "Nimbus **forms** drift over the hills.\n\n- one grey\n- one white\n\nThen the rain falls."


def redesign(site):
    site.faults.scrambled_markup, site.faults.language = True, "ja"


def streamed(_prompt):
    return Reply(*(step for piece in pieces(ESSAY, 8) for step in (piece, Pause(0.1))))


@every_site("chatgpt")
async def test_with_the_markup_changed_the_wire_answers(chat, site):
    redesign(site)
    answer = await chat.ask(site.name, "One\n\nTwo")
    assert (answer.text, answer.capture, site.stray_presses) == ("Echo: One\n\nTwo", "wire", [])
    assert codes(answer) == ["SELECTOR_DRIFT"]
    assert "page.answer" in answer.warnings[0].message


@every_site("deepseek")
async def test_with_the_markup_changed_a_session_goes_on(chat, site):
    redesign(site)
    for prompt, session in [("one", "a"), ("other", "b"), ("two", "a")]:
        assert (await chat.ask(site.name, prompt, session=session)).text == f"Echo: {prompt}"
    assert site.generations[0].conversation == site.generations[2].conversation


@every_site("perplexity")
async def test_with_the_wire_changed_the_page_answers(chat, site):
    site.faults.scrambled_wire, site.usual_reply = True, streamed
    answer = await chat.ask(site.name, "Hello")
    assert (answer.state, answer.text, answer.capture) == ("complete", ESSAY, "page")
    assert "WIRE_UNREADABLE" in codes(answer)


async def test_two_possible_message_boxes_are_not_typed_into(chat, plain, site_file):
    site_file("plain", url=plain.url, page=plain.hooks() | {"composer": ["#gone"]})
    plain.extra_markup = "<textarea></textarea>"
    error = await failure(chat.ask("plain", "Hello"))
    assert (error.code, error.sent, plain.prompts) == ("SITE_CHANGED", "no", [])
    assert "more than one message box was found (page.composer)" in error.message


@pytest.mark.lengthy
@every_site("gemini")
async def test_with_both_changed_it_fails_and_learn_repairs_it(chat, site, attached, cli, home):
    redesign(site)
    site.faults.scrambled_wire, site.usual_reply = True, streamed
    error = await failure(chat.ask(site.name, "Hello"))
    assert (error.code, error.sent, site.prompts) == ("SITE_CHANGED", "yes", ["Hello"])
    assert f"cdpchat sites learn {site.name}" in error.message

    learned = json.loads((await cli("sites", "learn", site.name, "--yes", "--json")).out)

    assert (len(site.prompts), learned.get("remarks")) == (3, [NO_STREAM]), learned
    written = tomllib.loads((home / f"sites/{site.name}.toml").read_text())
    assert (written["min_interval_s"], written["page"]) == (0, learned["page"])
    for _ in range(2):
        answer = await chat.ask(site.name, "Again", session="s")
        assert (answer.state, answer.text) == ("complete", ESSAY), learned
    # Qwen's control has no label or icon, so a redesign leaves nothing to know it by.
    assert ("stop" in learned["unlearned"]) == (site.name == "qwen")
    if site.name == "qwen":
        return
    site.reply("So far", Gate())
    async with chat.stream(site.name, "Long", session="s") as turn:
        await Live(turn).until("So far")
    await site.idle()
    assert (site.generations[-1].stopped, site.stray_presses) == (True, [])


@pytest.mark.lengthy
@every_site("qwen")
async def test_learn_brings_a_changed_stream_back_to_the_wire(chat, site, attached, cli):
    site.usual_reply = streamed
    learn = ("sites", "learn", site.name, "--yes", "--json")
    assert json.loads((await cli(*learn)).out)["wire"] == {}
    site.faults.respelt_wire = True
    if (await chat.ask(site.name, "Hello")).capture == "wire":
        pytest.skip("its stream has no keys")

    learned = json.loads((await cli(*learn)).out)

    if site.name in ("chatgpt", "deepseek"):  # Their streams are patches, which need a decoder.
        assert (learned["wire"], learned["remarks"]) == ({}, [NO_STREAM])
        answer = await chat.ask(site.name, "Again")
        assert (answer.state, answer.text, answer.capture) == ("complete", ESSAY, "page")
        return
    assert "_next" in str(learned["wire"]), learned
    exact = "A __bold__ word.\n\n* an item\n* another"
    for _ in range(2):
        site.reply(*pieces(exact, 8))
        answer = await chat.ask(site.name, "Again", session="s")
        assert (answer.state, answer.text, answer.capture) == ("complete", exact, "wire"), learned
        assert answer.warnings == []
