"""Where the entry goes, what it holds, and the care taken of the file."""

import json
import os
import stat
import sys
from typing import get_args

import pytest

from cdpchat import InvalidRequest
from cdpchat.setup import json_text
from cdpchat.setup.clients import ClientName, known_clients
from cdpchat.setup.registration import register, server_entry, unregister
from tests.frontends.support import call, posix_only

from .support import backups

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="concerns Linux desktops")


@pytest.mark.parametrize(
    ("platform", "name", "place"),
    [
        ("linux", "claude-desktop", ".config/Claude/claude_desktop_config.json"),
        ("win32", "claude-desktop", "AppData/Roaming/Claude/claude_desktop_config.json"),
        ("darwin", "vscode", "Library/Application Support/Code/User/mcp.json"),
        ("win32", "claude-code", ".claude.json"),
        ("linux", "codex", ".codex/config.toml"),
        ("darwin", "cursor", ".cursor/mcp.json"),
        ("linux", "gemini", ".gemini/settings.json"),
        ("linux", "antigravity", ".gemini/config/mcp_config.json"),
        ("darwin", "opencode", ".config/opencode/opencode.jsonc"),
        ("win32", "opencode", ".config/opencode/opencode.json"),
    ],
)
def test_a_client_is_found_by_its_file(user, platform, name, place):
    assert list(known_clients(platform)) == list(get_args(ClientName))
    assert not known_clients(platform)[name].installed
    (user / place).parent.mkdir(parents=True, exist_ok=True)
    (user / place).touch()
    found = {c.name: c.config_file for c in known_clients(platform).values() if c.installed}
    assert found == {name: user / place}


def test_the_place_in_use_wins(user, monkeypatch):
    package = user / "AppData/Local/Packages/Claude_abc"
    for folder in (package, user / "AppData/Roaming/Claude", user / ".gemini/antigravity"):
        folder.mkdir(parents=True)
    monkeypatch.setenv("CODEX_HOME", str(user / "elsewhere"))
    folders = {name: c.config_file.parent for name, c in known_clients("win32").items()}
    assert folders["claude-desktop"] == package / "LocalCache/Roaming/Claude"
    assert folders["antigravity"] == user / ".gemini/antigravity"
    assert folders["codex"] == user / "elsewhere"
    (older := user / "AppData/Roaming/Claude/claude_desktop_config.json").touch()
    assert known_clients("win32")["claude-desktop"].config_file == older
    (private := folders["claude-desktop"] / older.name).parent.mkdir(parents=True)
    private.touch()
    assert known_clients("win32")["claude-desktop"].config_file == private


async def test_the_entry_starts_with_a_bare_environment_in_any_folder(user, cli, monkeypatch):
    import mcp

    if sys.platform == "linux":
        monkeypatch.delenv("CDPCHAT_HOME")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(user / "settings"))
    wanted = json.loads((await cli("status", "--json")).out)["config_dir"]
    done = await cli("register", "vscode", "--config", user / "new/mcp.json", "--json")
    assert json.loads(done.out)["state"] == "added"
    entry = json.loads((user / "new/mcp.json").read_bytes())["servers"]["cdpchat"]
    assert entry.pop("type") == "stdio"
    (user / "trio.py").write_text("raise SystemExit('a project of the user')")
    monkeypatch.setenv("HOME", str(user / "another"))
    async with mcp.Client(mcp.StdioServerParameters(**entry, cwd=user)) as client:
        assert (await call(client, "chat_bridge_status"))["config_dir"] == wanted


async def test_the_commands_report_and_refuse(config, cli):
    file = config("cursor", "{")
    refused = await cli("register", "cursor", "--json")
    assert (refused.returncode, json.loads(refused.out)["error"]["code"]) == (2, "INVALID_REQUEST")
    assert "claude-desktop" in (await cli("register", "emacs")).err
    file.path.unlink()
    assert "unchanged" in (await cli("unregister", "cursor")).out
    assert not file.path.exists()


def test_no_token_is_written(config, ours, monkeypatch):
    monkeypatch.setenv("CDPCHAT_TOKEN", "hush")
    monkeypatch.setenv("CDPCHAT_CDP_URL", "ws://127.0.0.1:1/?token=hush")
    file = config("cursor")
    assert "token" in register(file, ours)[0].notes[0]
    assert b"hush" not in file.read()


@linux_only
def test_the_browser_and_its_display_are_passed_on(user, ours, monkeypatch):
    lasting = {"CDPCHAT_CDP_URL": "http://127.0.0.1:1", "DISPLAY": ":7", "XDG_RUNTIME_DIR": "/r"}
    lasting |= {"XAUTHORITY": "/r/random", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/r/bus"}
    for name, value in (lasting | {"CDPCHAT_CHROME": "./chrome"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(user)
    (user / "chrome").touch(0o755)
    env = server_entry(known_clients()["cursor"], ours)["env"]
    assert env == lasting | ours.environment() | {"CDPCHAT_CHROME": str(user / "chrome")}
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert "XAUTHORITY" not in server_entry(known_clients()["cursor"], ours)["env"]


def test_no_backup_is_overwritten(config, ours):
    file = config("cursor", "{}")
    register(file, ours)
    registered = file.read()
    unregister(file)
    assert [path.read_bytes() for path in backups(file)] == [b"{}", registered]


@posix_only
def test_a_link_and_a_mode_are_kept(user, config, ours):
    file, real = config("cursor"), user / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    file.path.symlink_to("../dotfiles.json")
    register(file, ours)
    assert file.path.is_symlink()
    assert "cdpchat" in json.loads(real.read_bytes())["mcpServers"]
    assert [stat.S_IMODE(p.stat().st_mode) for p in (real, *backups(file))] == [0o640, 0o600]


def test_a_read_only_file_is_left_alone(config, ours):
    file = config("cursor", "{}")
    file.path.chmod(0o444)
    with pytest.raises(InvalidRequest, match="read-only"):
        register(file, ours)
    assert (file.read(), backups(file)) == (b"{}", [])


def test_a_folder_is_refused(config, ours):
    file = config("cursor")
    file.path.mkdir()
    with pytest.raises(InvalidRequest, match="not a file"):
        register(file, ours)


def test_what_the_client_saves_meanwhile_is_kept(config):
    file = config("cursor", "{}")

    def change(_):
        file.path.write_text('{"saved": 1}')
        return {"command": "x"}

    file.edit(change, dry_run=False)
    assert json.loads(file.read()) == {"saved": 1, "mcpServers": {"cdpchat": {"command": "x"}}}
    assert [path.read_bytes() for path in backups(file)] == [b'{"saved": 1}']


def test_a_faulty_edit_is_never_written(config, ours, monkeypatch):
    file, put = config("cursor", '{"a": 1}'), json_text.put
    monkeypatch.setattr(json_text, "put", lambda _, *rest: put("{}", *rest))
    with pytest.raises(InvalidRequest, match="safely"):
        register(file, ours)
    assert file.read() == b'{"a": 1}'


def test_a_full_disk_leaves_nothing_behind(config, ours, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    file = config("cursor", "{}")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InvalidRequest, match="No space"):
        register(file, ours)
    assert (file.read(), list(file.path.parent.iterdir())) == (b"{}", [file.path])
