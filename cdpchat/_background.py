"""A nursery for the tasks that serve an `async with` block."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio


@asynccontextmanager
async def open_background_nursery() -> AsyncIterator[trio.Nursery]:
    """Open a nursery whose tasks run until the block has ended, and are then cancelled.

    It differs from a plain nursery in two ways. Cancelling the block does not cancel the tasks, so
    the block's shielded clean-up can still use them. And the block's own exception comes out as it
    is, not in a group.
    """
    shield = trio.CancelScope(shield=True)

    async def host(task_status: trio.TaskStatus[trio.Nursery]) -> None:
        with shield:
            async with trio.open_nursery() as nursery:
                task_status.started(nursery)
                await trio.sleep_forever()

    failure: BaseException | None = None
    try:
        async with trio.open_nursery() as outer:
            try:
                yield await outer.start(host)
            except BaseException as error:
                failure = error
                raise
            finally:
                shield.cancel()
    except BaseExceptionGroup as group:
        if failure is None or group.exceptions != (failure,):
            raise
    else:
        return
    # Raised outside the handler, so that the group does not become its context.
    raise failure
