"""`sites learn`: asking first, and what it does and does not write."""

import json
import tomllib

import pytest

from tests.library.sketch import Sketch
from tests.library.test_other_pages import WHOLE
from tests.standins import Reply

from .test_drift import ESSAY, streamed

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("attached")]


async def learn(cli, *arguments):
    return json.loads((await cli("sites", "learn", *arguments, "--json")).out)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["plain"], "Add --yes"),
        (["../up", "https://chat.example.test/", "--yes"], "The name must"),
        (["mine", "file:///etc/hosts", "--yes"], "whole address"),
    ],
)
async def test_nothing_is_sent_unasked(plain, cli, arguments, advice):
    assert advice in (await learn(cli, *arguments))["error"]["message"]
    assert plain.page_loads == []


async def test_a_new_site_replaces_a_broken_file(plain, cli, home, chat):
    plain.usual_reply = streamed
    (home / "sites/mine.toml").write_text("url = ")
    learned = await learn(cli, "mine", plain.url, "--yes")
    assert (home / "sites" / learned["backup"]).read_text() == "url = "
    assert (await chat.ask("mine", "Hello")).text == ESSAY
    assert "mine.toml" in (await cli("sites", "list")).out


async def test_a_reply_that_only_repeats_the_prompt(plain, cli, chat):
    plain.usual_reply = Reply
    assert "error" not in await learn(cli, "mine", plain.url, "--yes")
    plain.reply("Something else")
    assert (await chat.ask("mine", "Hello")).text == "Something else"


async def test_a_page_with_nothing_around_its_box_and_buttons(standin_server, cli, chat):
    with standin_server.mount(Sketch()) as site:
        site.draw(WHOLE % 1)
        assert "error" not in await learn(cli, "mine", site.url, "--yes")
        assert (await chat.ask("mine", "Hello")).text == "Fine."


async def test_only_what_broke_is_overridden(perplexity, cli, site_file):
    perplexity.usual_reply = streamed
    assert (await learn(cli, "perplexity", "--yes"))["file"] is None
    path = site_file("perplexity", min_interval_s=0, page={"stop": [".gone"]})
    assert list((await learn(cli, "perplexity", "--yes"))["page"]) == ["stop"]
    assert list(tomllib.loads(path.read_text())["page"]) == ["stop"]


async def test_nothing_is_written_when_the_second_probe_disagrees(plain, cli, home):
    plain.queue(streamed(""), Reply())
    error = (await learn(cli, "mine", plain.url, "--yes"))["error"]
    assert ("second probe" in error["message"], error["sent"]) == (True, "yes")
    assert not (home / "sites/mine.toml").exists()
