"""Waiting across threads: the server and each test run their own Trio loop."""

import threading
from contextlib import contextmanager, suppress

import trio

# Long enough for a loaded machine. Only a failing test waits it out.
PATIENCE_S = 30


@contextmanager
def patiently(what):
    with trio.move_on_after(PATIENCE_S) as scope:
        yield
    if scope.cancelled_caught:
        raise TimeoutError(f"waited {PATIENCE_S} s for {what}")


class Signal:
    """Wakes tasks in any Trio loop, from any thread, to look at their condition again."""

    def __init__(self):
        self._lock = threading.Lock()
        self._waiters = set()

    def notify(self):
        with self._lock:
            waiters = list(self._waiters)
        for token, event in waiters:
            with suppress(trio.RunFinishedError):
                token.run_sync_soon(event.set)

    async def until(self, condition):
        await trio.lowlevel.checkpoint()
        while True:
            event = trio.Event()
            waiter = (trio.lowlevel.current_trio_token(), event)
            with self._lock:
                self._waiters.add(waiter)
            try:
                if condition():
                    return
                await event.wait()
            finally:
                with self._lock:
                    self._waiters.remove(waiter)
