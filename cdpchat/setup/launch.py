"""How another program starts this very cdpchat, from any folder and with a bare environment."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from cdpchat.settings.home import Home

# Chrome finds its display by these, and by the last three the keyring that unlocks its cookies.
_LINUX_DESKTOP = (
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "XDG_SESSION_TYPE",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_CURRENT_DESKTOP",
    "KDE_SESSION_VERSION",
)


def command() -> list[str]:
    name = "cdpchat.exe" if sys.platform == "win32" else "cdpchat"
    script = Path(sysconfig.get_path("scripts"), name)
    # -P keeps a project's own files from being imported in place of ours.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "cdpchat"]


def settings_environment(home: Home) -> dict[str, str]:
    """Our folders, and the browser that the user has chosen."""
    variables = home.environment()
    if (url := os.environ.get("CDPCHAT_CDP_URL", "").strip()) and not url_may_hold_a_token():
        variables["CDPCHAT_CDP_URL"] = url
    if chrome := os.environ.get("CDPCHAT_CHROME"):
        variables["CDPCHAT_CHROME"] = _absolute_program(chrome)
    return variables


def url_may_hold_a_token() -> bool:
    return any(sign in os.environ.get("CDPCHAT_CDP_URL", "") for sign in "?@#")


def desktop_environment() -> dict[str, str]:
    """Values that end with this login are left out: they would hide a client's own, good ones."""
    if sys.platform in ("win32", "darwin"):
        return {}
    variables = {name: os.environ[name] for name in _LINUX_DESKTOP if os.environ.get(name)}
    runtime = variables.get("XDG_RUNTIME_DIR")
    if variables.get("DBUS_SESSION_BUS_ADDRESS", "").split(",")[0] != f"unix:path={runtime}/bus":
        variables.pop("DBUS_SESSION_BUS_ADDRESS", None)
    if "WAYLAND_DISPLAY" in variables and variables.get("XAUTHORITY", "").startswith(f"{runtime}/"):
        del variables["XAUTHORITY"]
    return variables


def _absolute_program(named: str) -> str:
    expanded = os.path.expanduser(named)  # noqa: PTH111 (Path would drop a leading "./")
    found = shutil.which(expanded) or (expanded if Path(expanded).exists() else None)
    return str(Path(found).absolute()) if found else named
