"""Lint the JavaScript not listed in unchecked_javascript.txt, and type-check it outside tests/.

python tools/check_javascript.py          # this repository
python tools/check_javascript.py TREE     # another tree, by the same rules
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / ".cache"
MANIFESTS = (ROOT / "package.json", ROOT / "package-lock.json")
UNCHECKED = tuple((ROOT / "tools/unchecked_javascript.txt").read_text("utf-8").splitlines()[1:])
SUFFIXES = (".js", ".jsx", ".cjs", ".mjs")
NOT_OURS = {".git", ".venv", ".cache", "node_modules"}


def main() -> int:
    parser = argparse.ArgumentParser(description="Lint and type-check the JavaScript.")
    parser.add_argument("tree", nargs="?", type=Path, default=ROOT)
    tree = parser.parse_args().tree.resolve()
    files = sorted(javascript_in(tree))
    if not files:
        sys.exit(f"check_javascript.py: {tree} holds no JavaScript to check")
    sources = [file for file in files if not file.is_relative_to(tree / "tests")]
    packages = install()
    faults = lint(packages, tree, files)
    if sources:
        faults += type_check(packages, tree, sources)
    sys.stdout.buffer.write(faults.encode())  # A pipe on Windows cannot take every character.
    if not faults:
        print(f"JavaScript: {len(files)} linted, {len(sources)} type-checked, no faults")
    return 1 if faults else 0


def javascript_in(tree: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(tree):
        subfolders[:] = set(subfolders) - NOT_OURS
        for file in (Path(folder, name) for name in names):
            if file.suffix in SUFFIXES and file.relative_to(tree).as_posix() not in UNCHECKED:
                yield file


def install() -> Path:
    """The `node_modules` that holds the pinned packages."""
    digest = hashlib.sha256(b"".join(manifest.read_bytes() for manifest in MANIFESTS))
    packages = CACHE / f"javascript-{digest.hexdigest()[:16]}" / "node_modules"
    if packages.exists():
        return packages
    print("Installing ESLint and TypeScript into .cache/; later runs skip this", file=sys.stderr)
    packages.parent.mkdir(parents=True, exist_ok=True)
    # It is moved into place whole, so that a run that was cut off leaves nothing half done.
    with TemporaryDirectory(dir=packages.parent) as scratch:
        for manifest in MANIFESTS:
            shutil.copy(manifest, scratch)
        options = ["--include=dev", "--include=optional", "--ignore-scripts", "--no-audit"]
        if complaint := run("npm", "ci", *options, cwd=Path(scratch)):
            sys.exit(complaint)
        try:
            Path(scratch, "node_modules").rename(packages)
        except OSError:
            if not packages.exists():  # Or else another run was quicker.
                raise
    return packages


def lint(packages: Path, tree: Path, files: list[Path]) -> str:
    options = [f"--config={ROOT / 'eslint.config.mjs'}", "--max-warnings=0"]
    return run("node", packages / "eslint/bin/eslint.js", *options, *files, cwd=tree)


def type_check(packages: Path, tree: Path, files: list[Path]) -> str:
    settings = {
        "extends": str(ROOT / "tools/tsconfig.json"),
        "compilerOptions": {"typeRoots": [str(packages / "@types")]},
        "files": [str(file) for file in files],
    }
    with TemporaryDirectory(dir=packages.parent) as scratch:
        project = Path(scratch, "tsconfig.json")
        project.write_text(json.dumps(settings), "utf-8")
        tsc = packages / "typescript/bin/tsc"
        report = run("node", tsc, "--project", project, "--pretty", "false", cwd=tree)
    # TypeScript also reports on whatever these files import.
    faults = re.split(r"(?m)^(?=\S)", report)
    return "".join(fault for fault in faults if fault.partition("(")[0] not in UNCHECKED)


def run(program: str, *arguments: str | Path, cwd: Path) -> str:
    """What the program had to say if it failed, or else nothing."""
    path = shutil.which(program)  # On Windows this is what finds npm.cmd.
    if path is None:
        sys.exit(f"check_javascript.py: {program} is missing; install Node.js")
    done = subprocess.run(
        [path, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode == 0:
        return ""
    return done.stdout + done.stderr or f"{program} ended with status {done.returncode}\n"


if __name__ == "__main__":
    sys.exit(main())
