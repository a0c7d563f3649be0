"""The two lines in which a turn waits for its provider: to be scanned, and then to be sent."""

from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio

from cdpchat._signal import Signal
from cdpchat.errors import TabBusy

MAX_WAITING = 100
MAX_WAIT_S = 3600.0


class Arrivals:
    """Keeps each provider's requests in order while they are scanned.

    Otherwise a short prompt would overtake a long one. Other providers' requests do not wait.
    """

    def __init__(self) -> None:
        self._lines: defaultdict[str, deque[object]] = defaultdict(deque)
        self._moved = Signal()

    @contextmanager
    def arrive(self, providers: Collection[str]) -> Iterator[Callable[[], Awaitable[None]]]:
        """Stand in these providers' lines for the block. Gives a wait to be first in them all."""
        ticket, lines = object(), [self._lines[name] for name in set(providers)]

        async def wait_to_be_first() -> None:
            while any(line[0] is not ticket for line in lines):
                await self._moved.wait()

        for line in lines:
            line.append(ticket)
        try:
            yield wait_to_be_first
        finally:
            for line in lines:
                line.remove(ticket)
            self._moved.notify()


class Queue:
    """The turns of this client that wait for one provider. They go one at a time, in order."""

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._lock = trio.StrictFIFOLock()

    @asynccontextmanager
    async def place(self, ahead: int = 0) -> AsyncIterator[None]:
        """`ahead` counts the turns of every process, the running one too."""
        if max(ahead - 1, self._lock.statistics().tasks_waiting) >= MAX_WAITING:
            raise TabBusy(f"{self._provider}: {MAX_WAITING} turns are waiting. Ask again later.")
        with trio.move_on_after(MAX_WAIT_S) as wait:
            await self._lock.acquire()
        if wait.cancelled_caught:
            raise TabBusy(f"{self._provider}: still busy after an hour. Stop the running turn.")
        try:
            yield
        finally:
            self._lock.release()
