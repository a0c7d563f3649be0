"""The two browsers that we start: the dedicated one, which stays, and a throw-away one."""

import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import filelock
import trio

from cdpchat.browser.find import find_chrome
from cdpchat.browser.process import START_TIMEOUT, BrowserProcess, Exited
from cdpchat.cdp import CdpError, open_cdp
from cdpchat.errors import CdpUnavailable

# Never 0: Chrome takes that for automation, and says so to every page.
PORTS = (9222, *range(19222, 19322))

_ADDRESS_FILE = "chrome.address"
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
    """Return the recorded ws:// address if that very browser still answers. Starts nothing."""
    with suppress(OSError, UnicodeError, CdpError):
        url = (await trio.Path(state_dir, _ADDRESS_FILE).read_text("ascii")).strip()
        # The path is new at every start, so any other browser on that port refuses it.
        if url.startswith("ws://"):
            async with open_cdp(url):
                return url
    return None


async def ensure_chrome(configured: str | None, profile_dir: Path, state_dir: Path) -> str:
    """Return the dedicated browser's ws:// address, starting it if need be, to be left running.

    A start that fails or is cancelled leaves no browser behind.
    """
    if url := await running_chrome(state_dir):
        return url
    program = await trio.to_thread.run_sync(find_chrome, configured)
    try:
        profile_dir = await trio.to_thread.run_sync(_private_folder, profile_dir)
        state_dir = await trio.to_thread.run_sync(_private_folder, state_dir)
        async with _launch_lock(state_dir / "chrome.lock"):
            return await running_chrome(state_dir) or await _launch(program, profile_dir, state_dir)
    except OSError as error:
        # On Windows this is also how a job that lets no process leave it shows.
        raise CdpUnavailable(
            f"Could not start {program}: {error}. Run `cdpchat login` in a terminal to start it "
            "from there."
        ) from error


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
    port = f"--remote-debugging-port={_free_port()}"
    command = _command(program, profile_dir, port, "--hide-crash-restore-bubble")
    log = state_dir / "chrome.log"
    process = await BrowserProcess.start(command, log, outlive_us=True)
    try:
        url = await process.address()
        await trio.Path(state_dir, _ADDRESS_FILE).write_text(url, "ascii")
    except BaseException as error:
        # Unrecorded, it would hold the profile while nobody could reach it.
        await process.kill()
        if isinstance(error, Exited):
            raise CdpUnavailable(_explain(error, program, profile_dir, log)) from None
        raise
    process.leave_running()
    return url


def _command(program: Path, profile_dir: Path, *flags: str) -> list[str]:
    command = [str(program), f"--user-data-dir={profile_dir}", *flags]
    command += ["--no-first-run", "--no-default-browser-check"]
    if sys.platform != "win32" and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chrome refuses to run as root without it.
    return [*command, "about:blank"]


def _explain(exited: Exited, program: Path, profile_dir: Path, log: Path) -> str:
    if "Missing X server" in exited.output or "platform failed to initialize" in exited.output:
        return (
            "There is no display to open the browser on (MCP clients often withhold DISPLAY). Run "
            "`cdpchat login` in a terminal on your desktop, and leave that browser open."
        )
    locked = any(os.path.lexists(profile_dir / name) for name in ("SingletonLock", "lockfile"))
    if locked and exited.status in _PROFILE_IN_USE_STATUSES:
        return (
            f"The profile {profile_dir} is already open in a browser that cdpchat cannot reach. "
            "Quit that browser, then run `cdpchat login`."
        )
    return (
        f"{program} {exited}. Its output is in {log}. Run `cdpchat login` in a terminal, or set "
        "CDPCHAT_CHROME to another browser."
    )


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
