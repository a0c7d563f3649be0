"""A relay to Chromium's debugging port, which can be dropped, silenced or made to ask first."""

import re
from contextlib import suppress
from functools import partial

import trio
from wsproto.frame_protocol import FrameProtocol

from .waiting import Signal, patiently


class Link:
    def __init__(self, chromium):
        self.chromium = chromium
        self.port = None
        # As when debugging is switched on inside Chrome: there is no discovery over HTTP, and
        # each connection waits for `answer`.
        self.asks = False
        self.attempts = 0
        self.commands = []  # The method of each that has been carried.
        self.bytes_carried = 0
        self._verdict = None
        self._connections = set()
        self._silenced = set()
        self._signal = Signal()

    @property
    def cdp_url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def port_file(self):
        return f"{self.port}\n/{self.chromium.ws_url.split('/', 3)[3]}"

    def drop(self):
        for scope in self._connections:
            scope.cancel()

    def silence(self):
        """What is open stays open, and carries nothing more. New connections work."""
        self._silenced |= self._connections

    def answer(self, *, allow):
        self._verdict = allow
        self._signal.notify()

    async def asked(self):
        with patiently("a connection"):
            await self._signal.until(lambda: self.attempts)

    async def unused(self):
        with patiently("every connection to close"):
            await self._signal.until(lambda: not self._connections)

    async def carried(self, method, times=1):
        with patiently(method):
            await self._signal.until(lambda: self.commands.count(method) >= times)

    async def serve(self, task_status):
        async with trio.open_nursery() as nursery:
            serve = partial(trio.serve_tcp, self._relay, 0, host="127.0.0.1")
            (listener,) = await nursery.start(serve)
            self.port = listener.socket.getsockname()[1]
            task_status.started(self)

    async def _relay(self, client):
        with suppress(OSError, trio.BrokenResourceError):
            head = await client.receive_some()
            if refusal := await self._refusal(head):
                await client.send_all(b"HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n" % refusal)
                return
            async with await trio.open_tcp_stream("127.0.0.1", self.chromium.port) as browser:
                await browser.send_all(head)
                async with trio.open_nursery() as nursery:
                    self._connections.add(scope := nursery.cancel_scope)
                    frames = FrameProtocol(client=False, extensions=[])
                    nursery.start_soon(self._copy, client, browser, scope, frames)
                    nursery.start_soon(self._copy, browser, client, scope)
                self._connections.remove(scope)
                self._signal.notify()

    async def _refusal(self, head):
        if b"upgrade: websocket" not in head.lower():
            return self.asks and b"404 Not Found"
        self.attempts += 1
        self._signal.notify()
        await self._signal.until(lambda: not self.asks or self._verdict is not None)
        return self.asks and not self._verdict and b"403 Forbidden"

    def _note(self, data, frames):
        self.bytes_carried += len(data)
        if frames:
            frames.receive_bytes(data)
            for frame in frames.received_frames():
                self.commands += re.findall(r'^{"method": "([\w.]+)"', str(frame.payload))
        self._signal.notify()

    async def _copy(self, source, sink, scope, frames=None):
        with suppress(trio.BrokenResourceError):
            async for data in source:
                if scope not in self._silenced:
                    await sink.send_all(data)
                    self._note(data, frames)
        if scope not in self._silenced:  # After a sleep, even the hanging up goes unheard.
            scope.cancel()
