"""A service whose turns stop on Ctrl-C, so that what came can still be printed."""

import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import EXIT_GRACE_S, exit_signals
from cdpchat.chat.service import Service, open_service
from cdpchat.cli.flags import Contents
from cdpchat.errors import InvalidRequest


@asynccontextmanager
async def interruptible_service(contents: Contents) -> AsyncIterator[tuple[Service, trio.Event]]:
    interrupted = trio.Event()
    with exit_signals() as signals:
        async with (
            open_service(redact=contents.redact, encoding=contents.encoding) as service,
            open_background_nursery() as nursery,
        ):
            nursery.start_soon(_stop_on_signal, signals, service, interrupted)
            try:
                yield service, interrupted
            except InvalidRequest:
                if interrupted.is_set():  # The service closed before the turn could start.
                    raise KeyboardInterrupt from None
                raise


async def _stop_on_signal(signals: AsyncIterator[int], service: Service, seen: trio.Event) -> None:
    async for number in signals:
        if seen.is_set():
            service.shut_down(within_s=0)
        elif number == signal.SIGINT:
            service.shut_down()
        else:
            service.shut_down(within_s=EXIT_GRACE_S)
        seen.set()
