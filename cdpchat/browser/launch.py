"""The two browsers that we start: the dedicated one, which stays, and a throw-away one."""

import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import filelock
import trio

from cdpchat.browser.adoption import adopt
from cdpchat.browser.find import find_chrome, profile_within_reach
from cdpchat.browser.process import START_TIMEOUT, BrowserProcess, Exited
from cdpchat.cdp import CdpError, Disconnected, open_cdp
from cdpchat.errors import CdpUnavailable

# Never 0: Chrome takes that for automation, and says so to every page.
PORTS = (9222, *range(19222, 19322))

HANDS_OVER_S = 10.0

_ADDRESS_FILE = "chrome.address"
_PROFILE_FILE = "chrome.profile"
_LOCK_TIMEOUT = 2 * START_TIMEOUT
# How Chrome ends when another instance has the profile.
_PROFILE_IN_USE_STATUSES = (0, 21, 24)

_THROWAWAY_FLAGS = (
    "--headless",
    "--remote-debugging-port=0",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1, EXCLUDE localhost",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Keeps the system's keyring from asking for a password.
    "--password-store=basic",
    "--use-mock-keychain",
)
# Chrome quits when descriptor 3, its debugging pipe, closes. That is our end of its input, so even
# if we are killed it goes, and the shell then removes its folder.
_TETHER = '"$@" --remote-debugging-pipe 3<&0 4>/dev/null </dev/null; s=$?; rm -rf -- "$0"; exit $s'


async def running_chrome(state_dir: Path) -> str | None:
    """Return the dedicated browser's ws:// address, if it is running. Starts nothing."""
    with suppress(OSError, ValueError, CdpError):
        url = (await trio.Path(state_dir, _ADDRESS_FILE).read_text("ascii")).strip()
        if not url.startswith("ws://"):
            return None
        with suppress(Disconnected):
            # The path is new at every start, so any other browser on that port refuses it.
            async with open_cdp(url):
                return url
        profile_dir = Path(os.fsdecode(await trio.Path(state_dir, _PROFILE_FILE).read_bytes()))
        if restarted := await adopt(urlsplit(url).port or 0, profile_dir):
            await _record(restarted, profile_dir, state_dir)
        return restarted
    return None


async def ensure_chrome(configured: str | None, profile_dir: Path, state_dir: Path) -> str:
    """Return the dedicated browser's ws:// address, starting it if need be, to be left running.

    A start that fails or is cancelled leaves no browser behind.
    """
    if url := await running_chrome(state_dir):
        return url
    program = await trio.to_thread.run_sync(find_chrome, configured)
    try:
        profile_dir = await trio.to_thread.run_sync(_profile_for, program, profile_dir)
        state_dir = await trio.to_thread.run_sync(_private_folder, state_dir)
        async with _launch_lock(state_dir / "chrome.lock"):
            return await running_chrome(state_dir) or await _launch(program, profile_dir, state_dir)
    except OSError as error:
        raise CdpUnavailable(
            f"Could not start {program}: {error}. Run `cdpchat login` in a terminal to start it "
            "from there."
        ) from error


async def open_without_debugging(
    configured: str | None, profile_dir: Path, state_dir: Path, urls: Sequence[str]
) -> None:
    """Show pages in the dedicated profile, with no port, for a sign-in that refuses one."""
    if await running_chrome(state_dir):
        raise CdpUnavailable("cdpchat's Chrome is open, with its port. Quit it, and try again.")
    program = await trio.to_thread.run_sync(find_chrome, configured)
    try:
        profile_dir = await trio.to_thread.run_sync(_profile_for, program, profile_dir)
        log = await trio.to_thread.run_sync(_private_folder, state_dir) / "chrome.log"
        command = [*_command(program, profile_dir)[:-1], *urls]
        process = await BrowserProcess.start(command, log, outlive_us=True)
    except OSError as error:
        raise CdpUnavailable(f"Could not start {program}: {error}.") from error
    try:
        await process.outlast(1.0)
    except Exited as exited:
        if exited.status:  # With 0 it has passed the pages on, to a browser that has the profile.
            raise CdpUnavailable(_explain(exited, program, profile_dir, log)) from None
    finally:
        process.leave_running()


@asynccontextmanager
async def throwaway_chrome(configured: str | None) -> AsyncIterator[str]:
    """Yield the ws:// address of a headless browser confined to loopback, then remove it."""
    program = await trio.to_thread.run_sync(find_chrome, configured)
    folder = process = None
    try:
        try:
            folder = Path(tempfile.mkdtemp(prefix="cdpchat-"))
            command = _command(program, folder / "profile", *_THROWAWAY_FLAGS)
            if sys.platform != "win32":
                command = ["/bin/sh", "-c", _TETHER, str(folder), *command]
            process = await BrowserProcess.start(command, folder / "chrome.log", outlive_us=False)
            url = await process.address()
        except (OSError, Exited) as error:
            raise CdpUnavailable(
                f"Could not start {program}: {error}. Set CDPCHAT_CHROME to a browser that works."
            ) from error
        yield url
    finally:
        with trio.CancelScope(shield=True):
            if process:
                await process.kill()
            if folder:
                await trio.to_thread.run_sync(_remove_remains, folder)


async def _launch(program: Path, profile_dir: Path, state_dir: Path) -> str:
    port, log = _free_port(), state_dir / "chrome.log"
    flags = (f"--remote-debugging-port={port}", "--hide-crash-restore-bubble")
    command = _command(program, profile_dir, *flags)
    if sys.platform == "win32":
        from cdpchat.browser import jobs

        # An MCP client's job would end the browser with that client, and other turns with it.
        is_trapped = await trio.to_thread.run_sync(jobs.traps_children)
        if is_trapped and await trio.to_thread.run_sync(jobs.start_outside, command):
            if url := await _await_successor(port, profile_dir, state_dir):
                return url
            raise CdpUnavailable(f"{program} opened no port. Quit it, then run `cdpchat login`.")
    was_locked = _is_locked(profile_dir)
    process = await BrowserProcess.start(command, log, outlive_us=True)
    try:
        try:
            url = await process.address()
            await _record(url, profile_dir, state_dir)
        except Exited as exited:
            has_handed_over = not (exited.status or was_locked)
            successor = has_handed_over and await _await_successor(port, profile_dir, state_dir)
            if not successor:
                raise CdpUnavailable(_explain(exited, program, profile_dir, log)) from None
            url = successor
    except BaseException:
        await process.kill()  # Unrecorded, it would hold the profile while nobody could reach it.
        raise
    process.leave_running()
    return url


async def _await_successor(port: int, profile_dir: Path, state_dir: Path) -> str | None:
    """The address of a browser that is not our child, and so cannot tell it to us."""
    with trio.move_on_after(HANDS_OVER_S):
        while not (url := await adopt(port, profile_dir)):  # noqa: ASYNC110 - No event tells of it.
            await trio.sleep(0.1)
        await _record(url, profile_dir, state_dir)
        return url
    return None


async def _record(url: str, profile_dir: Path, state_dir: Path) -> None:
    await trio.Path(state_dir, _PROFILE_FILE).write_bytes(os.fsencode(profile_dir))
    await trio.Path(state_dir, _ADDRESS_FILE).write_text(url, "ascii")


def _command(program: Path, profile_dir: Path, *flags: str) -> list[str]:
    command = [str(program), f"--user-data-dir={profile_dir}", *flags]
    command += ["--no-first-run", "--no-default-browser-check"]
    if sys.platform == "win32":  # Or Chrome, if elevated, and Edge start anew and leave us.
        command += ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"]
    elif os.geteuid() == 0:
        command.append("--no-sandbox")  # Chrome refuses to run as root without it.
    return [*command, "about:blank"]


def _explain(exited: Exited, program: Path, profile_dir: Path, log: Path) -> str:
    if "Missing X server" in exited.output or "platform failed to initialize" in exited.output:
        return (
            "There is no display to open the browser on (MCP clients often withhold DISPLAY). Run "
            "`cdpchat login` in a terminal on your desktop, and leave that browser open."
        )
    if _is_locked(profile_dir) and exited.status in _PROFILE_IN_USE_STATUSES:
        return (
            f"The profile {profile_dir} is already open in a browser that cdpchat cannot reach. "
            "Quit that browser, then run `cdpchat login`."
        )
    return (
        f"{program} {exited}. Its output is in {log}. Run `cdpchat login` in a terminal, or set "
        "CDPCHAT_CHROME to another browser."
    )


def _is_locked(profile_dir: Path) -> bool:
    return any(os.path.lexists(profile_dir / name) for name in ("SingletonLock", "lockfile"))


def _profile_for(program: Path, profile_dir: Path) -> Path:
    return _private_folder(profile_within_reach(program, profile_dir, Path.home()))


def _free_port() -> int:
    for port in PORTS:
        with socket.socket() as probe, suppress(OSError):
            if (
                sys.platform != "win32"
            ):  # As Chrome does, so that a port just closed counts as free.
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", port))
            return port
    raise CdpUnavailable(f"No port is free for the browser. Stop whatever uses port {PORTS[0]}.")


@asynccontextmanager
async def _launch_lock(path: Path) -> AsyncIterator[None]:
    # Each caller opens the file anew, so this also keeps two tasks of one process apart.
    lock = filelock.FileLock(path, mode=0o600)
    deadline = trio.current_time() + _LOCK_TIMEOUT
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            if trio.current_time() > deadline:
                raise CdpUnavailable(
                    "Another cdpchat process is stuck starting the browser. End it and try again."
                ) from None
            await trio.sleep(0.05)
    try:
        yield
    finally:
        lock.release()


def _private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path.absolute()


def _remove_remains(folder: Path) -> None:
    # Chrome keeps one more folder, for its socket, and removes it only on a clean exit.
    with suppress(OSError):
        sockets = (folder / "profile" / "SingletonSocket").readlink().parent
        for name in ("SingletonSocket", "SingletonCookie"):
            (sockets / name).unlink(missing_ok=True)
        sockets.rmdir()
    # A helper process that is still dying can add a file, or on Windows hold one.
    for _ in range(10):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(0.04)
