"""Passing messages between the extension and its clients. They are not looked into."""

import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import trio

from cdpchat.extension.frames import MAX_FRAME_BYTES, FrameReader, frame

MAX_CLIENTS = 256
MAX_UNREAD_BYTES = 4 * MAX_FRAME_BYTES
MAX_QUESTIONS = 1000
# A message of over 1 MiB makes Chrome close the port, and a character may take 12 bytes in JSON.
PIECE_CHARS = 80_000

_EXTENSION = 0  # In place of a client's number, when the extension speaks for itself.

Json = dict[str, Any]


class _Client:
    """What waits to be written to one process. One that is suspended holds up no other."""

    def __init__(self) -> None:
        self.scope = trio.CancelScope()
        self._unread = bytearray()
        self._is_dismissed = False
        self._more = trio.Event()

    def post(self, body: bytes) -> None:
        if body == b"null":
            self._is_dismissed = True
        elif len(self._unread) + len(body) > MAX_UNREAD_BYTES:
            self.scope.cancel()
        else:
            self._unread += frame(body)
        self._more.set()

    async def write_to(self, stream: trio.abc.SendStream) -> None:
        with suppress(trio.BrokenResourceError):
            while self._unread or not self._is_dismissed:
                await self._more.wait()
                data, self._unread, self._more = self._unread, bytearray(), trio.Event()
                if data:
                    await stream.send_all(data)
        self.scope.cancel()


class Router:
    """Numbers each client, and takes messages to and from the extension by that number."""

    def __init__(self) -> None:
        self._clients: dict[int, _Client] = {}
        self._numbers = itertools.count(1)
        self._outbox, self._unsent = trio.open_memory_channel[Json](0)
        self._inbox, self._questions = trio.open_memory_channel[Json](MAX_QUESTIONS)

    async def tell(self, **message: Any) -> None:
        await self._outbox.send(message)

    async def write_to_extension(self, stream: trio.abc.SendStream) -> None:
        # Only this task writes, so no client's end can leave half a message in the port.
        with suppress(trio.BrokenResourceError):
            async for message in self._unsent:
                await stream.send_all(frame(json.dumps(message).encode()))

    async def read_from_extension(self, stream: trio.abc.ReceiveStream) -> None:
        """Returns when Chrome closes the port."""
        async for message in FrameReader(stream):
            number, _, body = message[1:-1].partition(b",")  # It is [NUMBER,MESSAGE].
            if client := self._clients.get(int(number)):
                client.post(body)
            elif int(number) == _EXTENSION:
                with suppress(trio.WouldBlock):  # It gives up on an answer in time.
                    self._inbox.send_nowait(json.loads(body))

    async def answer_extension(self, answer: Callable[[Json], Json]) -> None:
        """`answer` may block, so it runs in a thread."""
        async for question in self._questions:
            reply = await trio.to_thread.run_sync(answer, question, abandon_on_cancel=True)
            await self.tell(id=question["id"], **reply)

    async def serve_client(self, stream: trio.abc.Stream) -> None:
        if len(self._clients) >= MAX_CLIENTS:
            return
        number = next(self._numbers)
        self._clients[number] = client = _Client()
        await self.tell(client=number, opened=True)
        with client.scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(client.write_to, stream)
                async for body in FrameReader(stream):
                    await self._pass_on(number, body.decode(errors="replace"))
                client.scope.cancel()
        del self._clients[number]
        await self.tell(client=number, closed=True)

    async def _pass_on(self, number: int, text: str) -> None:
        for start in range(0, len(text), PIECE_CHARS):
            end = start + PIECE_CHARS
            await self.tell(client=number, text=text[start:end], more=end < len(text))
