"""A real app's stored conversation, which comes over a socket, read by a site file alone."""

import pytest

import cdpchat
from cdpchat.conversation import Message, RecentChat

from .running import running

HOOKS = {
    "composer": ["input"],
    "question": [".q-message-sent .q-message-text-content"],
    "answer": [".q-message-received .nicegui-markdown"],
}


@pytest.mark.large_install
async def test_its_chats_are_listed_and_read(attached, site_file, tmp_path):
    app = running("nicegui", tmp_path)
    async with app as (name, url, _), cdpchat.connect() as chat:
        site_file(name, url=url, page=HOOKS, recent={"item": [".q-drawer a"]})
        assert await chat.history(name) == [RecentChat("Forty turns", f"{url}stored/40")]
        conversation = await chat.read(f"{url}stored/40")
    turns = [
        (Message("user", "yes\nplease"), Message("assistant", f"Turn **{n}**")) for n in range(40)
    ]
    assert conversation.messages == [message for turn in turns for message in turn]
    assert (conversation.title, conversation.complete) == ("Forty turns", True)
