"""Virtual environments for real third-party apps, made once and kept in .cache."""

import subprocess
import sys
import venv
from pathlib import Path

import filelock

CACHE = Path(__file__).parents[2] / ".cache" / "venvs"


def program(environment, name):
    if sys.platform == "win32":
        return environment / "Scripts" / f"{name}.exe"
    return environment / "bin" / name


def install(environment, *requirements):
    venv.create(environment, with_pip=True, clear=True)
    pip = [program(environment, "python"), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, *requirements], check=True)


def python_with(requirements):
    """The first of the `requirements`, which are separated by spaces, names the environment."""
    environment = CACHE / requirements.split()[0].replace("==", "-")
    CACHE.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(CACHE / f"{environment.name}.lock"):
        if not (environment / "ready").exists():
            install(environment, *requirements.split())
            (environment / "ready").touch()
    return program(environment, "python")
