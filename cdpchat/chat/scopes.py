"""The cancel scopes of one turn."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio

STOPPED_SAVE_S = 2.0
HURRIED_SAVE_S = 0.2


class Scopes:
    """A turn's work runs inside `stop` and `deadline`. Its clean-up runs under bounded shields."""

    def __init__(self) -> None:
        self.stop = trio.CancelScope()
        self.deadline = trio.CancelScope()
        self.leaving = False  # `stop` is cancelled only to end our own work. The site goes on.
        self._shields: dict[trio.CancelScope, float] = {}  # And the earliest that each may end.
        self._saving: trio.CancelScope | None = None
        self._hurry_until = self._saves_until = math.inf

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

    @contextmanager
    def saving(self) -> Iterator[trio.CancelScope]:
        """Shield a last write to the store. The store bounds it, but a stop waits only briefly."""
        with self.shielded(math.inf, at_least=HURRIED_SAVE_S) as scope:
            self._saving = scope
            if self.stop.cancel_called or self.deadline.cancel_called:
                self._cut_saving_short()
            try:
                yield scope
            finally:
                self._saving = None

    def cancel(self) -> None:
        """Stop the turn."""
        self.stop.cancel()
        self._cut_saving_short()

    def leave(self) -> None:
        """End our work on the turn and let the site go on, unless it is being stopped already."""
        self.leaving |= not (self.stop.cancel_called or self.deadline.cancel_called)
        self.stop.cancel()

    def hurry(self, deadline: float) -> None:
        """End all shielded work by `deadline`, because the process is about to exit."""
        self._hurry_until = min(self._hurry_until, deadline)
        for scope, earliest in self._shields.items():
            scope.deadline = min(scope.deadline, max(self._hurry_until, earliest))

    def _cut_saving_short(self) -> None:
        if scope := self._saving:  # All the last writes share the one wait.
            self._saves_until = min(self._saves_until, trio.current_time() + STOPPED_SAVE_S)
            scope.deadline = min(scope.deadline, max(self._saves_until, self._shields[scope]))
