#!/usr/bin/env python3
"""Run cdpchat from a checkout, setting up whatever is missing first.

    python3 run.py ask demo "Hello"     any cdpchat command
    python3 run.py test [...]           the linters and the tests; other arguments go to pytest
    python3 run.py test --quick         the same in about a minute; --all runs every case
    python3 run.py test --wine [...]    the Windows build's tests, under Wine
    python3 run.py bench [--quick]      the benchmarks; see its --help

It needs only the standard library, and its own messages go to stderr.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("run.py: Python 3.11 or later is needed; this is " + sys.version.split()[0])

import hashlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import time
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = BIN / ("python.exe" if sys.platform == "win32" else "python")
STAMP = VENV / "run-installed.json"
LOCK_TIMEOUT = 1800

BROWSER_COMMANDS = {"ask", "compare", "doctor", "login", "setup"}
BENCH_NEEDS = {"chrome", "node", "npm"}
PLATFORMS = ("linux", "darwin", "win32")
CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    *(("mypy", f"--platform={each}", f"--cache-dir=.mypy_cache/{each}") for each in PLATFORMS),
    ("lint-imports",),
    ("python", "tools/check_javascript.py"),
)

# For each package manager, in the order tried: how to install, and its names for what we need.
INSTALLERS = {
    "apt-get": (
        "sudo apt-get update && sudo apt-get install -y",
        {
            "chrome": "chromium",
            "node": "nodejs",
            "Xvfb": "xvfb xauth",
            "venv": "python3-venv",
            "wine": "wine wine64",
            "ld": "binutils",
        },
    ),
    "dnf": (
        "sudo dnf install -y",
        {"chrome": "chromium", "node": "nodejs", "Xvfb": "xorg-x11-server-Xvfb"},
    ),
    "pacman": (
        "sudo pacman -S --needed",
        {"chrome": "chromium", "node": "nodejs", "Xvfb": "xorg-server-xvfb"},
    ),
    "brew": ("brew install", {"chrome": "google-chrome", "npm": "node"}),
    "winget": (
        "winget install",
        {"chrome": "Google.Chrome", "node": "OpenJS.NodeJS.LTS", "npm": "OpenJS.NodeJS.LTS"},
    ),
}


def main(args: list[str]) -> NoReturn:
    # As an exception, it also ends the installer that we are waiting for.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if args[:1] == ["test"] and "--wine" in args:
        with set_up_lock():
            install({"dev"})
            missing = [program for program in ("wine", "ld") if not shutil.which(program)]
            if not provide(missing + missing_for_tests()):
                sys.exit(1)
        become([str(PYTHON), str(ROOT / "tools/wine.py"), *(a for a in args[1:] if a != "--wine")])
    if args[:1] == ["test"]:
        if {"--quick", "--all"} <= set(args):
            say("--quick and --all exclude each other; give one")
            sys.exit(2)
        with set_up_lock():
            install({"dev", "bench"} if "--all" in args else {"dev"})
            if not provide(missing_for_tests()):
                sys.exit(1)
        sys.exit(run_tests(args[1:]))
    if args[:1] == ["bench"]:
        with set_up_lock():
            install({"bench"})
            if not provide([need for need in missing_for_tests() if need in BENCH_NEEDS]):
                sys.exit(1)
        os.environ["PYTHONPATH"] = str(ROOT)
        become([str(PYTHON), "-m", "benchmarks", *args[1:]])
    with set_up_lock():
        install(set())
        if uses_chrome(args, os.environ) and not has_chrome():
            provide(["chrome"])  # Failing that, cdpchat still reports in the form asked for.
    become([str(BIN / "cdpchat"), *args])


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quietly: bool = False, **env: str) -> bool:
    """Run a set-up step, away from the input and output that belong to cdpchat."""
    output = subprocess.DEVNULL if quietly else sys.stderr
    try:
        step = subprocess.run(
            command,
            cwd=ROOT,
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    except OSError:
        return False
    return step.returncode == 0


@contextmanager
def set_up_lock() -> Iterator[None]:
    """Let one run.py set up at a time. The system frees the lock of one that dies."""
    (ROOT / ".cache").mkdir(exist_ok=True)
    with (ROOT / ".cache" / "run.lock").open("ab") as file:
        if not try_lock(file.fileno()):
            say("waiting for another run.py to finish setting up")
            deadline = time.monotonic() + LOCK_TIMEOUT
            while not try_lock(file.fileno()):
                if time.monotonic() > deadline:
                    sys.exit("run.py: the other run.py seems stuck; end it and try again")
                time.sleep(0.1)
        yield


def try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def install(extras: set[str]) -> None:
    """Make .venv hold the project and these extras, at the pinned versions."""
    stamp = read_stamp()
    pins = fingerprint()
    installed = set(stamp.get("extras", []))
    if stamp.get("pins") == pins and extras <= installed and PYTHON.exists():
        return
    extras = extras | installed
    say("installing the pinned dependencies into .venv; later runs skip this")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--constraint", "constraints.txt"]
    if stamp.get("unfinished"):  # A package that pip was cut off in can look whole.
        pip.append("--force-reinstall")
    if stamp.get("root", str(ROOT)) != str(ROOT) or not PYTHON.exists():
        make_venv("--clear")  # A venv survives neither a move nor the loss of its Python.
    elif not succeeds(PYTHON, "-m", "pip", "--version", quietly=True):
        make_venv()
    write_stamp(extras, unfinished=True)
    project = f".[{','.join(sorted(extras))}]" if extras else "."
    # The build tools go in first, since an isolated build would ignore their pins.
    if not (
        succeeds(*pip, "hatchling", "editables")
        and succeeds(*pip, "--no-build-isolation", "--editable", project)
    ):
        sys.exit("run.py: pip failed; put right what it reports above, then run this again")
    # pip does this for all but a checkout, and Python may have been told to write no bytecode.
    succeeds(PYTHON, "-m", "compileall", "-q", "cdpchat", "drivers", "policy", quietly=True)
    write_stamp(extras, pins=pins)


def make_venv(*options: str) -> None:
    # Debian ships Python without this part of the standard library.
    if importlib.util.find_spec("ensurepip") is None and not provide(["venv"]):
        sys.exit(1)
    if not succeeds(sys.executable, "-m", "venv", *options, VENV):
        sys.exit(f"run.py: could not create {VENV}; remove it, then run this again")


def fingerprint() -> str:
    """Digest what decides the installation, so that editing a linter's settings costs none."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    pins = (ROOT / "constraints.txt").read_text("utf-8")
    parts = [str(ROOT), pins, settings["project"], settings.get("tool", {}).get("hatch")]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def read_stamp() -> dict[str, Any]:
    try:
        return dict(json.loads(STAMP.read_bytes()))
    except FileNotFoundError:
        return {}
    except (TypeError, ValueError):
        return {"unfinished": True}


def write_stamp(extras: set[str], **state: object) -> None:
    STAMP.write_text(json.dumps({"root": str(ROOT), "extras": sorted(extras), **state}), "utf-8")


def uses_chrome(args: Sequence[str], environ: Mapping[str, str]) -> bool:
    """Whether this command would have to start a browser that the user has not named."""
    if not args or args[0] not in BROWSER_COMMANDS or {"-h", "--help"} & set(args):
        return False
    if environ.get("CDPCHAT_CHROME"):
        return False
    return not environ.get("CDPCHAT_CDP_URL") or "demo" in args


def has_chrome() -> bool:
    """Ask cdpchat, which knows where to look. Importing it is slow, so the answer is kept."""
    note = VENV / "run-chrome.txt"
    if note.exists() and Path(os.fsdecode(note.read_bytes())).is_file():
        return True
    find = "import os, sys; from cdpchat.browser.find import find_chrome; "
    find += "open(sys.argv[1], 'wb').write(os.fsencode(find_chrome()))"
    return succeeds(PYTHON, "-c", find, note, quietly=True)


def missing_for_tests() -> list[str]:
    programs = ["node", "npm"] + (
        ["Xvfb", "openbox", "xdotool", "xclip"] if sys.platform == "linux" else []
    )
    missing = [program for program in programs if not shutil.which(program)]
    return missing if os.environ.get("CDPCHAT_CHROME") or has_chrome() else ["chrome", *missing]


def provide(missing: Sequence[str]) -> bool:
    """Install these programs if we are root and have apt; otherwise say how to."""
    if not missing:
        return True
    manager = next(filter(shutil.which, INSTALLERS), None)
    if manager is None:
        say(f"missing: {', '.join(missing)}. Install with your system's package manager.")
        return False
    command, names = INSTALLERS[manager]
    packages = list(dict.fromkeys(" ".join(names.get(need, need) for need in missing).split()))
    if manager == "apt-get" and sys.platform != "win32" and os.geteuid() == 0:
        say(f"installing {' '.join(packages)} with apt-get")
        apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        succeeds(*apt, "update")  # One unreachable source fails this, and need not matter.
        apt += ["install", "-y", "--no-install-recommends", *packages]
        if succeeds(*apt, DEBIAN_FRONTEND="noninteractive"):
            return True
    say(f"missing: {', '.join(missing)}. Run:\n    {command} {' '.join(packages)}")
    return False


def run_tests(pytest_args: Sequence[str]) -> int:
    """Run every check, even after one has failed, so that one run shows all that is wrong."""
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # Hundreds of processes would each compile cdpchat.
    workers = ("-n", str(count_workers("--quick" in pytest_args)), "--dist", "worksteal")
    failed = []
    for step in (*CHECKS, ("pytest", *workers, *pytest_args)):
        say(" ".join(step))
        process = subprocess.Popen([BIN / step[0], *step[1:]], cwd=ROOT, env=env)
        try:
            if process.wait():
                failed.append(" ".join(step))
        except KeyboardInterrupt:
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)  # It had the Ctrl-C too, and has browsers to close.
            raise
        finally:
            process.terminate()
    say(f"FAILED: {'; '.join(failed)}" if failed else "all checks passed")
    return 1 if failed else 0


def count_workers(quick: bool) -> int:
    """More than there are cores, since browser tests often wait. The quick ones only compute."""
    cores = os.cpu_count() or 1
    return min(cores, 4) if quick else min(cores + 2, 8)


def become(command: list[str]) -> NoReturn:
    """Hand the input, the signals and the exit status over to `command`."""
    if sys.platform == "win32":
        # Windows has no true exec. Ctrl-C reaches the whole console, so we only have to outlast it.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    else:
        os.execv(command[0], command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"run.py: {error}")
