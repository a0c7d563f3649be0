"""What the front ends, which own their process, need from it: its signals and its input."""

import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager

import trio

# MCP clients kill their server two seconds after they ask it to go, and it must exit as well.
EXIT_GRACE_S = 1.4


def exit_signals() -> AbstractContextManager[AsyncIterator[int]]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As under nohup.
        numbers.append(signal.SIGHUP)
    return trio.open_signal_receiver(*numbers)


async def read_stdin() -> bytes:
    """The next bytes, or none at the end. The thread holds no lock that exiting would wait for."""
    try:
        return await trio.to_thread.run_sync(os.read, 0, 2**16, abandon_on_cancel=True)
    except OSError:
        return b""
