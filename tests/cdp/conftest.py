import json
import os
import threading
from contextlib import suppress
from functools import partial

import pytest
import trio
from trio_websocket import serve_websocket

from cdpchat.browser.launch import throwaway_chrome
from cdpchat.cdp import CommandError, open_cdp, target


@pytest.fixture(scope="session")
def chrome_url():
    """One browser for all these tests. It outlives each test's Trio run, so it has its own."""
    done = threading.Event()
    ready = threading.Event()
    urls = []

    async def host():
        try:
            async with throwaway_chrome(os.environ.get("CDPCHAT_CHROME")) as url:
                urls.append(url)
                ready.set()
                await trio.to_thread.run_sync(done.wait)
        finally:
            ready.set()

    thread = threading.Thread(target=trio.run, args=[host], daemon=True)
    thread.start()
    ready.wait()
    yield urls[0]
    done.set()
    thread.join()


@pytest.fixture
async def conn(chrome_url):
    async with open_cdp(chrome_url) as conn:
        yield conn


@pytest.fixture
async def tab(conn):
    """The id of a blank tab."""
    created = await conn.execute(target.CreateTarget(url="about:blank"))
    yield created.target_id
    with suppress(CommandError):
        await conn.execute(target.CloseTarget(target_id=created.target_id))


@pytest.fixture
async def session(conn, tab):
    async with conn.open_session(tab) as session:
        yield session


class Peer:
    """The browser's end of a connection, for what a real one cannot be made to say."""

    def __init__(self, websocket):
        self.websocket = websocket

    async def receive(self):
        return json.loads(await self.websocket.get_message())

    async def send(self, **message):
        await self.websocket.send_message(json.dumps(message))

    async def answer(self, **result):
        request = await self.receive()
        await self.send(id=request["id"], result=result)
        return request


@pytest.fixture
async def wired(nursery):
    """A connection, and the scripted peer at its other end."""
    arrived, arrivals = trio.open_memory_channel(1)

    async def accept(request):
        await arrived.send(Peer(await request.accept()))
        await trio.sleep_forever()

    serve = partial(serve_websocket, accept, "127.0.0.1", 0, None, max_message_size=2**26)
    server = await nursery.start(serve)
    async with open_cdp(f"ws://127.0.0.1:{server.port}/devtools/browser/x") as conn:
        yield conn, await arrivals.receive()
