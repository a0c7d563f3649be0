"""The cancel scopes of one turn."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import trio

STOPPED_SAVE_S = 1.0
HURRIED_SAVE_S = 0.2


class Scopes:
    """A turn's work runs inside `stop` and `deadline`. Its clean-up runs under bounded shields."""

    def __init__(self) -> None:
        self.stop = trio.CancelScope()
        self.deadline = trio.CancelScope()
        self._shields: dict[trio.CancelScope, float] = {}  # And the earliest that each may end.
        self._hurry_until = math.inf

    @contextmanager
    def shielded(self, seconds: float, *, at_least: float = 0) -> Iterator[trio.CancelScope]:
        """Let the block outlast a stop for `seconds`, or in a hurry for `at_least` so long."""
        now = trio.current_time()
        with trio.CancelScope(deadline=now + seconds, shield=True) as scope:
            self._shields[scope] = now + at_least
            self.hurry(self._hurry_until)
            try:
                yield scope
            finally:
                del self._shields[scope]

    def saving(self) -> AbstractContextManager[trio.CancelScope]:
        """Shield a last write to the store. The store bounds it, but a stop waits only briefly."""
        stopped = self.stop.cancel_called or self.deadline.cancel_called
        return self.shielded(STOPPED_SAVE_S if stopped else math.inf, at_least=HURRIED_SAVE_S)

    def hurry(self, deadline: float) -> None:
        """End all shielded work by `deadline`, because the process is about to exit."""
        self._hurry_until = min(self._hurry_until, deadline)
        for scope, earliest in self._shields.items():
            scope.deadline = min(scope.deadline, max(self._hurry_until, earliest))
