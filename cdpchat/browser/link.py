"""What the parts of a tab share: its CDP session, and a way to wait on one another."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import trio

from cdpchat._signal import Signal
from cdpchat._trace import Trace, internal_error
from cdpchat.cdp import CdpError, Command, Disconnected, Session, fast
from cdpchat.errors import ChatError

COMMAND_LIMIT_S = 45.0

Result = TypeVar("Result")


class Link:
    """The CDP session of one tab, with a time limit on each command.

    Any part of the tab that learns something notifies `changed`. If one of them fails, every wait
    on the link raises that failure.
    """

    def __init__(self, session: Session, trace: Trace) -> None:
        self.session = session
        self.trace = trace
        self.changed = Signal()
        self._failure: CdpError | ChatError | None = None

    async def execute(self, command: Command[Result], *, on: Session | None = None) -> Result:
        """Run a command in the tab, or `on` one of its workers."""
        with patience(COMMAND_LIMIT_S):
            return await (on or self.session).execute(command)

    async def execute_all(self, *commands: Command[Any]) -> list[Any]:
        """In order, but in one round trip."""
        with patience(COMMAND_LIMIT_S):
            return await fast.execute_all(self.session, *commands)

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Wait at most `seconds` for `condition`. Raises if the tab is lost meanwhile."""
        await self.changed.until(lambda: self._failure or condition(), seconds)
        if condition():
            return True
        if self._failure:
            raise self._failure
        return False

    async def next_change(self, deadline: float, *, since: int | None = None) -> None:
        """Wait until something changes, or `deadline`. Raises if the tab is lost.

        With `since`, an earlier `changed.count`, a change that has come meanwhile is enough.
        """
        if self._failure:
            raise self._failure
        if since not in (None, self.changed.count):
            await trio.lowlevel.checkpoint()
            return
        with trio.move_on_at(deadline):
            await self.changed.wait()

    async def serve(
        self,
        service: Callable[[trio.TaskStatus[None]], Awaitable[None]],
        task_status: trio.TaskStatus[None],
    ) -> None:
        """Run a background task whose failure goes to whoever waits, and not to the nursery."""
        try:
            await service(task_status)
        except Exception as error:
            known = error if isinstance(error, CdpError | ChatError) else None
            self._failure = self._failure or known or internal_error(error, self.trace)
            self.changed.notify()


@contextmanager
def patience(seconds: float) -> Iterator[trio.CancelScope]:
    with trio.move_on_after(seconds) as scope:
        yield scope
    if scope.cancelled_caught:
        raise Disconnected(f"the tab did not respond for {seconds:g} s")
