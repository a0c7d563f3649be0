"""The line of turns that wait for one provider."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from cdpchat.errors import TabBusy

MAX_WAITING = 100
MAX_WAIT_S = 3600.0


class Queue:
    """One turn at a time, in order of arrival."""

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
