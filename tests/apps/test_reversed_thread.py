"""A real app whose document has the newest message first, with a site file written by hand."""

import pytest

import cdpchat

from .running import running

HOOKS = {
    "composer": ["textarea", "input[type=text]"],
    "answer": [".bot .solara-markdown"],
    "busy": [".v-progress-linear--active:not(.v-input *)"],
}


@pytest.mark.large_install
async def test_each_turn_gets_its_own_answer(attached, site_file, tmp_path):
    async with running("solara", tmp_path) as (name, url, _), cdpchat.connect() as chat:
        site_file(name, url=url, page=HOOKS)
        for turn, prompt in enumerate(["one", "two", "two"], 1):
            answer = await chat.ask(name, prompt, session="s", timeout_s=90)
            assert answer.text.startswith(f"Turn {turn}: you said **{prompt}**.")
            assert (answer.state, answer.text[-20:]) == ("complete", "That is all for now.")
