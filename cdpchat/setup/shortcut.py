"""The desktop shortcut that runs `cdpchat login`, in each platform's form."""

import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
from attrs import frozen

from cdpchat.settings.home import Home
from cdpchat.setup import files, launch

if sys.platform == "win32":
    from cdpchat.setup import windows_link

NAME = "cdpchat sign-in"
_PURPOSE = "Open the web chats in cdpchat's browser, to sign in"
_MODULE = "cdpchat.setup.sign_in"
_APP_SCRIPT = "Contents/MacOS/sign-in"


@frozen
class Shortcut:
    """A .lnk file, an .app folder or a .desktop file, by its suffix."""

    path: Path

    def is_ours(self) -> bool:
        launcher = self.path / _APP_SCRIPT if self.path.suffix == ".app" else self.path
        data = launcher.read_bytes() if launcher.is_file() else b""
        return any(_MODULE.encode(codec) in data for codec in ("utf-8", "utf-16-le"))

    def is_current(self, home: Home) -> bool:
        if sys.platform == "win32" and self.path.suffix == ".lnk":
            # Its bytes hold times as well, which change.
            return self.path.is_file() and windows_link.runs(self.path, _command(home))
        return all(files.read(path) == data for path, data in self._contents(home).items())

    def write(self, home: Home) -> None:
        for path, data in self._contents(home).items():
            files.replace(path, files.read(path), data, mode=0o755)
        if self.path.suffix == ".desktop":
            with suppress(OSError, subprocess.TimeoutExpired):  # GNOME runs only a trusted one.
                trust = ["gio", "set", str(self.path), "metadata::trusted", "true"]
                subprocess.run(trust, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)

    def remove(self) -> None:
        if self.path.is_dir():
            shutil.rmtree(self.path)
        else:
            self.path.unlink()

    def _contents(self, home: Home) -> dict[Path, bytes]:
        command = _command(home)
        if sys.platform == "win32" and self.path.suffix == ".lnk":
            return {self.path: windows_link.make(command, _PURPOSE)}
        if self.path.suffix == ".app":
            return {self.path / name: data for name, data in _app(command).items()}
        return {self.path: _desktop_entry(command)}


def shortcuts(platform: str = sys.platform) -> list[Shortcut]:
    desktop = platformdirs.user_desktop_path()
    if platform in ("win32", "darwin"):
        return [Shortcut(desktop / (NAME + (".lnk" if platform == "win32" else ".app")))]
    # Many Linux desktops show no icons, so it goes in the applications menu as well.
    menu = Shortcut(platformdirs.user_data_path() / "applications" / "cdpchat-sign-in.desktop")
    return [Shortcut(desktop / f"{NAME}.desktop"), menu] if desktop.is_dir() else [menu]


def _python() -> str:
    python = Path(sys.executable)
    return str(python.with_name("pythonw.exe") if sys.platform == "win32" else python)


def _command(home: Home) -> list[str]:
    """A Windows shortcut cannot set variables, so they travel as arguments."""
    variables = launch.settings_environment(home)
    return [_python(), "-P", "-m", _MODULE, *(f"{k}={v}" for k, v in variables.items())]


def _desktop_entry(command: list[str]) -> bytes:
    def quote(argument: str) -> str:
        # The format unescapes twice: once as a value, then as a command line.
        escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("\\", "\\\\")
        return '"' + escaped.replace("%", "%%").replace("\n", "\\n") + '"'

    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={NAME}",
        f"Comment={_PURPOSE}",
        f"Exec={' '.join(map(quote, command))}",
        "Icon=web-browser",
        "Terminal=false",
        "Categories=Network;",
    ]
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def _app(command: list[str]) -> dict[str, bytes]:
    """A .command file would leave a Terminal window open."""
    info = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": "cdpchat.sign-in",
        "CFBundleExecutable": Path(_APP_SCRIPT).name,
        "CFBundlePackageType": "APPL",
        "LSUIElement": True,
        # A script names no processor, and macOS would ask for Rosetta.
        "LSArchitecturePriority": ["arm64", "x86_64"],
    }
    script = f"#!/bin/sh\nexec {shlex.join(command)}\n"
    return {_APP_SCRIPT: script.encode(), "Contents/Info.plist": plistlib.dumps(info)}
