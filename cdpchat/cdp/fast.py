"""Shortcuts past the CDP client's usual ways. They are easy to misuse, and so are not public."""

from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import Any, TypeVar

from cdpchat.cdp.connection import Session
from cdpchat.cdp.listener import Listener
from cdpchat.cdp.messages import Command, Event, encode
from cdpchat.cdp.protocol.target import AttachedToTarget

E = TypeVar("E", bound=Event)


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


@contextmanager
def child_session(parent: Session, attached: AttachedToTarget) -> Iterator[Session]:
    """The session that Chrome opened with a worker of `parent`. It is detached with its parent."""
    connection = parent._connection
    session = Session(connection, attached.target_info.target_id)
    session._session_id = attached.session_id
    session._may_sleep = attached.target_info.type == "service_worker"
    connection._sessions[attached.session_id] = session
    try:
        yield session
    finally:
        session._end("the session was closed")
        connection._sessions.pop(attached.session_id, None)
