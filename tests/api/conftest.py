"""The server runs in the test's own Trio loop, and the official clients in a thread."""

import os

import pytest
import trio

from cdpchat.api.service import serve_api
from cdpchat.web.listen import bind
from cdpchat.web.tokens import Token

from .support import PROTOCOLS, TOKEN, Http


@pytest.fixture
async def url(nursery, attached, monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("OPENAI", "ANTHROPIC")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    listener = bind("127.0.0.1", 0, "")
    port = listener.getsockname()[1]
    await nursery.start(serve_api, listener, Token(TOKEN))
    return f"http://127.0.0.1:{port}"


@pytest.fixture(params=PROTOCOLS)
async def api(request, url):
    return await trio.to_thread.run_sync(request.param, url)


@pytest.fixture
async def http(url):
    async with Http(url) as client:
        yield client
