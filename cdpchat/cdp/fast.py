"""Ways to save a round trip or a task switch. They are easy to misuse, and so are not public."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any

from cdpchat.cdp.connection import Session
from cdpchat.cdp.listener import E, Listener
from cdpchat.cdp.messages import Command, encode


async def execute_all(session: Session, *commands: Command[Any]) -> list[Any]:
    """Send all the commands, in order, before waiting for any reply."""
    encoded = [encode(command) for command in commands]
    async with AsyncExitStack() as stack:
        calls = [
            (
                await stack.enter_async_context(session._connection._calling(session, request)),
                finish,
            )
            for request, finish in encoded
        ]
        return [finish(await call.result()) for call, finish in calls]


async def post(session: Session, command: Command[Any]) -> None:
    """Send a command, and do without its reply. Later ones cannot overtake it."""
    await session._post(command)


def shortcut(listener: Listener[Any], kind: type[E], handle: Callable[[E], None]) -> None:
    """While the listener's consumer waits, have the connection's reader handle these for it.

    That saves waking it. The order is kept, and what `handle` raises comes out of `receive`.
    """
    listener._handlers[kind.cdp_method] = handle
