"""Run the tests that need no browser on the Windows build of Python, under Wine.

python tools/wine.py [ARGUMENTS OF PYTEST]

Wine is not Windows. It shows that our branches for Windows run, and no more.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
VERSION = "3.12"
# pip judges markers by the system that it runs on.
FOR_WINDOWS = ["pywin32", "cffi", "colorama", "tzdata"]
LEFT_OUT = [
    # These need Chrome, Node or git, which the Windows side has not got.
    *("tests/apps", "tests/agents", "tests/scripts", "tests/test_run.py"),
    "tests/cdp/test_chromium.py",
    "tests/frontends/test_cli.py::test_demo",
    "tests/policy/test_authorship.py::test_what_git",
    "tests/setup/test_n8n_node.py",
    "tests/test_docs.py::test_a_program_runs",
    # Wine makes no real links, and our mending of it imports Trio.
    "tests/frontends/test_saving.py::test_a_link",
    "tests/frontends/test_mcp_opening.py::test_the_tools_are_listed_before",
]

# Wine 8 lacks an ioctl that Trio asks for, and the call by which files are copied.
WINES_GAPS = """
import _winapi
from trio._core import _io_windows

_underlying = _io_windows._get_underlying_socket
_io_windows._get_underlying_socket = lambda sock, which=None: _underlying(sock)
del _winapi.CopyFile2
"""
# Rust's wheels take their random numbers from a library that it lacks too.
RANDOM_NUMBERS = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def main(arguments: list[str]) -> int:
    python = windows_python()
    with TemporaryDirectory(prefix="wine-") as folder:
        # Wine links its Desktop and Documents to the home.
        env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": folder, "WINEDEBUG": "-all"}
        env["WINEPREFIX"] = f"{folder}/prefix"
        try:
            for step in (["wineboot", "--init"], ["winecfg", "-v", "win10"]):
                subprocess.run(["wine", *step], env=env, check=True, stderr=subprocess.DEVNULL)
            system = Path(env["WINEPREFIX"], "drive_c/windows/system32")
            shutil.copy(python.with_name("bcryptprimitives.dll"), system)
            ignored = [f"--deselect={each}" for each in LEFT_OUT]
            command = ["wine", python, "-m", "pytest", "--no-browser", *ignored, *arguments]
            return relay([*map(str, command), "-p", "no:cacheprovider"], env)
        finally:
            subprocess.run(["wine", "wineboot", "--kill"], env=env, stderr=subprocess.DEVNULL)


def relay(command: list[str], env: dict[str, str]) -> int:
    """Python does not start under Wine if its output is a file."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=env, cwd=ROOT, **pipes) as process:
        while data := os.read(process.stdout.fileno(), 4096):
            os.write(1, data)
    return process.returncode


def windows_python() -> Path:
    """It is kept in .cache, and imports cdpchat from this checkout."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["dev"], *FOR_WINDOWS]
    pins = hashlib.sha256(repr([wanted, (ROOT / "constraints.txt").read_bytes(), ROOT]).encode())
    folder = ROOT / ".cache" / f"wine-{pins.hexdigest()[:16]}"
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        install(folder, wanted)
        (folder / "ready").touch()
    return folder / "python.exe"


def install(folder: Path, wanted: list[str]) -> None:
    if not shutil.which("micromamba"):
        sys.exit("wine.py: Python for Windows comes from conda-forge, so install micromamba")
    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
    subprocess.run([*create, "--platform", "win-64", "-p", folder, f"python={VERSION}"], check=True)
    shutil.rmtree(folder / "lib", ignore_errors=True)  # To Windows it would be the same as Lib.
    (folder / "DLLs/_wmi.pyd").unlink()  # It aborts under Wine.
    packages = folder / "Lib/site-packages"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--no-compile"]
    pip += ["--platform=win_amd64", f"--python-version={VERSION}", f"--target={packages}"]
    subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", *wanted], check=True)
    sources = "".join(f"Z:{ROOT / each}\n" for each in (".", "drivers", "policy"))
    (packages / "cdpchat.pth").write_text(sources, "utf-8")
    (folder / "Lib/sitecustomize.py").write_text(WINES_GAPS)
    (folder / "random.def").write_text(RANDOM_NUMBERS)
    link = ["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", "bcryptprimitives.dll"]
    subprocess.run([*link, "random.def"], cwd=folder, check=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
