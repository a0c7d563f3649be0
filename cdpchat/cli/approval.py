"""Telling the user that their own Chrome waits for them."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from cdpchat._background import open_background_nursery
from cdpchat.chat.service import TurnTask
from cdpchat.cli.output import note


def announce_approval() -> None:
    note("Waiting for Chrome. If it asks whether to allow remote debugging, press Allow.")


@asynccontextmanager
async def announcing_approval(turns: Iterable[TurnTask]) -> AsyncIterator[None]:
    async def watch(turn: TurnTask) -> None:
        if await turn.reaches("awaiting-approval"):
            announce_approval()
            nursery.cancel_scope.cancel()

    async with open_background_nursery() as nursery:
        for turn in turns:
            nursery.start_soon(watch, turn)
        yield
