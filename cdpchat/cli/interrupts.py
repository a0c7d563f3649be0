"""What becomes of a command's turns when it is interrupted, or its terminal is closed.

Ctrl-C stops them, so that what came can still be printed. A closed terminal detaches them.
"""

import errno
import os
import signal
import sys
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import EXIT_GRACE_S, exit_signals
from cdpchat.chat.service import Service, TurnTask, open_service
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
            nursery.start_soon(_heed_signals, signals, service, interrupted, nursery)
            try:
                yield service, interrupted
            except InvalidRequest:
                if interrupted.is_set():  # The service closed before the turn could start.
                    raise KeyboardInterrupt from None
                raise


@asynccontextmanager
async def outlasting_terminal(turns: Collection[TurnTask]) -> AsyncIterator[None]:
    """A write may find the terminal gone before its signal has come."""
    try:
        yield
    except (OSError, ExceptionGroup) as error:
        errors = error if isinstance(error, ExceptionGroup) else ExceptionGroup("", [error])
        if not errors.subgroup(lambda each: getattr(each, "errno", None) == errno.EIO):
            raise
        _forget_terminal()
        await _leave(turns)
        raise KeyboardInterrupt from None


def is_hang_up(number: int) -> bool:
    return sys.platform != "win32" and number == signal.SIGHUP


async def hang_up(service: Service) -> None:
    """Detach the turns that have been sent, and begin no more."""
    _forget_terminal()
    await _leave(service.refuse_new())


async def _leave(turns: Collection[TurnTask]) -> None:
    async with trio.open_nursery() as nursery:
        for turn in turns:
            if turn.may_be_sent:
                nursery.start_soon(turn.detach)
            else:
                turn.cancel()


def _forget_terminal() -> None:
    """Every later write to it would fail. Output that goes elsewhere is left as it is."""
    for number in (1, 2):
        with suppress(OSError):
            try:
                os.write(number, b"")
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), number)


async def _heed_signals(
    signals: AsyncIterator[int], service: Service, seen: trio.Event, nursery: trio.Nursery
) -> None:
    async for number in signals:
        if is_hang_up(number):
            if not seen.is_set():  # The shell and the system each send one.
                nursery.start_soon(hang_up, service)
        elif seen.is_set():
            service.shut_down(within_s=0)
        elif number == signal.SIGINT:
            service.shut_down()
        else:
            service.shut_down(within_s=EXIT_GRACE_S)
        seen.set()
