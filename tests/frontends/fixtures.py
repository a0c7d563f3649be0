"""Running cdpchat as a process."""

import os
import subprocess
import sys

import pytest
import trio

from .support import COMMAND
from .terminal import IN_TERMINAL, Terminal


@pytest.fixture
def attached(cdp_url, monkeypatch):
    monkeypatch.setenv("CDPCHAT_CDP_URL", cdp_url)


@pytest.fixture
def cli():
    async def run(*arguments, stdin=subprocess.DEVNULL):
        with trio.fail_after(150):
            done = await trio.run_process(
                [*COMMAND, *map(str, arguments)],
                stdin=stdin,
                capture_stdout=True,
                capture_stderr=True,
                check=False,
            )
        done.out, done.err = (
            s.decode().replace(os.linesep, "\n") for s in (done.stdout, done.stderr)
        )
        assert "Traceback" not in done.err
        return done

    return run


@pytest.fixture
async def spawn():
    """Start cdpchat with pipes. Whatever still runs when the test ends is killed."""
    started = []

    async def spawn(*arguments, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        started.append(await trio.lowlevel.open_process([*COMMAND, *arguments], **pipes))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()


@pytest.fixture
async def in_terminal(monkeypatch, tmp_path):
    """Start cdpchat with a terminal of its own."""
    monkeypatch.setenv("TERM", "xterm")
    opened = []

    async def start(*arguments):
        ours, theirs = os.openpty()
        command = [sys.executable, "-c", IN_TERMINAL, *COMMAND, *arguments]
        process = await trio.lowlevel.open_process(command, stdin=theirs, cwd=tmp_path)
        opened.append((terminal := Terminal(trio.lowlevel.FdStream(ours), process), theirs))
        return terminal

    yield start
    for terminal, theirs in opened:
        terminal.process.kill()
        terminal.stream.close()
        os.close(theirs)
        with trio.CancelScope(shield=True):
            await terminal.process.wait()
        assert b"Traceback" not in terminal.seen
