"""A browser's process: starting it apart from ours, learning its address, and ending it."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import trio

from cdpchat.errors import CdpUnavailable

START_TIMEOUT = 30.0
_POLL_INTERVAL = 0.02
_KILL_TIMEOUT = 1.0
_MAX_OUTPUT_BYTES = 2**20
_ANNOUNCEMENT = re.compile(r"DevTools listening on (ws://\S+)\s")
_FORBIDDEN = re.compile(r"(Headless mode|DevTools remote debugging) is disallowed")


class Exited(Exception):
    """The browser ended before it listened."""

    def __init__(self, status: int, output: str) -> None:
        last_line = output.strip().rpartition("\n")[2][-300:]
        super().__init__(f"exited with status {status}" + (f" ({last_line})" if last_line else ""))
        self.status = status
        self.output = output


class BrowserProcess:
    """Leads a process group of its own, so that no signal meant for us reaches it.

    It is a plain Popen, because a trio.Process is not meant to outlive its Trio run.
    """

    def __init__(self, command: Sequence[str], log: Path, outlive_us: bool) -> None:
        if sys.platform == "win32":
            flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
            flags |= subprocess.CREATE_BREAKAWAY_FROM_JOB if outlive_us else 0
        else:
            flags = 0
        self._output = ""
        # A file, since a pipe would break when we exit.
        with log.open("wb") as sink:
            self._log = log.open("rb")
            try:
                self._popen = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL if outlive_us else subprocess.PIPE,
                    stdout=sink,
                    stderr=sink,
                    cwd=log.parent,
                    start_new_session=True,
                    creationflags=flags,
                )
            except BaseException:
                self._log.close()
                raise
        if sys.platform == "win32" and not outlive_us:
            from cdpchat.browser.jobs import tether

            self._job = tether(self._popen.pid)

    @classmethod
    async def start(cls, command: Sequence[str], log: Path, *, outlive_us: bool) -> Self:
        """Unless it is to outlive us, its input is a pipe that closes when we die."""
        return await trio.to_thread.run_sync(cls, command, log, outlive_us)

    async def address(self) -> str:
        """Wait for the ws:// address. Its own word is taken, since anyone could be on its port."""
        with trio.move_on_after(START_TIMEOUT):
            while True:
                status = self._look()
                if forbidden := _FORBIDDEN.search(self._output):
                    raise CdpUnavailable(
                        f"{forbidden[1]} is forbidden by a policy of this computer's (see "
                        "chrome://policy). Ask its administrator, or set CDPCHAT_CHROME to a "
                        "browser that it does not cover."
                    )
                if announced := _ANNOUNCEMENT.search(self._output):
                    return announced[1]
                if status is not None:
                    raise Exited(status, self._output)
                await trio.sleep(_POLL_INTERVAL)
        raise CdpUnavailable(
            f"The browser did not open its debugging port in {START_TIMEOUT:g} s. Check that no "
            "policy forbids remote debugging, or set CDPCHAT_CHROME to another browser."
        )

    async def outlast(self, seconds: float) -> None:
        """Raise `Exited` if it ends within so long."""
        with trio.move_on_after(seconds):
            while (status := self._look()) is None:  # noqa: ASYNC110 - A Popen has no event.
                await trio.sleep(_POLL_INTERVAL)
            raise Exited(status, self._output)

    def _look(self) -> int | None:
        """Read on in its output, and give its exit status if it has ended."""
        status = self._popen.poll()
        more = self._log.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
        self._output = self._output[-_MAX_OUTPUT_BYTES:] + more
        return status

    def leave_running(self) -> None:
        self._log.close()
        # Reaps it if it ends before we do. A task could not wait beyond the caller's nursery.
        threading.Thread(target=self._popen.wait, name="browser reaper", daemon=True).start()

    async def kill(self) -> None:
        """End it and its helpers, even if we are cancelled."""
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(self._kill)

    def _kill(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            if sys.platform == "win32":
                command = ["taskkill", "/F", "/T", "/PID", str(self._popen.pid)]
                subprocess.run(command, capture_output=True, timeout=5 * _KILL_TIMEOUT)
            else:
                os.killpg(self._popen.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(_KILL_TIMEOUT)
        if self._popen.stdin:
            self._popen.stdin.close()
        self._log.close()
