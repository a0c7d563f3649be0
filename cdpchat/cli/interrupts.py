"""A client whose turns stop on Ctrl-C, so that what came can still be printed."""

import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import EXIT_GRACE_S, exit_signals
from cdpchat.chat.client import Client, open_client, stop_everything
from cdpchat.chat.connect import open_backend
from cdpchat.errors import InvalidRequest


@asynccontextmanager
async def interruptible_client(*, redact: bool) -> AsyncIterator[tuple[Client, trio.Event]]:
    interrupted = trio.Event()
    with exit_signals() as signals:
        async with (
            open_backend(redact=redact) as backend,
            open_client(backend) as chat,
            open_background_nursery() as nursery,
        ):
            nursery.start_soon(_stop_on_signal, signals, chat, interrupted)
            try:
                yield chat, interrupted
            except InvalidRequest:
                if interrupted.is_set():  # The client closed before the turn could start.
                    raise KeyboardInterrupt from None
                raise


async def _stop_on_signal(signals: AsyncIterator[int], chat: Client, seen: trio.Event) -> None:
    async for number in signals:
        if seen.is_set():
            stop_everything(chat, within_s=0)
        elif number == signal.SIGINT:
            stop_everything(chat)
        else:
            stop_everything(chat, within_s=EXIT_GRACE_S)
        seen.set()
