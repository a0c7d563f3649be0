"""What the desktop shortcut runs: `cdpchat login` with no console, and a dialog if it fails.

Each argument is NAME=VALUE, a variable for that command.
"""

import os
import subprocess
import sys
from contextlib import suppress

from cdpchat.setup import launch
from cdpchat.setup.shortcut import NAME

LOGIN_LIMIT_S = 300
DIALOG_LIMIT_S = 600


def main(assignments: list[str]) -> int:
    variables = dict(assignment.split("=", 1) for assignment in assignments)
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    try:
        login = subprocess.run(
            [*launch.command(), "login"],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            creationflags=flags,
            timeout=LOGIN_LIMIT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        _alert(f"cdpchat could not open its browser: {error}")
        return 1
    if login.returncode:
        _alert(login.stderr.decode(errors="replace").strip()[-1000:])
    return login.returncode


def _alert(message: str) -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, message, NAME, 0x30)  # With a warning sign.
    else:
        print(message, file=sys.stderr)
        script = "on run argv\ndisplay alert (item 1 of argv) message (item 2 of argv)\nend run"
        for dialog in (
            ["osascript", "-e", script, NAME, message],
            ["zenity", "--error", "--no-markup", f"--title={NAME}", f"--text={message}"],
            ["notify-send", "--", NAME, message],
        ):
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(dialog, stdin=subprocess.DEVNULL, timeout=DIALOG_LIMIT_S)
                return


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
