"""Real chat apps, each in its own environment, which cdpchat knows only by learning them."""

import json

import pytest
import trio

import cdpchat
from tests.frontends.support import read_until
from tests.library.support import Live

from .replies import whole_reply
from .running import APPS, running

STOPPABLE = ("gradio", "chainlit", "llama-server", "open-webui", "deep-chat")
WITH_A_MODEL = ("llama-server", "open-webui")
# Streamlit's stream is binary, and the others send HTML.
WITHOUT_JSON_TEXT = ("streamlit", "nicegui", "solara", "panel")


def unlabelled(markdown):
    return markdown.replace("```python", "```")


@pytest.fixture(params=APPS)
async def app(request, tmp_path):
    async with running(request.param, tmp_path) as app:
        yield app


@pytest.mark.lengthy
@pytest.mark.large_install
async def test_it_is_learned_asked_and_stopped(app, attached, cli):
    name, url, process = app
    learned = json.loads((await cli("sites", "learn", name, url, "--yes", "--json")).out)
    print(learned)
    assert "error" not in learned
    assert bool(learned["wire"]) == (name not in WITHOUT_JSON_TEXT)

    with trio.fail_after(120):
        async with cdpchat.connect() as chat:
            for turn, prompt in enumerate(["sample", "code", "hello"], 1):
                answer = await chat.ask(name, prompt, session="s")
                expected = whole_reply(prompt, turn)
                if learned["wire"]:
                    assert (answer.text, answer.capture, answer.warnings) == (expected, "wire", [])
                else:  # Not every page shows a code block's language.
                    assert unlabelled(answer.text) == unlabelled(expected)
                assert answer.state == "complete"
            if name in WITH_A_MODEL:
                answer = await chat.ask(name, "think", session="s")
                assert (answer.text, answer.state) == (whole_reply("think", 4), "complete")
                for prompt in ("fail", "limit"):
                    assert (await chat.ask(name, prompt)).state == "truncated", prompt
            if name in STOPPABLE:
                async with chat.stream(name, "count", session="s") as turn:
                    await Live(turn).until("8 9 10")
                assert (turn.answer.state, turn.answer.warnings) == ("stopped", [])
                assert turn.answer.text.startswith("0 1 2 3 4 5 6 7 8 9 10")
                await read_until(process.stdout, b"stopped")
