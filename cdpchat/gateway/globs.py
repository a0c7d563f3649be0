"""What a glob matches on the disk, with a bound on the search."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

MAX_ENTRIES = 20_000

_WILDCARD = re.compile(r"[*?]|\[.+\]")


def is_glob(text: str) -> bool:
    # On Windows, merely listing //host/share would sign in to that host.
    return bool(_WILDCARD.search(text)) and not re.match(r"[\\/]{2}", text)


def is_broad(glob: str) -> bool:
    """Whether it takes whatever is there, as `src/**/*.json` does, and singles out no name."""
    parts = Path(glob).parts
    return all(part.startswith(("*", ".*")) for part in parts if _WILDCARD.search(part))


class Globber:
    """Expands the globs of one call, and reads at most `MAX_ENTRIES` names for all of them."""

    def __init__(self) -> None:
        self._listings: dict[Path, list[os.DirEntry[str]]] = {}
        self._left = MAX_ENTRIES

    def matches(self, glob: str, base: Path) -> Iterator[Path]:
        """The nearest first. Case is ignored, and hidden files count, as some servers have it."""
        pattern = Path(glob)
        parts = pattern.parts[bool(pattern.anchor) :]
        pending, seen = deque([(base / pattern.anchor, 0)]), set[tuple[Path, int]]()
        while pending and len(seen) < MAX_ENTRIES:
            if (step := pending.popleft()) in seen:
                continue
            seen.add(step)
            path, done = step
            if done == len(parts):
                yield path
            elif (part := parts[done]) == "**":
                pending.appendleft((path, done + 1))
                folders = (e for e in self._list(path) if e.is_dir(follow_symlinks=False))
                pending += [(path / entry.name, done) for entry in folders]
            elif _WILDCARD.search(part):
                names = (e.name for e in self._list(path))
                found = (name for name in names if fnmatchcase(name.lower(), part.lower()))
                pending += [(path / name, done + 1) for name in found]
            elif os.path.lexists(path / part):
                pending.append((path / part, done + 1))

    def _list(self, folder: Path) -> list[os.DirEntry[str]]:
        if folder not in self._listings:
            self._listings[folder] = []
            with suppress(OSError, ValueError), os.scandir(folder) as entries:
                self._listings[folder] = list(islice(entries, self._left))
            self._left -= len(self._listings[folder])
        return self._listings[folder]
