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
    if not trio.lowlevel.in_trio_task():  # A client, real or scripted, begins here.
        raise RuntimeError("This runs under trio.run. Under asyncio, use cdpchat.aio.connect().")
    shield = trio.CancelScope(shield=True)

    async def host(task_status: trio.TaskStatus[trio.Nursery]) -> None:
        with shield:
            async with trio.open_nursery() as nursery:
                task_status.started(nursery)
                await trio.sleep_forever()

    failure: BaseException | None = None
    async with trio.open_nursery() as outer:
        try:
            with trio.CancelScope(shield=True):
                nursery = await outer.start(host, name="background nursery")
            yield nursery
        except BaseException as error:
            failure = error  # Raised below, where no nursery can wrap it.
        finally:
            shield.cancel()
    if failure is not None:
        try:
            raise failure
        finally:
            del failure  # Its traceback holds this frame.
