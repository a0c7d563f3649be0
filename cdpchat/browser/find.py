"""Where each platform keeps Chrome and its relatives."""

import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cdpchat.errors import CdpUnavailable

# In order of preference: Chrome, Chromium, Edge, Brave.
_LINUX = (
    "google-chrome",
    "google-chrome-stable",
    "/opt/google/chrome/chrome",
    "chromium",
    "chromium-browser",
    "/snap/bin/chromium",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/opt/microsoft/msedge/msedge",
    "brave-browser",
    "brave",
    "/opt/brave.com/brave/brave",
)
_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)
# The same four, by their folders of user data.
_LINUX_DATA = ("google-chrome", "chromium", "microsoft-edge", "BraveSoftware/Brave-Browser")
_MACOS_DATA = ("Google/Chrome", "Chromium", "Microsoft Edge", "BraveSoftware/Brave-Browser")
_WINDOWS_DATA = ("Google/Chrome", "Chromium", "Microsoft/Edge", "BraveSoftware/Brave-Browser")
_FLATPAKS = (
    "com.google.Chrome",
    "org.chromium.Chromium",
    "com.microsoft.Edge",
    "com.brave.Browser",
)
_SNAP = re.compile(rb"(?:/var/lib/snapd)?/snap/bin/([a-z-]+)")
_SCRIPT_BYTES = 8192


def find_chrome(configured: str | None = None) -> Path:
    """Return the browser to start: `configured` (a path or command), or the best installed."""
    if configured:
        path = Path(configured)
        named = str(_inside_bundle(path)) if path.suffix == ".app" else configured
        # Path.expanduser raises on an unknown user, and drops a leading "./".
        if found := shutil.which(os.path.expanduser(named)):  # noqa: PTH111
            return Path(found).absolute()
        raise CdpUnavailable(
            f"The browser is set to {configured!r}, which is not a program. Set CDPCHAT_CHROME, or "
            "chrome in config.toml, to the path of Chrome, Chromium, Edge or Brave, or to nothing."
        )
    for candidate in candidates(sys.platform, os.environ):
        if found := shutil.which(candidate):
            return Path(found).absolute()
    raise CdpUnavailable(
        "No Chrome, Chromium, Edge or Brave was found. Install one, or set CDPCHAT_CHROME to its "
        "path."
    )


def candidates(platform: str, environ: Mapping[str, str]) -> Iterator[str]:
    """Yield the commands and paths to try, best first."""
    if platform == "darwin":
        folders = [Path("/Applications")]
        if home := environ.get("HOME"):
            folders.append(Path(home, "Applications"))
        for name in _MACOS:
            yield from (str(_inside_bundle(folder / f"{name}.app")) for folder in folders)
    elif platform == "win32":
        # MCP clients pass on only some of these variables.
        drive = environ.get("SYSTEMDRIVE", "C:")
        roots = [
            environ.get("PROGRAMFILES", f"{drive}/Program Files"),
            environ.get("PROGRAMFILES(X86)", f"{drive}/Program Files (x86)"),
            environ.get("LOCALAPPDATA"),
        ]
        for program in _WINDOWS:
            yield from (str(Path(root, program)) for root in roots if root)
    else:
        yield from _LINUX
        data = environ.get("XDG_DATA_HOME") or f"{environ.get('HOME', '')}/.local/share"
        for name in _FLATPAKS:
            yield from (f"{root}/flatpak/exports/bin/{name}" for root in (data, "/var/lib"))


def profile_within_reach(program: Path, profile_dir: Path, home: Path) -> Path:
    """`profile_dir`, unless the browser is confined. It then gets a folder among its own."""
    if program.name in _FLATPAKS:
        own = home / ".var/app" / program.name / "data"
    elif snap := _snap_of(program):
        top = profile_dir.relative_to(home).parts[0] if profile_dir.is_relative_to(home) else "."
        if not top.startswith("."):  # A snap may use the home, but for its hidden folders.
            return profile_dir
        own = home / "snap" / snap / "common"
    else:
        return profile_dir
    return own / f"cdpchat-{zlib.crc32(os.fsencode(profile_dir)):08x}"


def _snap_of(program: Path) -> str | None:
    """Ubuntu's `chromium-browser` is a script that runs the snap."""
    start = b""
    with suppress(OSError), program.open("rb") as file:
        start = file.read(_SCRIPT_BYTES)
    named = _SNAP.match(os.fsencode(program)) or (start.startswith(b"#!") and _SNAP.search(start))
    return named[1].decode() if named else None


def data_dirs(
    system: str, environ: Mapping[str, str], home: Path, *, confined: bool = True
) -> list[Path]:
    """Where the user's own browsers keep their data. The `confined` are snaps and Flatpaks."""
    if system == "darwin":
        return [home / "Library/Application Support" / name for name in _MACOS_DATA]
    if system == "win32":
        local = Path(environ.get("LOCALAPPDATA") or home / "AppData/Local")
        return [local / name / "User Data" for name in _WINDOWS_DATA]
    config = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    flatpaks = zip(_FLATPAKS, _LINUX_DATA, strict=True)
    others = [home / "snap/chromium/common/chromium"]
    others += [home / ".var/app" / name / "config" / folder for name, folder in flatpaks]
    return [*(config / name for name in _LINUX_DATA), *(others if confined else ())]


def _inside_bundle(bundle: Path) -> Path:
    return bundle / "Contents" / "MacOS" / bundle.stem
