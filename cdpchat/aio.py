"""cdpchat for asyncio: the same calls, carried out in a Trio thread.

    async with cdpchat.aio.connect() as chat:
        print((await chat.ask("demo", "Hello")).text)

A cancelled call stops the site before `CancelledError` is raised. If it is cancelled again, it does
not wait for that.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from cdpchat._blocks import advising
from cdpchat._trio_thread import Job, TrioThread, TurnShell
from cdpchat.chat import client
from cdpchat.chat.connect import connect as connect_in_trio
from cdpchat.chat.options import TurnOptions
from cdpchat_drivers.events import Event
from cdpchat_policy import Policy

__all__ = ["Client", "Turn", "connect"]

P = ParamSpec("P")
T = TypeVar("T")


def connect(
    *,
    home: str | os.PathLike[str] | None = None,
    cdp_url: str | None = None,
    policy: Policy | None = None,
) -> "Client":
    """Open a client, as `cdpchat.connect` does. Use it in an `async with` block, or `aclose` it."""
    return Client(TrioThread(connect_in_trio(home=home, cdp_url=cdp_url, policy=policy)))


async def _outcome(future: Future[T]) -> T:
    """Unlike with `asyncio.wrap_future`, a failure that nobody waits for is not logged."""
    loop, done = asyncio.get_running_loop(), asyncio.Event()

    def wake(_: object) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(done.set)

    future.add_done_callback(wake)
    await done.wait()
    return future.result()


def _awaitable(
    method: Callable[Concatenate[client.Client, P], Awaitable[T]],
) -> Callable[Concatenate["Client", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "Client", /, *arguments: P.args, **keywords: P.kwargs) -> T:
        job: Job[T] = self._thread.submit(lambda inner: method(inner, *arguments, **keywords))
        try:
            return await _outcome(job.future)
        except asyncio.CancelledError:
            await _outcome(self._thread.abandon(job))
            raise

    return call


class Turn(TurnShell):
    """A running or finished turn. Iterate over it for its events."""

    async def stop(self) -> None:
        """Stop the site and wait for the turn to end; `answer` then holds what had come."""
        await _outcome(self._stopping())

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        event = await _outcome(self._next_event())
        self._next = None
        if event is None:
            raise StopAsyncIteration
        return event


class Client:
    """`cdpchat.Client`, for asyncio."""

    def __init__(self, thread: TrioThread) -> None:
        self._thread = thread

    ask = _awaitable(client.Client.ask)
    compare = _awaitable(client.Client.compare)
    result = _awaitable(client.Client.result)
    stop = _awaitable(client.Client.stop)
    read = _awaitable(client.Client.read)
    history = _awaitable(client.Client.history)
    models = _awaitable(client.Client.models)
    providers = _awaitable(client.Client.providers)
    sessions = _awaitable(client.Client.sessions)
    _start = _awaitable(client.Client.start)

    async def start(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Turn:
        """Queue a turn that belongs to the client, and so outlives the calling task."""
        return Turn(self._thread, await self._start(provider, prompt, **options))

    @advising(client.HOW_TO_STREAM)
    @asynccontextmanager
    async def stream(
        self, provider: str, prompt: str, **options: Unpack[TurnOptions]
    ) -> AsyncIterator[Turn]:
        """Ask, and follow the answer as it comes. Leaving the block early stops the site."""
        turn = await self.start(provider, prompt, **options)
        try:
            yield turn
        finally:
            await turn.stop()

    async def aclose(self) -> None:
        """Stop every turn. It is also done when Python exits."""
        await _outcome(self._thread.close())

    async def __aenter__(self) -> Self:
        try:
            await _outcome(self._thread.opened)
        except BaseException:
            self._thread.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    if not TYPE_CHECKING:

        def __enter__(self, *_):
            self._thread.close()
            raise TypeError("Write `async with cdpchat.aio.connect() as chat:`.")

        __exit__ = __enter__
