"""Sessions and turns, as every process that shares a home sees them."""

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import cattrs
from attrs import asdict, evolve, fields, frozen

from cdpchat._values import find_flaw
from cdpchat.store.database import DamagedRow, Database
from cdpchat.store.owners import Owners
from cdpchat.store.records import Conversation, SessionRecord, TurnRecord

MAX_TURNS = 10_000

Record = TypeVar("Record")

_LATEST_TIME = 2**34  # Every system can make a date of it.

_COLUMNS = [field.name for field in fields(TurnRecord)]
_ADD_TURN = (
    f"INSERT INTO turns (owner, request, {', '.join(_COLUMNS)}) "
    f"VALUES (:owner, :request, {', '.join(f':{name}' for name in _COLUMNS)})"
)
# Other processes set `stopping` and `joined`. A request is known only while its turn runs.
_SAVE_TURN = """
    UPDATE turns SET
        state = :state, error = :error, sent = :sent, place = :place, temporary = :temporary,
        model = :model, model_requested = :model_requested, duration_ms = :duration_ms,
        holds_tab = :holds_tab, stopping = stopping OR :stopping,
        owner = CASE WHEN :under_way THEN owner END,
        request = CASE WHEN :under_way THEN request END
    WHERE id = :id
"""


@frozen
class Fingerprint:
    """Digests of what a turn asks: with the session as its caller gave it, and with none."""

    exact: str
    sessionless: str


@frozen
class Enrolment:
    """The result of queueing a turn: how many are `ahead` of it, or the `twin` that it joined.

    A twin is an identical request that is still under way.
    """

    ahead: int = 0
    twin: str | None = None


class Store:
    """The sessions and turns of one home. With no `path`, it is private and in memory."""

    def __init__(self, path: Path | None = None, owners_dir: Path | None = None) -> None:
        self.shared = path is not None
        self._database = Database(path)
        self._owners = Owners(owners_dir)
        self._marks_dir = owners_dir

    def close(self) -> None:
        self._database.close()
        self._owners.leave()

    def enrol(self, turns: Sequence[tuple[TurnRecord, Fingerprint | None]]) -> list[Enrolment]:
        """Add all of these turns, or none. One with a fingerprint may have a twin under way."""
        with self._database.transaction(writing=True) as db:
            self._owners.appear()
            rows = self._living(db)
            db.execute(
                "DELETE FROM turns WHERE number <= (SELECT MAX(number) FROM turns) - ? "
                "AND owner IS NULL",
                [MAX_TURNS],
            )
            return [self._enrol(db, rows, turn, request) for turn, request in turns]

    def save(self, turn: TurnRecord) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute(_SAVE_TURN, _columns(turn))
        self._unmark_stop(turn)

    def save_with_session(
        self, turn: TurnRecord, conversation: Conversation | None, *, after: str | None
    ) -> None:
        """Save a turn, and the conversation that its session now has, if it has one.

        `after` is the session's last turn before this one. If it has had another since, as it may
        when this write comes late, the session is left alone.
        """
        key = [turn.session, turn.provider]
        with self._database.transaction(writing=True) as db:
            db.execute(_SAVE_TURN, _columns(turn))
            db.execute(
                "DELETE FROM sessions WHERE name = ? AND provider = ? AND last_turn_id IN (?, ?)",
                [*key, turn.id, after],
            )
            if conversation:
                row = [*key, json.dumps(asdict(conversation)), turn.id, time.time()]
                db.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?, ?)", row)
        self._unmark_stop(turn)

    def mark_stop(self, turn_id: str) -> None:
        """Note that a turn is being stopped, by an empty file, while the database is of no use."""
        if mark := self._stop_mark(turn_id):
            with suppress(OSError):
                mark.touch(0o600)

    def amend(self, turn: TurnRecord) -> None:
        """Save how a turn ended that its own process could not finish."""
        self._amend(turn, "state = :state, error = :error, duration_ms = :duration_ms")
        self._unmark_stop(turn)

    def amend_tab(self, turn: TurnRecord) -> None:
        """Save what became of the tab that such a turn left behind."""
        self._amend(turn, "holds_tab = :holds_tab")

    def turn(self, turn_id: str) -> TurnRecord | None:
        return next(iter(self._turns("id = ?", turn_id)), None)

    def turns_beginning(self, prefix: str) -> list[TurnRecord]:
        """Those whose id does."""
        return self._turns("substr(id, 1, ?) = ?", len(prefix), prefix)

    def last_turn_of_user(self) -> TurnRecord | None:
        """The latest that no MCP or HTTP client asked."""
        latest = (
            "number = (SELECT MAX(number) FROM turns WHERE json_valid(place) "
            "AND json_extract(place, '$.by_client') IS NOT 1)"
        )
        return next(iter(self._turns(latest)), None)

    def under_way(self) -> list[TurnRecord]:
        """Oldest first."""
        return [turn for turn in self._turns("owner IS NOT NULL") if turn.under_way]

    def holding_tabs(self, provider: str) -> list[TurnRecord]:
        return self._turns("holds_tab AND provider = ?", provider)

    def waits_behind_others(self, turn_id: str) -> bool:
        """Whether another client's turn for the same provider was queued earlier."""
        earlier = self._turns(
            "owner IS NOT NULL AND owner != ? AND state = 'queued' AND EXISTS (SELECT 1 FROM turns "
            "AS mine WHERE id = ? AND mine.provider = turns.provider AND number > turns.number)",
            self._owners.me,
            turn_id,
        )
        return any(turn.under_way for turn in earlier)

    def ask_to_stop(self, turn_id: str) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute("UPDATE turns SET stopping = 1 WHERE id = ?", [turn_id])

    def asked_to_stop(self) -> list[str]:
        query = "SELECT id FROM turns WHERE owner = ? AND stopping"
        with self._database.transaction() as db:
            return [row["id"] for row in db.execute(query, [self._owners.me])]

    def sessions(
        self, *, name: str | None = None, provider: str | None = None, limit: int = -1
    ) -> list[SessionRecord]:
        """Most recently used first."""
        query = (
            "SELECT rowid, * FROM sessions WHERE name = COALESCE(?, name) "
            "AND provider = COALESCE(?, provider) ORDER BY used_at DESC, rowid DESC LIMIT ?"
        )
        with self._database.transaction() as db:
            return [_session(row) for row in db.execute(query, [name, provider, limit])]

    def forget(self, sessions: Sequence[SessionRecord]) -> None:
        """Their ended turns go with them. The conversations stay on the site."""
        keys = [(session.name, session.provider) for session in sessions]
        if not keys:
            return
        with self._database.transaction(writing=True) as db:
            self._living(db)
            db.executemany("DELETE FROM sessions WHERE name = ? AND provider = ?", keys)
            db.executemany(
                "DELETE FROM turns WHERE session = ? AND provider = ? AND owner IS NULL "
                "AND NOT holds_tab",
                keys,
            )

    def add_spare_tab(self, target_id: str) -> None:
        with self._database.transaction(writing=True) as db:
            self._owners.appear()
            db.execute("INSERT INTO spare_tabs VALUES (?, ?)", [target_id, self._owners.me])

    def drop_spare_tab(self, target_id: str) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute("DELETE FROM spare_tabs WHERE target_id = ?", [target_id])

    def ownerless_tabs(self) -> list[str]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT * FROM spare_tabs").fetchall()
            return [row["target_id"] for row in rows if not self._owners.is_alive(row["owner"])]

    def _enrol(
        self,
        db: sqlite3.Connection,
        living: list[sqlite3.Row],
        turn: TurnRecord,
        request: Fingerprint | None,
    ) -> Enrolment:
        ahead = [row for row in living if row["provider"] == turn.provider]
        for row in ahead if request else ():
            assert request is not None
            # A caller may repeat a request with the session that its handle named.
            named = row["request"] == request.sessionless and row["session"] == turn.session
            if (named or row["request"] == request.exact) and not row["stopping"]:
                db.execute("UPDATE turns SET joined = 1 WHERE id = ?", [row["id"]])
                return Enrolment(twin=row["id"])
        known = {"owner": self._owners.me, "request": request.exact if request else None}
        db.execute(_ADD_TURN, _columns(turn) | known)
        return Enrolment(len(ahead))

    def _amend(self, turn: TurnRecord, changes: str) -> None:
        with self._database.transaction(writing=True) as db:
            self._living(db)
            db.execute(
                f"UPDATE turns SET sent = :sent, place = :place, {changes} WHERE id = :id",
                _columns(turn),
            )
            session = _session_of(db, turn)
            if session and session.last_turn_id == turn.id and turn.place.url:
                conversation = evolve(session.conversation, url=turn.place.url)
                db.execute(
                    "UPDATE sessions SET conversation = ? WHERE name = ? AND provider = ?",
                    [json.dumps(asdict(conversation)), turn.session, turn.provider],
                )

    def _living(self, db: sqlite3.Connection) -> list[sqlite3.Row]:
        """The turns under way. Those of the dead are marked, so that nobody asks again."""
        query = "SELECT * FROM turns WHERE owner IS NOT NULL"
        owners = {row["owner"] for row in db.execute(query)}
        db.executemany(
            "UPDATE turns SET state = 'interrupted', owner = NULL, request = NULL WHERE owner = ?",
            [[owner] for owner in owners if not self._owners.is_alive(owner)],
        )
        return db.execute(query).fetchall()

    def _turns(self, condition: str, *values: object) -> list[TurnRecord]:
        query = f"SELECT number AS rowid, * FROM turns WHERE {condition} ORDER BY number"
        with self._database.transaction() as db:
            owners = {row["owner"] for row in db.execute(query, values)} - {None}
        dead = {owner for owner in owners if not self._owners.is_alive(owner)}
        # Read again: an owner may have finished its turn before it went.
        with self._database.transaction() as db:
            rows = db.execute(query, values).fetchall()
            turns = [_turn(row, interrupted=row["owner"] in dead) for row in rows]
        return [evolve(turn, stopping=True) if self._is_marked(turn) else turn for turn in turns]

    def _stop_mark(self, turn_id: str) -> Path | None:
        return self._marks_dir and self._marks_dir / f"{turn_id}.stop"

    def _is_marked(self, turn: TurnRecord) -> bool:
        mark = self._stop_mark(turn.id)
        with suppress(OSError):
            return turn.state == "interrupted" and mark is not None and mark.exists()
        return False

    def _unmark_stop(self, turn: TurnRecord) -> None:
        if turn.stopping and (mark := self._stop_mark(turn.id)):
            with suppress(OSError):
                mark.unlink()


def _columns(turn: TurnRecord) -> dict[str, Any]:
    return asdict(turn) | {"place": json.dumps(asdict(turn.place)), "under_way": turn.under_way}


def _turn(row: sqlite3.Row, *, interrupted: bool) -> TurnRecord:
    turn = _record(row, TurnRecord, "turns", "place", "started_at")
    return evolve(turn, state="interrupted") if interrupted else turn


def _session(row: sqlite3.Row) -> SessionRecord:
    return _record(row, SessionRecord, "sessions", "conversation", "used_at")


def _record(row: sqlite3.Row, kind: type[Record], table: str, as_json: str, when: str) -> Record:
    with suppress(ValueError, TypeError, RecursionError, cattrs.BaseValidationError):
        values = dict(row) | {as_json: json.loads(row[as_json])}
        is_sound = isinstance(values[as_json], dict) and not find_flaw(values)
        if is_sound and 0 <= values[when] < _LATEST_TIME:
            return cattrs.structure(values, kind)
    raise DamagedRow(f"row {row['rowid']} of its table {table} is damaged")


def _session_of(db: sqlite3.Connection, turn: TurnRecord) -> SessionRecord | None:
    query = "SELECT rowid, * FROM sessions WHERE name = ? AND provider = ?"
    row = db.execute(query, [turn.session, turn.provider]).fetchone()
    return _session(row) if row else None
