"""Which clients are alive. Each holds a file lock, which the system drops if its process dies."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

import filelock


class Owners:
    """The clients that share a store. With no `folder`, there is only this one."""

    def __init__(self, folder: Path | None) -> None:
        self.me = secrets.token_hex(8)
        self._folder = folder
        self._lock: filelock.BaseFileLock | None = None

    def appear(self) -> None:
        if self._folder and self._lock is None:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = self._lock_of(self.me)
            self._lock.acquire(blocking=False)

    def leave(self) -> None:
        if self._lock:
            _remove(self._lock)
        self._lock = None

    def is_alive(self, owner: str) -> bool:
        if owner == self.me:
            return True
        if not re.fullmatch(r"\w{1,64}", str(owner), re.ASCII):  # From a damaged row.
            return False
        lock = self._lock_of(owner)
        if not Path(lock.lock_file).exists():
            return False
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            return True
        _remove(lock)
        return False

    def _lock_of(self, owner: str) -> filelock.BaseFileLock:
        assert self._folder is not None
        return filelock.FileLock(self._folder / f"{owner}.lock", mode=0o600, thread_local=False)


def _remove(lock: filelock.BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
