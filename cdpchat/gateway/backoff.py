"""Waiting longer after each failure in a row."""

import random

import trio

FIRST_S = 0.25
LONGEST_S = 10.0
STEADY_S = 30.0


class Backoff:
    def __init__(self) -> None:
        self._next_s = FIRST_S
        self._tried_at = trio.current_time()

    async def wait(self) -> None:
        if trio.current_time() - self._tried_at > STEADY_S:
            self._next_s = FIRST_S
        await trio.sleep(self._next_s * random.uniform(0.75, 1))
        self._next_s = min(2 * self._next_s, LONGEST_S)
        self._tried_at = trio.current_time()
