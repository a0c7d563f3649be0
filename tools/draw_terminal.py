"""Run a real `cdpchat ask demo` in a terminal, and draw what it shows as docs/terminal.svg."""

import io
import os
import pty
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

COLUMNS = 84
PROMPT = "Is a *nursery* the same as `asyncio.TaskGroup`?"
# Rich's own template loads fonts from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>.{unique_id}-matrix {{ font: {char_height}px monospace; }} {styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g></g></svg>
"""


def shown_by(*arguments):
    ours, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"CDPCHAT_HOME": home, "COLUMNS": str(COLUMNS), "TERM": "xterm-256color"}
        command = [sys.executable, "-m", "cdpchat", *arguments]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env):
            os.close(theirs)
            output = b""
            with suppress(OSError):
                while chunk := os.read(ours, 4096):
                    output += chunk
    # What stays is what follows the last erasing of the live view.
    return output.decode().rpartition("\x1b[2K")[2].replace("\r\n", "\n").rstrip()


if __name__ == "__main__":
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text(f"$ cdpchat ask demo '{PROMPT}'", style="bold"))
    console.print(Text.from_ansi(shown_by("ask", "demo", PROMPT)))
    picture = console.export_svg(title="", code_format=TEMPLATE, unique_id="t")
    (Path(__file__).parents[1] / "docs/terminal.svg").write_text(picture, "utf-8")
