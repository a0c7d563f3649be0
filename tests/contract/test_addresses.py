"""Continuing a chat by its address, and beginning one in a project."""

import pytest

from tests.library.support import failure
from tests.selection import matrix

from .support import assert_nothing_sent, by_wire, every_way, needs

CHAT, PROJECT = "0a1b2c3d4e5f6071", "67ab3c1f9e2d4b5a8c7d6e"


@every_way("chatgpt-wire", "claude-wire", "gemini-page")
async def test_a_chat_that_was_begun_in_the_browser_is_continued(ask, site, chat):
    site.seed(CHAT, "By hand", "An earlier answer.")
    # Some sites would send this query as a prompt.
    first = await ask("Go on", conversation=f"{site.address(CHAT)}?q=unmeant")
    assert (first.text, first.state, first.warnings) == ("Echo: Go on", "complete", [])
    second = await ask("And on", session=site.address(CHAT))
    assert (second.session, second.warnings) == (first.session, [])
    assert [generation.conversation for generation in site.generations] == [CHAT, CHAT]
    said = [message.text for message in (await chat.read(first.session)).messages]
    assert said[::2] == ["By hand", "Go on", "And on"]


@by_wire("deepseek")
async def test_a_chat_that_is_missing_gets_nothing(ask, site):
    error = await failure(ask("Go on", conversation=site.address(CHAT), session="mine"))
    assert_nothing_sent(site, error, "NOT_FOUND")
    await ask("Afresh", session="mine")  # The session did not take that address.


@every_way("chatgpt-wire", "claude-wire", "perplexity-page")
async def test_a_chat_begins_in_its_project_and_goes_on(ask, site):
    needs(site, "projects")
    site.projects[PROJECT] = "renamed"
    options = {"project": site.project_address(PROJECT, "architecture"), "session": "work"}
    first, second = await ask("One", **options), await ask("Two", **options)
    assert (first.text, first.warnings, second.text) == ("Echo: One", [], "Echo: Two")
    assert site.messages[0].project == PROJECT
    assert first.conversation_url == site.address(site.generations[0].conversation)
    assert site.generations[1].conversation == site.generations[0].conversation


@by_wire("chatgpt", "claude")
async def test_a_project_that_is_missing_gets_nothing(ask, site):
    needs(site, "projects")
    error = await failure(ask("One", project=site.project_address(PROJECT)))
    assert_nothing_sent(site, error, "NOT_FOUND")


@pytest.mark.parametrize(
    "way", [("perplexity", "wire"), matrix(("chatgpt", "page"))], indirect=True
)
async def test_a_send_that_would_miss_the_project_is_held_back(ask, site):
    site.projects[PROJECT] = "plans"
    site.faults.loses_project = True
    error = await failure(ask("One", project=site.project_address(PROJECT)))
    assert_nothing_sent(site, error, "SITE_CHANGED")
