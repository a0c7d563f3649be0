"""Waking tasks when some state has changed."""

from collections.abc import Callable

import trio


class Signal:
    """A condition variable that synchronous code can notify.

    `count` is the number of changes so far. A task that waits between its look at the state and
    its call of `wait` can tell by it that it missed one.
    """

    def __init__(self) -> None:
        self.count = 0
        self._waiters = trio.lowlevel.ParkingLot()

    def notify(self) -> None:
        self.count += 1
        if self._waiters:
            self._waiters.unpark_all()

    async def wait(self) -> None:
        await self._waiters.park()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Wait at most `seconds` for `condition`, and say whether it holds."""
        if condition():  # Otherwise the wait is the checkpoint.
            await trio.lowlevel.checkpoint()
        with trio.move_on_after(seconds):
            while not condition():
                await self.wait()
        return bool(condition())
