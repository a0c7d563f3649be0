"""Putting the extension and its host in place, taking them away, and telling what is amiss."""

import json
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import cattrs
from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat.extension import registration
from cdpchat.extension.places import SHIPPED, Places, shipped_version

FORMAT_VERSION = 1
INSTALL = "Run `cdpchat extension install`"
RELOAD = "press Reload on cdpchat at chrome://extensions"


@frozen
class Installed:
    """The record of an installation: the Python that runs the host, and where it is registered."""

    python: str
    manifests: list[str]
    version: int = FORMAT_VERSION

    @classmethod
    def load(cls, places: Places) -> Self | None:
        try:
            return cattrs.structure(json.loads(places.record.read_bytes()), cls)
        except (OSError, ValueError, TypeError, cattrs.BaseValidationError):
            return None


def install(
    places: Places, user_data_dirs: Sequence[Path] = (), *, usual: bool = True
) -> list[Path]:
    """It may be run again, after an upgrade. Returns the host's manifests.

    It is registered for those folders, and for the `usual` ones of each browser.
    """
    earlier = Installed.load(places)
    manifests = {
        *(registration.usual_manifests(places) if usual else ()),
        *map(registration.manifest_in, user_data_dirs),
        *map(Path, earlier.manifests if earlier else ()),
    }
    record = Installed(sys.executable, sorted(map(str, manifests)))
    try:
        places.home.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        places.host_dir.mkdir(mode=0o700, exist_ok=True)
        places.record.write_text(json.dumps(cattrs.unstructure(record), indent=2), "ascii")
        shutil.copytree(SHIPPED, places.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        places.launcher.write_bytes(_launcher(places).encode())
        places.launcher.chmod(0o700)
        registration.register(places, manifests)
    except OSError as error:
        raise InvalidRequest(f"{error.filename} cannot be written: {error.strerror}.") from error
    return sorted(manifests)


def uninstall(places: Places) -> None:
    earlier = Installed.load(places)
    manifests = map(Path, earlier.manifests) if earlier else registration.usual_manifests(places)
    try:
        registration.unregister(places, manifests)
        places.address_file.unlink(missing_ok=True)
        for folder in (places.folder, places.host_dir):
            if folder.exists():
                shutil.rmtree(folder)
    except OSError as error:
        raise InvalidRequest(f"{error.filename} cannot be removed: {error.strerror}.") from error


def is_installed(places: Places) -> bool:
    return places.host_dir.exists() or places.folder.exists()


def why_unreachable(places: Places) -> str:
    """The first thing that is missing between us and the extension, and what to do about it."""
    if (installed := Installed.load(places)) is None:
        return f"The extension is not installed. {INSTALL}, or `cdpchat config unset extension`."
    if not registration.is_registered(places, map(Path, installed.manifests)):
        return f"The extension's host is no longer registered for this home. {INSTALL}."
    if not (places.launcher.exists() and Path(installed.python).exists()):
        return f"The extension's host was installed with a Python that has gone. {INSTALL}."
    if _version_in(places.folder) != shipped_version():
        return f"The extension's folder is missing or out of date. {INSTALL}, then {RELOAD}."
    if not places.address_file.exists():
        return (
            "Chrome has not loaded the extension yet. At chrome://extensions, switch on Developer "
            f"mode, press Load unpacked, and choose {places.folder}"
        )
    return (
        "Chrome is closed, or the extension is switched off or removed. Start Chrome, and look at "
        "chrome://extensions."
    )


def _version_in(folder: Path) -> object:
    try:
        return json.loads((folder / "manifest.json").read_bytes())["version"]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _launcher(places: Places) -> str:
    if sys.platform == "win32":
        # There the home is one folder. The code page is for Python's path, which is in UTF-8.
        lines = ["@echo off", "chcp 65001 >nul 2>&1 <nul", 'set "CDPCHAT_HOME=%~dp0.."']
        lines.append(f'"{sys.executable}" -P -m cdpchat.extension.host'.replace("%", "%%"))
        return "\r\n".join([*lines, ""])
    variables = places.home.environment()
    lines = ["#!/bin/sh", "unset CDPCHAT_HOME"]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    return "\n".join([*lines, f"exec {shlex.quote(sys.executable)} -P -m cdpchat.extension.host\n"])
