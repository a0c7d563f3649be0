"""Have a real `cdpchat chat demo` in tmux, and draw what it shows as docs/terminal.svg."""

import io
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.text import Text

COLUMNS, ROWS = 100, 40
PATIENCE_S = 60
MESSAGES = ["Is a *nursery* the same as `asyncio.TaskGroup`?", "And which came first?"]
# Rich's own template loads fonts from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>.{unique_id}-matrix {{ font: {char_height}px monospace; }} {styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g></g></svg>
"""


def chat(home):
    def tmux(*arguments):
        command = ["tmux", "-S", f"{home}/tmux", "-f", os.devnull, "-u", *arguments]
        env = os.environ | {"CDPCHAT_HOME": home}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

    def wait_for(words, count):
        deadline = time.monotonic() + PATIENCE_S
        while tmux("capture-pane", "-p").count(words) < count:
            if time.monotonic() > deadline:
                raise TimeoutError(words)
            time.sleep(0.2)

    command = shlex.join([sys.executable, "-m", "cdpchat", "chat", "demo"])
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), command)
    try:
        for answered, message in enumerate(MESSAGES, 1):
            wait_for("· /help", 1)
            tmux("send-keys", message, "Enter")
            wait_for("· session", answered)
        shown = tmux("capture-pane", "-p", "-e")
        return shown[: shown.index("\n", shown.rindex("· session"))]
    finally:
        tmux("kill-server")


if __name__ == "__main__":
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text("$ cdpchat chat demo", style="bold"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        console.print(Text.from_ansi(chat(folder)))
    picture = console.export_svg(title="", code_format=TEMPLATE, unique_id="t")
    (Path(__file__).parents[1] / "docs/terminal.svg").write_text(picture, "utf-8")
