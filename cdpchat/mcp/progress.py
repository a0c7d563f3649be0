"""Progress notifications. No result depends on them, since most clients ignore them."""

import itertools
from collections.abc import Awaitable, Callable

import trio

from cdpchat.chat.service import TurnTask
from cdpchat_drivers.events import Event, Status, TextDelta, TextReplace

HEARTBEAT_S = 10.0
REWRITE_CHARS = 2000

Report = Callable[[float, float | None, str | None], Awaitable[None]]


class Progress:
    """The progress of one call, which may follow several turns."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._reporting = trio.Lock()
        self._counts = itertools.count(1)

    async def follow(self, turn: TurnTask, prefix: str) -> None:
        """Report on a turn until it ends, well or badly."""
        events = turn.events()
        while True:
            event: Event | None = Status("working")
            with trio.move_on_after(HEARTBEAT_S):
                event = await events.receive()
            if event is None:
                return
            if message := _describe(event):
                async with self._reporting:  # The counts must arrive in order.
                    await self._report(next(self._counts), None, prefix + message)


def _describe(event: Event) -> str | None:
    match event:
        case TextDelta(text):
            return text
        case TextReplace(text):
            return f"[rewritten] {text[-REWRITE_CHARS:]}"
        case Status(phase):
            return f"[{phase}]"
    return None
