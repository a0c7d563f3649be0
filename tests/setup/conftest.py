import os

import pytest

from cdpchat.settings.home import Home
from cdpchat.setup.clients import known_clients
from cdpchat.setup.config_file import ConfigFile

OWN_PLACES = ("XDG_", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "ZSH", "DBUS_")


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A new account, with an awkward name and a browser that is missing."""
    folder = tmp_path / "Zoë & Co! 100%"
    (folder / "Desktop").mkdir(parents=True)
    for name in list(os.environ):
        if name.startswith(OWN_PLACES) or name.endswith(("DISPLAY", "XAUTHORITY")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData/Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / "AppData/Local"))
    # Windows keeps the desktop's place in the registry; platformdirs lets this override it.
    monkeypatch.setenv("WIN_PD_OVERRIDE_DESKTOPDIRECTORY", str(folder / "Desktop"))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    monkeypatch.setenv("CDPCHAT_CHROME", str(folder / "no-chrome"))
    return folder


@pytest.fixture
def ours(user):
    return Home.locate()


@pytest.fixture
def config(user):
    """`config(CLIENT, CONTENT)` writes that client's usual file."""

    def write(name, content=None):
        client = known_clients()[name]
        client.config_file.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            client.config_file.write_bytes(content.encode() if type(content) is str else content)
        return ConfigFile(client, client.config_file)

    return write
