"""What signals do to a chat: Ctrl-C ends the work in hand, and any other ends the chat.

A closed terminal leaves a running turn to the site.
"""

import signal
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager

import trio

from cdpchat._process import EXIT_GRACE_S
from cdpchat.chat.service import Service
from cdpchat.cli.interrupts import hang_up, is_hang_up


class Signals:
    """The whole chat runs in the scope `leaving`. At the prompt, Ctrl-C is a key and no signal."""

    def __init__(self) -> None:
        self.leaving = trio.CancelScope()
        self._interrupt: Callable[[], None] | None = None

    async def watch(self, received: AsyncIterator[int], service: Service) -> None:
        async for number in received:
            if is_hang_up(number):
                await hang_up(service)
                self.leaving.cancel()
            elif number != signal.SIGINT:
                service.shut_down(within_s=EXIT_GRACE_S)
                self.leaving.cancel()
            elif self._interrupt:
                self._interrupt()

    @contextmanager
    def on_interrupt(self, action: Callable[[], None]) -> Iterator[None]:
        outer, self._interrupt = self._interrupt, action
        try:
            yield
        finally:
            self._interrupt = outer

    @contextmanager
    def interruptible(self) -> Iterator[trio.CancelScope]:
        with trio.CancelScope() as scope, self.on_interrupt(scope.cancel):
            yield scope
