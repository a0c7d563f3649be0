"""A browser that we did not start."""

import json

import pytest

import cdpchat
from tests.frontends.support import read_until
from tests.library.support import failure


@pytest.fixture
def port_file(home, tmp_path):
    home.mkdir(exist_ok=True)
    settings = f"everyday_chrome = true\neveryday_chrome_dir = {json.dumps(str(tmp_path))}\n"
    (home / "config.toml").write_text(settings)
    return tmp_path / "DevToolsActivePort"


@pytest.fixture
async def everyday(link, port_file):
    link.asks = True
    port_file.write_text(link.port_file)
    async with cdpchat.connect() as chat:
        yield chat


async def test_one_approval_serves_every_turn(everyday, link, perplexity, gemini):
    turns = [await everyday.start(name, "Hello") for name in ("perplexity", "gemini")]
    async for event in turns[0]:
        if event == cdpchat.Status("awaiting-approval"):
            break
    link.answer(allow=True)

    answers = [await everyday.result(turn.id) for turn in turns]
    answers.append(await everyday.ask("perplexity", "Hello"))

    assert ([answer.text for answer in answers], link.attempts) == (["Echo: Hello"] * 3, 1)


async def test_the_terminal_says_to_approve_and_status_does_not_ask(
    everyday, link, perplexity, cli, spawn
):
    assert "approval" in (await cli("status")).out
    assert link.attempts == 0
    process = await spawn("ask", "perplexity", "Hello", "--no-stdin")
    await read_until(process.stderr, b"press Allow")
    link.answer(allow=True)
    await read_until(process.stdout, b"Echo: Hello")


async def test_each_obstacle_gets_its_own_advice(everyday, link, port_file):
    async def advice():
        error = await failure(everyday.ask("perplexity", "Hello"))
        assert (error.code, error.sent) == ("CDP_UNAVAILABLE", "no")
        return error.message

    link.answer(allow=False)
    assert "Chrome refused" in await advice()
    assert link.attempts == 1
    port_file.write_text("garbage")
    assert "stale" in await advice()
    port_file.write_text(f"{link.chromium.port}\n/devtools/browser/of-an-earlier-run")
    assert "stale" in await advice()
    port_file.unlink()
    assert "No Chrome with debugging on" in await advice()


async def test_an_address_with_no_discovery_points_to_the_setting(linked, link):
    link.asks = True
    assert "everyday_chrome = true" in (await failure(linked.ask("perplexity", "?"))).message


@pytest.mark.skipif("sys.platform != 'linux'")
async def test_wsl_is_named_with_a_safe_remedy(linked, link, monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    link.asks = False
    link.chromium = type("Gone", (), {"port": 0})
    error = await failure(linked.ask("perplexity", "?"))
    assert "networkingMode=mirrored" in error.message
    assert "0.0.0.0" not in error.message
