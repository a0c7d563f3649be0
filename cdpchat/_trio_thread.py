"""A client in a Trio thread of its own, for the shells `cdpchat.sync` and `cdpchat.aio`."""

import atexit
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Generic, TypeVar

import trio

from cdpchat.answer import Answer
from cdpchat.chat.client import Client
from cdpchat.chat.turn import Turn
from cdpchat.errors import InvalidRequest
from cdpchat_drivers.events import Event

T = TypeVar("T")


class Job(Generic[T]):
    """One call. `future` has its outcome, and cannot be cancelled from outside."""

    def __init__(self, work: Callable[[Client], Awaitable[T]]) -> None:
        self.work = work
        self.future: Future[T] = _running_future()
        self.scope = trio.CancelScope()
        self.ended = trio.Event()


class TrioThread:
    """Runs jobs for other threads. `opened` and `closed` tell how the client itself has fared."""

    def __init__(self, connecting: AbstractAsyncContextManager[Client]) -> None:
        self.opened, self.closed = _running_future(), _running_future()
        self._accepting = threading.Lock()
        self._is_closing = False
        self._token: Future[trio.lowlevel.TrioToken] = Future()
        self._closing, self._ready = trio.Event(), trio.Event()
        self._client: Client | None = None
        # A daemon, or Python would wait for it before it calls what is to close it.
        self._thread = threading.Thread(
            target=trio.run, args=(self._main, connecting), name="cdpchat", daemon=True
        )
        atexit.register(self._close_at_exit)
        self._thread.start()

    def submit(self, work: Callable[[Client], Awaitable[T]]) -> Job[T]:
        job = Job(work)
        with self._accepting:
            if self._is_closing:
                job.future.set_exception(_closed())
            else:
                self._token.result().run_sync_soon(lambda: self._jobs.start_soon(self._do, job))
        return job

    def abandon(self, job: Job[Any]) -> Future[Any]:
        """Cancel it. The future is done once the site has been stopped."""

        async def cancel(_: Client) -> None:
            job.scope.cancel()
            await job.ended.wait()
            if not job.future.exception() and isinstance(turn := job.future.result(), Turn):
                await turn.stop()  # It came too late for anybody to learn of it.

        return self.submit(cancel).future

    def peek(self, read: Callable[[], T]) -> T:
        """Look at something that the thread may be changing."""
        with suppress(trio.RunFinishedError):
            return trio.from_thread.run_sync(read, trio_token=self._token.result())
        return read()

    def close(self) -> Future[Any]:
        """Stop every turn, and then end the thread."""
        with self._accepting, suppress(trio.RunFinishedError):
            self._is_closing = True
            self._token.result().run_sync_soon(self._closing.set)
        return self.closed

    def _close_at_exit(self) -> None:
        self.close().exception()

    async def _main(self, connecting: AbstractAsyncContextManager[Client]) -> None:
        try:
            async with trio.open_nursery() as self._jobs:
                self._token.set_result(trio.lowlevel.current_trio_token())
                await self._stay_open(connecting)
                await self._closing.wait()  # Until then, a job may still be on its way.
                self._jobs.cancel_scope.cancel()
        finally:
            atexit.unregister(self._close_at_exit)
            self.closed.set_result(None)

    async def _stay_open(self, connecting: AbstractAsyncContextManager[Client]) -> None:
        try:
            async with connecting as self._client:
                self.opened.set_result(None)
                self._ready.set()
                await self._closing.wait()
        except Exception as error:
            if self.opened.done():
                raise
            self.opened.set_exception(error)
            self._ready.set()

    async def _do(self, job: Job[Any]) -> None:
        try:
            with job.scope:
                await self._ready.wait()
                self.opened.result()
                assert self._client is not None
                job.future.set_result(await job.work(self._client))
        except Exception as error:
            job.future.set_exception(error)
        finally:
            if not job.future.done():
                job.future.set_exception(_closed())
            job.ended.set()


class TurnShell:
    """What the two shells' turns share."""

    def __init__(self, thread: TrioThread, turn: Turn) -> None:
        self.id, self.provider, self.session = turn.id, turn.provider, turn.session
        self._thread, self._turn = thread, turn
        self._next: Future[Event | None] | None = None

    def __repr__(self) -> str:
        return repr(self._turn)

    @property
    def text(self) -> str:
        """The answer's text so far."""
        return self._thread.peek(lambda: self._turn.text)

    @property
    def answer(self) -> Answer:
        """The result. Raises the turn's `ChatError`, or `RuntimeError` before the end."""
        return self._turn.answer

    def _next_event(self) -> Future[Event | None]:
        """An interrupted wait leaves it for the next one, so that no event is lost."""
        self._next = self._next or self._thread.submit(lambda _: anext(self._turn, None)).future
        return self._next

    def _stopping(self) -> Future[Any]:
        """A closing client stops its turns by itself."""
        stopping = self._thread.submit(lambda _: self._turn.stop()).future
        return self._thread.closed if stopping.done() and stopping.exception() else stopping


def _running_future() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


def _closed() -> InvalidRequest:
    return InvalidRequest("The client is closed. Connect again.")
