"""Environments for real third-party apps, made once and kept in .cache."""

import shutil
import subprocess
import sys
import venv
from importlib.metadata import distributions
from pathlib import Path

import filelock
import pytest
from packaging.requirements import Requirement

CACHE = Path(__file__).parents[2] / ".cache" / "venvs"


def program(environment, name):
    if sys.platform == "win32":
        return environment / "Scripts" / f"{name}.exe"
    return environment / "bin" / name


def install(environment, *requirements, without=()):
    """`without` names dependencies of the first requirement that are to be left out."""
    venv.create(environment, with_pip=True, clear=True)
    pip = [program(environment, "python"), "-m", "pip", "install", "--quiet"]
    if without:
        subprocess.run([*pip, "--no-deps", requirements[0]], check=True)
        folders = [str(folder) for folder in environment.glob("**/site-packages")]
        (app,) = distributions(name=Requirement(requirements[0]).name, path=folders[:1])
        needed = [each for each in app.requires if Requirement(each).name not in without]
        requirements = [*requirements[1:], *needed]
    subprocess.run([*pip, *requirements], check=True)


def python_with(requirements, without=""):
    """The first of the `requirements`, which are separated by spaces, names the environment."""
    names = requirements.split()
    environment = _once(names[0], lambda folder: install(folder, *names, without=without.split()))
    return program(environment, "python")


def conda_program(requirement, name):
    """A program from conda-forge."""
    if not (micromamba := shutil.which("micromamba")):
        pytest.skip(f"{name} is installed with micromamba")
    create = [micromamba, "create", "--yes", "--quiet", "--channel", "conda-forge", requirement]
    folder = "-".join(requirement.split("=")[:2])
    return program(_once(folder, lambda f: subprocess.run([*create, "-p", f], check=True)), name)


def _once(name, fill):
    environment = CACHE / name.replace("==", "-")
    CACHE.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(CACHE / f"{environment.name}.lock"):
        if not (environment / "ready").exists():
            fill(environment)
            (environment / "ready").touch()
    return environment
