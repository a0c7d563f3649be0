"""The SQLite file: opening it, bringing it up to date, and one transaction at a time."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from cdpchat.errors import ChatError, InvalidRequest

BUSY_LIMIT_S = 10.0

# The format's version is the number of steps that it has been through. A released step stays as
# it is. `conversation` and `place` hold JSON, to which a field with a default may be added.
MIGRATIONS = (
    """
    CREATE TABLE sessions (
        name TEXT NOT NULL,
        provider TEXT NOT NULL,
        conversation TEXT NOT NULL,
        last_turn_id TEXT NOT NULL,
        used_at REAL NOT NULL,
        PRIMARY KEY (name, provider)
    );
    CREATE INDEX sessions_by_use ON sessions (used_at);
    CREATE TABLE turns (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        owner TEXT,
        request TEXT,
        provider TEXT NOT NULL,
        session TEXT NOT NULL,
        started_at REAL NOT NULL,
        state TEXT NOT NULL,
        error TEXT,
        sent TEXT NOT NULL,
        place TEXT NOT NULL,
        temporary INTEGER NOT NULL,
        model TEXT,
        model_requested TEXT,
        duration_ms INTEGER NOT NULL,
        stopping INTEGER NOT NULL,
        joined INTEGER NOT NULL,
        holds_tab INTEGER NOT NULL
    );
    CREATE INDEX turns_owned ON turns (number) WHERE owner IS NOT NULL;
    CREATE INDEX turns_holding_tabs ON turns (provider) WHERE holds_tab;
    CREATE TABLE spare_tabs (target_id TEXT PRIMARY KEY, owner TEXT NOT NULL);
    """,
)

_ADVICE = {
    "SQLITE_NOTADB": "Move it away to start with no sessions.",
    "SQLITE_CORRUPT": "Move it away to start with no sessions.",
    "SQLITE_FULL": "Free some space on its disk.",
    "SQLITE_BUSY": "Close the program that has it open, then try again.",
}


class StoreError(ChatError):
    """cdpchat's own files cannot be used, such as on a full disk. The request is not at fault."""

    code = "STORE_UNAVAILABLE"


class DamagedRow(Exception):
    """Raised within a transaction, which makes a `StoreError` of it."""


class Database:
    """A SQLite connection that any thread may use, opened on first use.

    With no `path`, the database lives in memory.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._closed = False

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                if not (self._connection or writing or (self._path and self._path.exists())):
                    connection = self._open(None)  # Merely looking leaves no file behind.
                else:
                    connection = self._connection = self._connection or self._open(self._path)
                try:
                    with connection:
                        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                        yield connection
                finally:
                    if self._closed:
                        self._connection = None
                    if connection is not self._connection:
                        connection.close()
        except DamagedRow as error:
            advice = "Delete that row, or move the file away to start with no sessions."
            raise StoreError(f"The store {self._path} cannot be used: {error}. {advice}") from None
        except (OSError, sqlite3.Error) as error:
            advice = _ADVICE.get(
                getattr(error, "sqlite_errorname", ""),
                "Make it writable, or set CDPCHAT_HOME to a local folder that is.",
            )
            raise StoreError(f"The store {self._path} cannot be used: {error}. {advice}") from error

    def close(self) -> None:
        """It does not wait for a transaction that is under way, which then closes the file."""
        self._closed = True
        if self._lock.acquire(blocking=False):
            if self._connection:
                self._connection.close()
            self._connection = None
            self._lock.release()

    def _open(self, path: Path | None) -> sqlite3.Connection:
        if path is None:
            return self._connect(":memory:")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite does not wait for its own locks while it changes a file's journal mode.
        with filelock.FileLock(f"{path}.lock", timeout=BUSY_LIMIT_S, mode=0o600):
            # Closing a descriptor of our own on an open database would drop SQLite's locks.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            return self._connect(path)

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            path, timeout=BUSY_LIMIT_S, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            # Text that is no UTF-8 then counts as a damaged row, and does not fail the query.
            connection.text_factory = lambda data: data.decode(errors="surrogateescape")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise InvalidRequest(
                    f"The store {path} has format {version}, which a later cdpchat wrote. "
                    "Upgrade this one."
                )
            for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = FAST"):
                connection.execute(f"PRAGMA {pragma}")
            for number, step in enumerate(MIGRATIONS[version:], version + 1):
                connection.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT")
        except BaseException:
            connection.close()
            raise
        return connection
