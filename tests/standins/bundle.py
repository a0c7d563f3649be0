"""Installs the npm packages and bundles a stand-in's page, once per change of its sources."""

import hashlib
import shutil
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

KIT = Path(__file__).parent
CACHE = KIT.parents[1] / ".cache" / "standins"
MANIFESTS = ["package.json", "package-lock.json"]


@cache
def npm_packages(project):
    """The folder that holds the `node_modules` of the package.json in `project`."""
    manifests = [project / name for name in MANIFESTS]
    folder = CACHE / f"npm-{_digest(manifests)}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        _make(folder, lambda _: _install(manifests, folder))
    return folder


@cache
def bundle(name):
    """The folder that holds NAME.js and NAME.css, built from NAME/page.js."""
    files = sorted([*(KIT / "web").iterdir(), *(KIT / name).rglob("*")])
    sources = [KIT / "build.cjs", *(f for f in files if f.suffix in {".js", ".jsx", ".css"})]
    packages = npm_packages(KIT)
    output = CACHE / f"{name}-{_digest([KIT / 'package-lock.json', *sources])}"
    with FileLock(CACHE / "lock"):
        _make(output, lambda folder: _run("node", KIT / "build.cjs", packages, name, cwd=folder))
    return output


def _make(folder, fill):
    """The marker comes last, so that an interrupted build is never taken for a finished one."""
    marker = folder / ".complete"
    if not marker.exists():
        folder.mkdir(exist_ok=True)
        fill(folder)
        marker.touch()


def _install(manifests, folder):
    for manifest in manifests:
        shutil.copy(manifest, folder)
    _run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)


def _run(program, *arguments, cwd):
    path = shutil.which(program)  # On Windows this is what finds npm.cmd.
    if path is None:
        raise RuntimeError(f"the stand-in sites need {program}: install Node.js")
    result = subprocess.run(
        [path, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode:
        raise RuntimeError(f"{program} failed in {cwd}:\n{result.stdout}{result.stderr}")


def _digest(paths):
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.relative_to(KIT.parent).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:16]
