"""The programs in examples/, run as their docstrings say."""

import sys
from pathlib import Path

import pytest
import trio

from tests.standins import Fail, Gate

EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.usefixtures("attached")


async def run(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return (await trio.run_process(command, capture_stdout=True)).stdout.decode().splitlines()


async def test_the_race(perplexity, gemini, chatgpt, nursery):
    gemini.reply("Slow", Gate())
    chatgpt.reply(Fail("error"))
    perplexity.reply("Quick", start := Gate(), " and whole.")

    async def once_all_are_asked():
        await gemini.asked()
        await chatgpt.asked()
        start.open()

    nursery.start_soon(once_all_are_asked)
    shown = await run("race.py", "Why?", "gemini", "chatgpt", "perplexity")
    assert (shown, gemini.generations[0].stopped) == (["perplexity: Quick and whole."], True)


async def test_the_script(perplexity):
    assert await run("script.py", "perplexity", "Hi") == ["Echo: Hi", "Echo: Now in five words."]
    assert len({generation.conversation for generation in perplexity.generations}) == 1


async def test_the_deadline(perplexity):
    assert await run("deadline.py", "perplexity", "Hi", "100") == ["complete: Echo: Hi"]


async def test_the_screenshot(perplexity, cdp_url, tmp_path):
    await run("screenshot.py", cdp_url, perplexity.url, tmp_path / "page.png")
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")
