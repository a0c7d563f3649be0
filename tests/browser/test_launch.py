import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trio

from cdpchat.browser import launch
from cdpchat.browser.find import find_chrome, profile_within_reach
from cdpchat.browser.launch import ensure_chrome, running_chrome, throwaway_chrome
from cdpchat.cdp import Disconnected, browser, open_cdp, page, target
from cdpchat.errors import CdpUnavailable
from tests.frontends.support import read_until

pytestmark = [
    pytest.mark.lengthy,
    pytest.mark.skipif(sys.platform == "win32", reason="the browser is wrapped in sh"),
]

OFFLINE = "--host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server --use-mock-keychain"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Rig:
    """A home, and a script in the browser's place that notes each start.

    Every process of the script inherits the writing end of a FIFO, so its end of file means that
    they have all gone.
    """

    def __init__(self, folder):
        self.folder = folder
        self.profile = folder / "my profile"
        self.state = folder / "state"
        self.script = folder / "browser"
        self.real = shlex.quote(str(find_chrome(os.environ.get("CDPCHAT_CHROME"))))
        os.mkfifo(folder / "alive")
        self.alive = os.open(folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
        self.runs(f'exec {self.real} --headless "$@" {OFFLINE}')

    def runs(self, command):
        folder = shlex.quote(str(self.folder))
        self.script.write_text(
            f"#!/bin/sh\nexec 9>{folder}/alive\necho $$ >>{folder}/pids\n"
            f'printf "%s\\n" "$@" >{folder}/args\necho >&9\n{command}\n'
        )
        self.script.chmod(0o755)

    async def ensure(self):
        return await ensure_chrome(str(self.script), self.profile, self.state)

    @property
    def pids(self):
        noted = self.folder / "pids"
        return list(map(int, noted.read_text().split())) if noted.exists() else []

    @property
    def args(self):
        return (self.folder / "args").read_text().splitlines()

    async def all_gone(self):
        with trio.fail_after(30):
            while True:
                try:
                    if not os.read(self.alive, 100):
                        return
                except BlockingIOError:
                    await trio.to_thread.run_sync(select.select, [self.alive], [], [], 1)


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "PORTS", (free_port(), free_port()))
    # Chrome puts a socket here, so the path has to be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as temp:
        monkeypatch.setenv("TMPDIR", temp)
        monkeypatch.setattr(tempfile, "tempdir", temp)
        rig = Rig(tmp_path)
        rig.temp = Path(temp)
        yield rig
        for pid in rig.pids:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        os.close(rig.alive)


async def quit_browser(rig, url):
    async with open_cdp(url) as conn:
        with suppress(Disconnected):
            await conn.execute(browser.Close())
    await rig.all_gone()


async def test_callers_at_once_share_one_private_browser(rig):
    assert await running_chrome(rig.state) is None
    assert not rig.state.exists()
    urls = []

    async def ensure():
        urls.append(await rig.ensure())

    async with trio.open_nursery() as nursery:
        for _ in range(3):
            nursery.start_soon(ensure)
    assert urls == [await running_chrome(rig.state)] * 3
    assert urlsplit(urls[0]).netloc == f"127.0.0.1:{launch.PORTS[0]}"
    (pid,) = rig.pids
    assert os.getsid(pid) == pid
    assert [path.stat().st_mode & 0o777 for path in (rig.profile, rig.state)] == [0o700] * 2


async def test_browser_outlives_its_starter_and_holds_none_of_its_pipes(rig):
    program = (
        "import pathlib, sys, trio; from cdpchat.browser import launch;"
        "launch.PORTS = [int(sys.argv[1])];"
        "print(trio.run(launch.ensure_chrome, sys.argv[2], *map(pathlib.Path, sys.argv[3:])))"
    )
    command = [sys.executable, "-c", program, str(launch.PORTS[0]), rig.script]
    with trio.fail_after(60):  # This returns only when both pipes have closed.
        starter = await trio.run_process(
            [*command, rig.profile, rig.state], capture_stdout=True, capture_stderr=True
        )
    assert starter.stderr == b""
    assert await rig.ensure() == starter.stdout.decode().strip()
    assert len(rig.pids) == 1


async def start_by_hand(rig, profile, port, nursery):
    flags = [f"--user-data-dir={profile}", f"--remote-debugging-port={port}", "--no-sandbox"]
    process = await trio.lowlevel.open_process(
        [rig.script, *flags], stderr=subprocess.PIPE, start_new_session=True
    )
    await read_until(process.stderr, b"DevTools listening")
    nursery.start_soon(process.wait)


async def test_it_is_found_again_after_a_restart_of_its_own(rig, nursery):
    first = await rig.ensure()
    await quit_browser(rig, first)
    assert await running_chrome(rig.state) is None
    await start_by_hand(rig, rig.profile, urlsplit(first).port, nursery)

    second = await rig.ensure()

    assert (second != first, len(rig.pids), await running_chrome(rig.state)) == (True, 2, second)
    assert list(rig.profile.glob("cdpchat-*")) == []


@pytest.mark.parametrize("claims_profile", [False, True])
async def test_another_browser_on_its_port_is_not_taken_for_it(
    rig, nursery, monkeypatch, claims_profile
):
    first = await rig.ensure()
    await quit_browser(rig, first)
    if claims_profile:  # As one of another user's, it can name our folder but not read it.
        rig.runs(f'exec {rig.real} --headless "$@" --note="{rig.profile}" {OFFLINE}')
        monkeypatch.setattr(Path, "as_uri", lambda _: "data:,a guess")
    await start_by_hand(rig, f"{rig.profile}-other", urlsplit(first).port, nursery)
    assert await running_chrome(rig.state) is None


async def test_a_launcher_that_hands_over_and_exits(rig):
    rig.runs(f'{rig.real} --headless "$@" {OFFLINE} >/dev/null 2>&1 &')
    assert await rig.ensure() == await running_chrome(rig.state)
    assert len(rig.pids) == 1


async def test_a_sign_in_with_no_port_and_then_a_question(rig):
    await launch.open_without_debugging(str(rig.script), rig.profile, rig.state, ["about:blank"])
    assert [flag for flag in rig.args if "debugging" in flag] == []
    await trio.to_thread.run_sync(wait_for_link, rig.profile / "SingletonLock")
    with pytest.raises(CdpUnavailable, match=r"already open.*Quit that browser"):
        await rig.ensure()


def wait_for_link(path):
    deadline = time.monotonic() + 30
    while not path.is_symlink() and time.monotonic() < deadline:
        time.sleep(0.02)


async def test_a_policy_against_debugging_is_named_at_once(rig):
    rig.runs("echo DevTools remote debugging is disallowed by the system admin. >&2; sleep 600")
    with pytest.raises(CdpUnavailable, match="chrome://policy"):
        await rig.ensure()
    await rig.all_gone()


@pytest.mark.parametrize(
    ("program", "profile", "expected"),
    [
        ("/snap/bin/chromium", ".local/share/p", "snap/chromium/common"),
        ("wrapper", ".local/share/p", "snap/chromium/common"),
        ("/snap/bin/chromium", "work/p", "work"),
        ("/var/lib/flatpak/exports/bin/com.brave.Browser", "p", ".var/app/com.brave.Browser/data"),
        ("/nowhere/chrome", ".local/share/p", ".local/share"),
    ],
)
def test_a_confined_browser_gets_a_profile_that_it_can_open(tmp_path, program, profile, expected):
    (tmp_path / "wrapper").write_text('#!/bin/sh\nexec /snap/bin/chromium "$@"\n')
    found = profile_within_reach(tmp_path / program, tmp_path / profile, tmp_path)
    assert found.parent == tmp_path / expected


@pytest.mark.parametrize("record", [b"", b"\xff\x00", b"ws://browser.invalid/x"])
async def test_damaged_record(tmp_path, record):
    (tmp_path / "chrome.address").write_bytes(record)
    assert await running_chrome(tmp_path) is None


@pytest.mark.parametrize("uid", [0, 1000])
async def test_flags_and_a_taken_port(rig, monkeypatch, uid):
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    rig.runs("exit 1")
    with socket.create_server(("127.0.0.1", launch.PORTS[0])), pytest.raises(CdpUnavailable):
        await rig.ensure()
    assert set(rig.args) == {
        f"--user-data-dir={rig.profile}",
        f"--remote-debugging-port={launch.PORTS[1]}",
        "--no-first-run",
        "--no-default-browser-check",
        "--hide-crash-restore-bubble",
        "about:blank",
    } | ({"--no-sandbox"} if uid == 0 else set())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
async def test_no_display(rig, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    rig.runs(f'exec {rig.real} "$@" {OFFLINE}')
    with pytest.raises(CdpUnavailable, match=r"no display.*cdpchat login"):
        await rig.ensure()


async def test_early_exit_is_quoted(rig):
    rig.runs("echo libnss3.so is missing >&2; exit 127")
    with pytest.raises(CdpUnavailable, match=r"status 127 \(libnss3.so is missing\)"):
        await rig.ensure()
    with pytest.raises(CdpUnavailable, match=r"status 127 \(libnss3.so is missing\)"):
        async with throwaway_chrome(str(rig.script)):
            pass
    assert list(rig.temp.iterdir()) == []


async def test_file_that_cannot_be_run(rig):
    rig.script.write_bytes(b"\0")
    with pytest.raises(CdpUnavailable, match="Could not start"):
        await rig.ensure()


async def test_browser_that_never_listens_is_ended(rig, monkeypatch):
    monkeypatch.setattr("cdpchat.browser.process.START_TIMEOUT", 0.2)
    rig.runs("sleep 600")
    with pytest.raises(CdpUnavailable, match="did not open its debugging port"):
        await rig.ensure()
    await rig.all_gone()


@pytest.mark.parametrize("dedicated", [True, False])
async def test_cancelled_start_leaves_nothing(rig, dedicated):
    async def throwaway():
        async with throwaway_chrome(str(rig.script)):
            pass

    rig.runs("sleep 600")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(rig.ensure if dedicated else throwaway)
        await trio.to_thread.run_sync(select.select, [rig.alive], [], [], 30)
        nursery.cancel_scope.cancel()
    assert rig.pids
    await rig.all_gone()
    assert list(rig.temp.iterdir()) == []
    rig.runs("exit 5")
    with pytest.raises(CdpUnavailable, match="status 5"):  # So the lock is free.
        await rig.ensure()


async def test_throwaway_is_confined_and_goes_even_when_cancelled(rig, nursery):
    async def serve(stream):
        if await stream.receive_some():
            await stream.send_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nhello")

    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    nursery.start_soon(trio.serve_listeners, serve, listeners)
    port = listeners[0].socket.getsockname()[1]
    rig.runs(f'exec {rig.real} "$@"')
    errors = []
    with trio.CancelScope() as scope:
        async with throwaway_chrome(str(rig.script)) as url, open_cdp(url) as conn:
            assert os.getsid(rig.pids[0]) != os.getsid(0)
            tab = await conn.execute(target.CreateTarget(url="about:blank"))
            async with conn.open_session(tab.target_id) as session:
                # Left to itself, Chrome would take the last of these to our server as well.
                for host in ("127.0.0.1", "localhost", "other.localhost"):
                    loaded = await session.execute(page.Navigate(url=f"http://{host}:{port}/"))
                    errors.append(loaded.error_text)
            scope.cancel()
            await trio.sleep_forever()
    assert errors == [None, None, "net::ERR_NAME_NOT_RESOLVED"]
    assert list(rig.temp.iterdir()) == []
    await rig.all_gone()


async def test_throwaway_goes_when_its_owner_is_killed(rig):
    program = """if True:
        import sys, trio
        from cdpchat.browser.launch import throwaway_chrome
        async def main():
            async with throwaway_chrome(sys.argv[1]):
                print("up", flush=True)
                await trio.sleep_forever()
        trio.run(main)
    """
    rig.runs(f'exec {rig.real} "$@"')
    command = [sys.executable, "-c", program, rig.script]
    owner = await trio.lowlevel.open_process(command, stdout=subprocess.PIPE)
    async with owner.stdout:
        try:
            assert await owner.stdout.receive_some()
        finally:
            owner.kill()
            await owner.wait()
    await rig.all_gone()
    with trio.fail_after(30):
        while list(rig.temp.glob("cdpchat-*")):  # noqa: ASYNC110 (nothing signals this)
            await trio.sleep(0.01)
