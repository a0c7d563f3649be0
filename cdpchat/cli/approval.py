"""Telling the user that their own Chrome waits for them."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from cdpchat._background import open_background_nursery
from cdpchat.chat.turn import Turn
from cdpchat.cli.output import note


def announce_approval() -> None:
    note("Waiting for Chrome. If it asks whether to allow remote debugging, press Allow.")


@asynccontextmanager
async def announcing_approval(turns: Iterable[Turn]) -> AsyncIterator[None]:
    async def watch(turn: Turn) -> None:
        transcript = turn._job.transcript
        while transcript.phase != "awaiting-approval":
            if transcript.text:
                return
            await transcript.changed.wait()
        announce_approval()
        nursery.cancel_scope.cancel()

    async with open_background_nursery() as nursery:
        for turn in turns:
            nursery.start_soon(watch, turn)
        yield
