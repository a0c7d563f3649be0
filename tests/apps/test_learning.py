"""Real chat apps, each in its own environment, which cdpchat knows only by learning them."""

import json

import pytest
import trio

import cdpchat
from tests.frontends.support import read_until
from tests.library.support import Live

from .replies import whole_reply
from .running import running

APPS = {
    "gradio==6.34.0": "{script} {port}",
    "chainlit==2.12.0": "-m chainlit run {script} --headless --host 127.0.0.1 --port {port}",
    "streamlit==1.69.0": "-m streamlit run {script} --server.address 127.0.0.1 "
    "--server.port {port} --server.headless true --browser.gatherUsageStats false",
    "shiny==1.8.0": "-m shiny run --host 127.0.0.1 --port {port} {script}",
    "nicegui==4.2.0": "{script} {port}",
}
STOPPABLE = ("gradio", "chainlit")


@pytest.fixture(params=APPS)
async def app(request, tmp_path):
    async with running(request.param, APPS[request.param], tmp_path) as app:
        yield app


@pytest.mark.large_install
async def test_it_is_learned_asked_and_stopped(app, attached, cli):
    name, url, process = app
    learned = json.loads((await cli("sites", "learn", name, url, "--yes", "--json")).out)
    print(learned)
    assert "error" not in learned

    with trio.fail_after(120):
        async with cdpchat.connect() as chat:
            for turn in (1, 2):
                answer = await chat.ask(name, "hello", session="s")
                assert answer.state == "complete"
                # Not every page shows a code block's language.
                expected = whole_reply("hello", turn)
                assert answer.text in (expected, expected.replace("```python", "```"))
            if name in STOPPABLE:
                async with chat.stream(name, "count", session="s") as turn:
                    await Live(turn).until("8 9 10")
                assert (turn.answer.state, turn.answer.warnings) == ("stopped", [])
                assert turn.answer.text.startswith("0 1 2 3 4 5 6 7 8 9 10")
                await read_until(process.stdout, b"stopped")
