"""`cdpchat setup`, its shortcut and completion, as a new user meets them."""

import json
import os
import plistlib
import shutil
import subprocess
import sys

import pytest
import trio

from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.setup.shortcut import Shortcut, shortcuts
from tests.frontends.support import posix_only, read_until
from tests.selection import matrix

from .support import snapshot

BASH, GIO = shutil.which("bash"), shutil.which("gio")


@pytest.fixture
async def at_terminal(spawn):
    """Run setup with these lines typed at a terminal."""

    async def run(typed):
        keyboard, terminal = os.openpty()
        try:
            process = await spawn("setup", stdin=terminal, stderr=subprocess.STDOUT)
            os.write(keyboard, typed)
            return (await read_until(process.stdout)).decode()
        finally:
            os.close(keyboard)
            os.close(terminal)

    return run


async def test_with_no_terminal_it_neither_waits_nor_changes(user, config, spawn):
    config("cursor")
    process = await spawn("setup")
    assert b"--yes" in await read_until(process.stderr)
    assert (await process.wait(), snapshot(user)) == (2, {})


async def test_a_dry_run_changes_nothing(user, home, config, cli):
    config("cursor")
    assert "cursor: would be added" in (await cli("setup", "--dry-run", "--yes")).out
    assert (snapshot(user), snapshot(home)) == ({}, {})


@pytest.mark.parametrize("browser", ["missing", "broken"])
async def test_it_gets_past_a_bad_browser_and_a_bad_file(config, ours, cli, monkeypatch, browser):
    if browser == "broken":
        monkeypatch.setenv("CDPCHAT_CHROME", sys.executable)
    config("codex", "not = toml")
    cursor = config("cursor")
    done = await cli("setup", "--yes", "--json")
    report = json.loads(done.out)
    states = {change["name"]: change["state"] for change in report["changes"]}
    assert states == {"shortcut": "added", "codex": "failed", "cursor": "added"}
    assert (done.returncode, report["sites"]) == (1, [])
    assert "CDPCHAT_CHROME" in report["browser"]["problem"]
    (ours.profile_dir / "Default").mkdir(parents=True)
    undone = json.loads((await cli("setup", "--undo", "--yes", "--json")).out)
    assert (undone["profile_kept"], cursor.read()) == (str(ours.profile_dir), None)
    assert (ours.profile_dir / "Default").is_dir()


@posix_only
async def test_the_questions(perplexity, deepseek, attached, chromium, config, at_terminal):
    deepseek.faults.signed_out = True
    codex, cursor = config("codex"), config("cursor")
    said = await at_terminal(b"perplexty\nPerplexity, deepseek\nn\nn\nwhat?\nno\n\nn\n")
    assert "Did you mean 'perplexity'?" in said
    assert "perplexity    ready" in said
    assert "deepseek      needs you to sign in\nOpened deepseek." in said
    assert (codex.read(), shortcuts()[0].path.exists()) == (None, False)
    assert cursor.entry_in(cursor.read())["env"]["CDPCHAT_CDP_URL"] == chromium.cdp_url
    assert perplexity.prompts == deepseek.prompts == []


@posix_only
@pytest.mark.parametrize(
    ("before", "typed", "action"),
    [
        (None, b"y\n", "redact"),
        matrix("# Mine\r\nversion = 1\r\n".encode("utf-16"), b"n\n", "block"),
        matrix(b'[policy]\nsecret = "redact"  # Why not\n\n[serve]\n', b"\n", "redact"),
    ],
)
async def test_it_asks_once_about_personal_data(ours, at_terminal, cli, before, typed, action):
    if before:
        ours.config_dir.mkdir()
        ours.config_file.write_bytes(before)
    assert "Personal data" in await at_terminal(b"y\nn\n" + typed)
    assert load_config(ours).policy.pii == action
    assert "Personal data" not in await at_terminal(b"y\nn\n")
    assert "policy: removed" in (await cli("setup", "--undo")).out
    assert (ours.config_file.read_bytes() if ours.config_file.exists() else None) == before


@posix_only
async def test_the_end_of_input_is_a_no(user, config, at_terminal):
    config("cursor")
    assert "cursor: declined" in await at_terminal(b"\x04\x04")
    assert snapshot(user) == {}


@posix_only
@pytest.mark.parametrize("platform", ["linux", "darwin"])
async def test_the_shortcut_opens_the_sites(plain, attached, user, home, platform):
    if platform == "linux" and not (GIO and sys.platform == "linux"):
        pytest.skip("needs gio, to open a .desktop file")
    awkward = home.rename(user / "a \"b\" $HOME `c` \\ 'd' %f")
    shortcut = shortcuts(platform)[0]
    assert shortcut.path.stem == "cdpchat sign-in"
    shortcut.write(Home.locate(awkward))
    if platform == "linux":
        command = [GIO, "launch", shortcut.path]
    else:
        info = plistlib.loads((shortcut.path / "Contents/Info.plist").read_bytes())
        command = [shortcut.path / "Contents/MacOS" / info["CFBundleExecutable"]]
    with trio.fail_after(60):  # The pipe closes when the last process behind the shortcut ends.
        env = {name: os.environ[name] for name in ("HOME", "PATH")}
        await trio.run_process(command, env=env, capture_stdout=True)
    await plain.until(lambda: plain.page_loads)


@posix_only
def test_a_shortcut_that_fails_shows_why(user, ours):
    (user / "bin").mkdir()
    (user / "bin/zenity").write_text('#!/bin/sh\nprintf "%s" "$*" > "$HOME/shown"')
    (user / "bin/zenity").chmod(0o755)
    Shortcut(user / "a.app").write(ours)
    assert subprocess.run([user / "a.app/Contents/MacOS/sign-in"], timeout=60).returncode == 1
    assert "which is not a program" in (user / "shown").read_text()


@posix_only
async def test_bash_completes_a_clients_name(user, cli):
    assert (await cli("--install-completion", "--shell", "bash")).returncode == 0
    script = """PATH=/usr/bin:/bin; . ~/.bashrc; COMP_WORDS=(cdpchat register cl); COMP_CWORD=2
        COMP_LINE="cdpchat register cl"; COMP_POINT=19; _cdpchat; echo "${COMPREPLY[@]}" """
    done = await trio.run_process([BASH, "-c", script], capture_stdout=True)
    assert sorted(done.stdout.split()) == [b"claude-code", b"claude-desktop"]
