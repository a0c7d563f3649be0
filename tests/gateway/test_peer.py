"""A message that is too large for the link fails its own call, and the link goes on."""

import pytest
import trio
from mcp import MCPError

from cdpchat.gateway import peer


async def test_a_message_over_the_limit_is_never_sent(monkeypatch):
    monkeypatch.setattr(peer, "MAX_LINK_BYTES", 2**20)
    (to_b, at_b), (to_a, at_a) = (trio.open_memory_channel(1) for _ in "ab")

    async def repeat(context, method, params):
        return {"text": params["text"] * params["times"]}

    async with (
        peer.open_peer(at_a.receive, to_b.send, repeat, repeat) as asker,
        peer.open_peer(at_b.receive, to_a.send, repeat, repeat),
    ):
        with pytest.raises(MCPError, match="request is over the limit of 1 MB"):
            await asker.request("repeat", {"text": "é" * 2**19, "times": 0})
        with pytest.raises(MCPError, match="reply is over the limit of 1 MB"):
            await asker.request("repeat", {"text": "a", "times": 2**20})
        assert await asker.request("repeat", {"text": "a", "times": 2}) == {"text": "aa"}
