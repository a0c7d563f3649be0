"""A real Gradio chat, which cdpchat knows only from a short site file."""

import os
import subprocess
from pathlib import Path

import pytest
import trio

import cdpchat
from tests.field.support import Live
from tests.frontends.support import read_until

from .environments import python_with

SITE_FILE = """\
url = "{url}"

[page]
composer = ["textarea"]
answer = [".message.bot .prose"]
stop = ["button.stop-button"]
send = ["button.submit-button"]
error = [".toast-body.error"]
"""


@pytest.fixture
async def gradio(home, tmp_path):
    command = [python_with("gradio==6.34.0"), Path(__file__).with_name("gradio_app.py")]
    offline = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    process = await trio.lowlevel.open_process(
        command, stdout=subprocess.PIPE, env=os.environ | offline, cwd=tmp_path
    )
    try:
        url = (await read_until(process.stdout, b"/\n")).split()[-1].decode()
        (home / "sites").mkdir(parents=True)
        (home / "sites/gradio.toml").write_text(SITE_FILE.format(url=url))
        yield process
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()


@pytest.mark.slow
async def test_it_is_asked_streamed_and_stopped(gradio, cdp_url):
    with trio.fail_after(120):
        async with cdpchat.connect(cdp_url=cdp_url) as chat:
            first = await chat.ask("gradio", "hello", session="s")
            assert (first.state, first.capture, first.warnings) == ("complete", "page", [])
            assert first.text == (
                "Turn 1: you said **hello**.\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n"
                "```python\ndef f():\n    return 1\n```"
            )

            again = await chat.ask("gradio", "hello", session="s")
            assert again.text == first.text.replace("Turn 1", "Turn 2")

            async with chat.stream("gradio", "count", session="s") as turn:
                live = Live(turn)
                await live.until("8 9 10")
                await turn.stop()
            assert (turn.answer.state, turn.answer.warnings) == ("stopped", [])
            assert turn.answer.text.startswith("0 1 2 3 4 5 6 7 8 9 10")
            assert len(set(live.states)) > 3
            await read_until(gradio.stdout, b"stopped")

            assert (await chat.ask("gradio", "anew")).text.startswith("Turn 1: you said **anew**")
