"""A private X display with a window manager, a keyboard and a clipboard."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import trio

from .processes import running
from .waiting import PATIENCE_S, patiently


def missing_programs():
    return [name for name in ["Xvfb", "openbox", "xdotool", "xclip"] if not shutil.which(name)]


class Desktop:
    def __init__(self, display):
        self.env = os.environ | {"DISPLAY": display}

    async def type(self, text):
        """Real keystrokes, which go to whatever has the focus."""
        await self._output("xdotool", "type", "--delay", "15", text)

    async def click(self, x, y):
        """At a place in the active window."""
        move = ["mousemove", "--window", (await self.active_window()).strip(), str(x), str(y)]
        await self._output("xdotool", *move, "click", "1")

    async def active_window(self):
        return await self._output("xdotool", "getactivewindow")

    async def clipboard(self):
        return await self._output("xclip", "-selection", "clipboard", "-out")

    async def until_clipboard(self, text):
        with patiently("the clipboard"):
            while await self.clipboard() != text:  # noqa: ASYNC110
                await trio.sleep(0.02)

    @contextmanager
    def copied(self, text):
        """Hold `text` on the clipboard. With -quiet, xclip stays our child and does not fork."""
        command = ["xclip", "-selection", "clipboard", "-quiet"]
        with running(command, env=self.env, stdin=subprocess.PIPE) as process:
            process.stdin.write(text.encode())
            process.stdin.close()
            yield

    async def _output(self, *command):
        result = await trio.run_process(
            command, env=self.env, capture_stdout=True, capture_stderr=True, check=False
        )
        return result.stdout.decode()


@contextmanager
def open_desktop():
    # Xvfb picks a free display, and prints its number once it is ready.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with running(command, stdout=subprocess.PIPE) as xvfb, tempfile.TemporaryDirectory() as folder:
        number = xvfb.stdout.readline().decode().strip()
        if not number:
            raise RuntimeError("Xvfb did not start")
        desktop = Desktop(f":{number}")
        ready = Path(folder, "ready")
        with running(["openbox", "--startup", f"touch '{ready}'"], env=desktop.env):
            deadline = time.monotonic() + PATIENCE_S
            while not ready.exists():
                if time.monotonic() > deadline:
                    raise RuntimeError("openbox did not start")
                time.sleep(0.02)
            yield desktop
