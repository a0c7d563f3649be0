"""The log: one JSON line for each turn's end, and for each recovery."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import filelock
from attrs import asdict, frozen

MAX_BYTES = 2**20
OLD_FILES = 3
_LOCK_LIMIT_S = 0.5


@frozen(kw_only=True)
class Entry:
    """One line of the log.

    It has codes and counts only: not even an address or a session's name, which people make up.
    """

    event: str
    turn_id: str
    provider: str
    sent: str
    state: str | None = None
    error: str | None = None
    capture: str | None = None
    duration_ms: int | None = None
    characters: int | None = None
    warnings: tuple[str, ...] | None = None
    # Of an internal error.
    exception: str | None = None
    frames: tuple[str, ...] | None = None


@frozen
class Log:
    """A rotating file that several processes append to, as the standard library's cannot be."""

    path: Path | None = None

    def write(self, entry: Entry) -> None:
        """A log that cannot be written fails no turn."""
        if self.path is None:
            return
        stamp = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "pid": os.getpid()}
        line = stamp | asdict(entry, filter=lambda _, value: value is not None)
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(f"{self.path}.lock", timeout=_LOCK_LIMIT_S, mode=0o600):
                self.path.touch(0o600)
                with self.path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(line) + "\n")
                    full = file.tell() >= MAX_BYTES
                if full:
                    _rotate(self.path)


def _rotate(path: Path) -> None:
    names = [path, *(path.with_name(f"{path.name}.{n + 1}") for n in range(OLD_FILES))]
    for number in reversed(range(OLD_FILES)):
        with suppress(FileNotFoundError):
            names[number].replace(names[number + 1])
