"""Telling each browser which program to start for the extension."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cdpchat.browser.find import data_dirs
from cdpchat.extension.places import HOST_NAME, Places, extension_id

_KEYS = [
    rf"Software\{browser}\NativeMessagingHosts\{HOST_NAME}"
    for browser in (r"Google\Chrome", "Chromium", r"Microsoft\Edge", r"BraveSoftware\Brave-Browser")
]


def usual_manifests(places: Places) -> list[Path]:
    """Windows finds the one by its registry. Elsewhere each browser looks in its own folder."""
    if sys.platform == "win32":
        return [places.host_dir / f"{HOST_NAME}.json"]
    folders = data_dirs(sys.platform, os.environ, Path.home(), confined=False)
    return list(map(manifest_in, folders))


def manifest_in(user_data_dir: Path) -> Path:
    return user_data_dir / "NativeMessagingHosts" / f"{HOST_NAME}.json"


def register(places: Places, manifests: Iterable[Path]) -> None:
    about = {
        "name": HOST_NAME,
        "description": "cdpchat",
        "type": "stdio",
        "path": str(places.launcher),
        "allowed_origins": [f"chrome-extension://{extension_id()}/"],
    }
    for manifest in manifests:
        manifest.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        manifest.write_text(json.dumps(about, indent=2), "ascii")
    if sys.platform == "win32":
        import winreg

        for key in _KEYS:
            ours = str(usual_manifests(places)[0])
            winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, ours)


def unregister(places: Places, manifests: Iterable[Path]) -> None:
    """What another home has registered since is left alone."""
    if sys.platform == "win32":
        import winreg

        for key in list(_our_keys(places)):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
    for manifest in manifests:
        if _is_ours(places, manifest):
            manifest.unlink()
            with suppress(OSError):  # Only those that we made are empty.
                manifest.parent.rmdir()
                manifest.parent.parent.rmdir()


def is_registered(places: Places, manifests: Iterable[Path]) -> bool:
    is_named = sys.platform != "win32" or any(_our_keys(places))
    return is_named and any(_is_ours(places, manifest) for manifest in manifests)


def _is_ours(places: Places, manifest: Path) -> bool:
    try:
        return bool(json.loads(manifest.read_bytes())["path"] == str(places.launcher))
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _our_keys(places: Places) -> Iterator[str]:
    if sys.platform == "win32":
        import winreg

        for key in _KEYS:
            with suppress(OSError):
                if Path(winreg.QueryValue(winreg.HKEY_CURRENT_USER, key)).parent == places.host_dir:
                    yield key
    yield from ()
