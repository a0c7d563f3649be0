"""The files that a folder or a glob stands for."""

import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from cdpchat.errors import InvalidRequest
from cdpchat.outbound.exclusions import Exclusions
from cdpchat_policy import gitignore, quoted
from cdpchat_policy.decoding import decode_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_ENTRIES = 200_000
_MAX_IGNORE_BYTES = 2**20
_VERSION_CONTROL = (".git", ".hg", ".svn")

Ignores = list[tuple[Path, "GitIgnoreSpec"]]


def split_glob(path: Path) -> tuple[Path, str | None]:
    """The folder to walk and the pattern to match in it, or the path itself if it is no glob."""
    fixed = list(takewhile(lambda part: not set(part) & set("*?["), path.parts))
    if len(fixed) == len(path.parts) or os.path.lexists(path):
        return path, None
    return Path(*fixed), str(PurePosixPath(*path.parts[len(fixed) :]))


def walk(top: Path, pattern: str | None, exclude: Exclusions) -> Iterator[Path]:
    """The files under `top`, in order, that git would not ignore. It enters no linked folder."""
    if pattern and not _is_pattern(f"/{pattern}"):
        raise InvalidRequest(f"{quoted(pattern)} is not a valid glob.")
    wanted = gitignore.compiled([f"/{pattern}"]) if pattern else None
    depth = None if pattern is None or "**" in pattern else pattern.count("/")
    pending = [(top, _ignores_above(top))]
    entries = 0
    while pending:
        folder, ignores = pending.pop()
        ignores = ignores + _ignores_in(folder)
        try:
            children = sorted(folder.iterdir())
        except OSError as error:
            raise InvalidRequest(f"{quoted(folder)} cannot be read: {error.strerror}.") from None
        if (entries := entries + len(children)) > MAX_ENTRIES:
            raise InvalidRequest(f"{quoted(top)} holds over {MAX_ENTRIES:,} files. Name fewer.")
        folders = []
        for child in children:
            relative = child.relative_to(top)
            is_folder = child.is_dir() and not child.is_symlink()
            if child.name in _VERSION_CONTROL or _ignored(child, is_folder, ignores):
                continue
            if exclude.cover(child, top, is_folder=is_folder):
                continue
            if is_folder and (depth is None or len(relative.parts) <= depth):
                folders.append((child, ignores))
            elif not is_folder and (wanted is None or wanted.match_file(relative)):
                yield child
        pending += reversed(folders)


def _ignored(path: Path, is_folder: bool, ignores: Ignores) -> bool:
    absolute = Path(os.path.abspath(path))  # noqa: PTH100
    for folder, spec in reversed(ignores):  # The nearest file that has a say decides.
        name = absolute.relative_to(folder).as_posix() + ("/" if is_folder else "")
        if (verdict := spec.check_file(name).include) is not None:
            return verdict
    return False


def _ignores_above(top: Path) -> Ignores:
    """Those of the repository around `top`, unless they rule out `top`, which was asked for."""
    here = Path(os.path.abspath(top))  # noqa: PTH100
    ignores: Ignores = []
    for parent in () if (here / ".git").exists() else here.parents:
        ignores = _ignores_in(parent) + ignores
        if (parent / ".git").exists():
            return [] if _ignored(here, True, ignores) else ignores
    return []


def _ignores_in(folder: Path) -> Ignores:
    path = folder / ".gitignore"
    try:
        if not path.is_file() or path.stat().st_size > _MAX_IGNORE_BYTES:
            return []
        lines = (decode_text(path.read_bytes()) or "").split("\n")
    except OSError:
        return []
    spec = gitignore.compiled(filter(_is_pattern, lines))
    return [(Path(os.path.abspath(folder)), spec)]  # noqa: PTH100


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read, and pathspec would refuse the whole file."""
    try:
        gitignore.compiled([line])
    except ValueError:
        return False
    return True
