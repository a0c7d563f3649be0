"""Getting at a response's bytes, which only the session of the request's maker has."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import trio

from cdpchat.browser.link import Link
from cdpchat.cdp import CdpError, Command, CommandError, Session, network

WORKER_LIMIT_S = 2.0
OLDEST_CHROME = 125
TOO_OLD = f"This browser is too old to give us a stream. Update it to {OLDEST_CHROME} or later."

_NO_SUCH_METHOD = -32601

Result = TypeVar("Result")


class Bodies:
    """The response bodies of one tab: those of its page, and of its Web Workers."""

    def __init__(self, link: Link) -> None:
        self.browser_is_too_old = False
        self._link = link
        self._sessions: list[Session] = []

    @contextmanager
    def also_from(self, session: Session) -> Iterator[None]:
        self._sessions.append(session)
        try:
            yield
        finally:
            self._sessions.remove(session)

    async def subscribe(self, request_id: str) -> bytes | None:
        """Have the body's bytes reported from now on, and return those that came before."""
        reply = await self._ask(network.StreamResourceContent(request_id=request_id))
        return None if reply is None else base64.b64decode(reply.buffered_data)

    async def whole(self, request_id: str) -> bytes:
        """The body of a response that has ended, if Chrome still has it."""
        if (reply := await self._ask(network.GetResponseBody(request_id=request_id))) is None:
            return b""
        if reply.base64_encoded:
            return base64.b64decode(reply.body)
        return reply.body.encode(errors="replace")

    async def _ask(self, command: Command[Result]) -> Result | None:
        """A held request does not say who made it, so after the page each worker is asked."""
        try:
            return await self._link.execute(command)
        except CommandError as error:
            self.browser_is_too_old |= error.code == _NO_SUCH_METHOD
        replies: list[Result] = []

        async def ask(worker: Session) -> None:
            with suppress(CdpError):
                replies.append(await worker.execute(command))
                nursery.cancel_scope.cancel()

        with trio.move_on_after(WORKER_LIMIT_S):  # A busy one does not reply.
            async with trio.open_nursery() as nursery:
                for worker in self._sessions:
                    if worker is not self._link.session:
                        nursery.start_soon(ask, worker)
        return next(iter(replies), None)
