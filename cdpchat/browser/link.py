"""What the parts of a tab share: its CDP session, and a way to wait on one another."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from cdpchat._signal import Signal
from cdpchat.cdp import CdpError, Command, Disconnected, Session
from cdpchat.errors import ChatError

COMMAND_LIMIT_S = 45.0

Result = TypeVar("Result")


class Link:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.changed = Signal()
        self._failure: CdpError | ChatError | None = None

    async def execute(self, command: Command[Result]) -> Result:
        with trio.move_on_after(COMMAND_LIMIT_S):
            return await self.session.execute(command)
        raise Disconnected(f"the tab did not respond for {COMMAND_LIMIT_S:g} s")

    async def execute_all(self, *commands: Command[None]) -> None:
        """In order, but without waiting for each reply before the next."""
        failures: list[CdpError] = []

        async def run(command: Command[None], task_status: trio.TaskStatus[None]) -> None:
            task_status.started()
            try:
                await self.execute(command)
            except CdpError as error:
                failures.append(error)

        try:
            async with trio.open_nursery() as nursery:
                for command in commands:
                    await nursery.start(run, command)
        except BaseExceptionGroup:  # Callers expect a bare `Cancelled`.
            await trio.lowlevel.checkpoint_if_cancelled()
            raise
        if failures:
            raise failures[0]

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Wait at most `seconds` for `condition`. Raises if the tab is lost meanwhile."""
        await self.changed.until(lambda: self._failure or condition(), seconds)
        if condition():
            return True
        if self._failure:
            raise self._failure
        return False

    async def next_change(self, deadline: float) -> None:
        """Wait until something changes, or `deadline`. Raises if the tab is lost."""
        if self._failure:
            raise self._failure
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
        except (CdpError, ChatError) as error:
            self._failure = self._failure or error
            self.changed.notify()
