"""Carries a generation to the page, in whatever format the site's encoder writes."""

import time

import trio

from .script import Drop, Handoff, Raw, Text, pieces


async def relay(generation, encoder, write, start=0):
    """Write the steps from `start` on. Returns the `Drop` or `Handoff` that cut it short, if any.

    An encoder has `opening()`, `step(step)` and `closing()`, which all return bytes.
    """
    framed = not generation.reply.verbatim
    if framed:
        await write(encoder.opening())
    while (step := await generation.step(start)) is not None:
        start += 1
        data = step.data if isinstance(step, Raw) else encoder.step(step)
        if isinstance(step, Text):
            generation.writes.append((step.text, time.monotonic()))
        if data:
            await write(data)
        if isinstance(step, Drop | Handoff):
            return step
    if framed:
        last = encoder.closing()
        generation.closed_at = time.monotonic()
        await write(last)
    return None


class Stream:
    """An ASGI response that, unlike Starlette's own, can break off in mid-body."""

    def __init__(self, generation, encoder, content_type, *, start=0, linger_s=0):
        self._generation = generation
        self._encoder = encoder
        self._start = start
        self._linger_s = linger_s
        self._headers = [(b"content-type", content_type.encode()), (b"cache-control", b"no-cache")]

    async def __call__(self, scope, receive, send):
        if self._generation.reply.at_once:
            await self._send_whole(send)
            return
        size = self._generation.reply.chunk_bytes

        async def write(data):
            for chunk in pieces(data, size) if size else [data]:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                if size:
                    await trio.sleep(0.001)  # Or Chromium joins the chunks again.

        await send({"type": "http.response.start", "status": 200, "headers": self._headers})
        cut = await relay(self._generation, self._encoder, write, self._start)
        if isinstance(cut, Drop):
            return  # With the body unfinished, Hypercorn closes the connection.
        if cut is None:
            # Lets a page that aborts its own fetch get there before the response ends.
            with trio.move_on_after(self._linger_s):
                while (await receive())["type"] != "http.disconnect":
                    pass
        await send({"type": "http.response.body", "body": b""})

    async def _send_whole(self, send):
        body = bytearray()

        async def collect(data):
            body.extend(data)

        await relay(self._generation, self._encoder, collect, self._start)
        headers = [*self._headers, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": bytes(body)})
