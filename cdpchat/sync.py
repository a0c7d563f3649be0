"""cdpchat for scripts and notebooks: the same calls, which block.

    with cdpchat.sync.connect() as chat:
        print(chat.ask("demo", "Hello").text)

Ctrl-C stops the site before `KeyboardInterrupt` is raised. A second one does not wait for that.
"""

import os
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar, Unpack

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

_WAKE_S = 0.1  # Windows and notebooks deliver Ctrl-C only between two waits.


def connect(
    *,
    home: str | os.PathLike[str] | None = None,
    cdp_url: str | None = None,
    policy: Policy | None = None,
) -> "Client":
    """Open a client, as `cdpchat.connect` does. Use it in a `with` block, or `close` it."""
    thread = TrioThread(connect_in_trio(home=home, cdp_url=cdp_url, policy=policy))
    try:
        _outcome(thread.opened)
    except BaseException:
        thread.close()
        raise
    return Client(thread)


def _outcome(future: Future[T]) -> T:
    while not future.done():
        wait([future], _WAKE_S)
    return future.result()


def _blocking(
    method: Callable[Concatenate[client.Client, P], Awaitable[T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *arguments: P.args, **keywords: P.kwargs) -> T:
        job: Job[T] = self._thread.submit(lambda inner: method(inner, *arguments, **keywords))
        try:
            return _outcome(job.future)
        except BaseException as error:
            if not (job.future.done() and job.future.exception() is error):
                _outcome(self._thread.abandon(job))
            raise

    return call


class Turn(TurnShell):
    """A running or finished turn. Iterate over it for its events."""

    def stop(self) -> None:
        """Stop the site and wait for the turn to end; `answer` then holds what had come."""
        _outcome(self._stopping())

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        event = _outcome(self._next_event())
        self._next = None
        if event is None:
            raise StopIteration
        return event


class Client:
    """`cdpchat.Client`, with calls that block. Any thread may use it."""

    def __init__(self, thread: TrioThread) -> None:
        self._thread = thread

    ask = _blocking(client.Client.ask)
    compare = _blocking(client.Client.compare)
    result = _blocking(client.Client.result)
    stop = _blocking(client.Client.stop)
    read = _blocking(client.Client.read)
    history = _blocking(client.Client.history)
    models = _blocking(client.Client.models)
    providers = _blocking(client.Client.providers)
    sessions = _blocking(client.Client.sessions)
    _start = _blocking(client.Client.start)

    def start(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Turn:
        """Queue a turn that belongs to the client."""
        return Turn(self._thread, self._start(provider, prompt, **options))

    @advising("Write `with chat.stream(...) as turn:`, and in that block `for event in turn:`.")
    @contextmanager
    def stream(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Iterator[Turn]:
        """Ask, and follow the answer as it comes. Leaving the block early stops the site."""
        turn = self.start(provider, prompt, **options)
        try:
            yield turn
        finally:
            turn.stop()

    def close(self) -> None:
        """Stop every turn. It is also done when Python exits."""
        _outcome(self._thread.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
