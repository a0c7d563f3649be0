"""Making one call of the service from a command, which has no event loop of its own."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from cdpchat.chat.service import Service, open_service

T = TypeVar("T")


def with_service(
    work: Callable[[Service], Awaitable[T]], *, redact: bool = False, encoding: str | None = None
) -> T:
    async def run() -> T:
        async with open_service(redact=redact, encoding=encoding) as service:
            return await work(service)

    return trio.run(run)
