"""A damaged row of the store is named, with what to do about it."""

import sqlite3
from contextlib import closing

import pytest

from cdpchat.store.database import StoreError
from cdpchat.store.records import Conversation, TurnRecord
from cdpchat.store.store import Store


@pytest.fixture
def damaged(tmp_path):
    path = tmp_path / "store.sqlite3"
    turn = TurnRecord(id="t", provider="demo", session="s", started_at=1.7e9, state="running")

    def damage(table, change):
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute(f"UPDATE {table} SET {change}")
        return store

    with closing(Store(path, tmp_path / "owners")) as store:
        store.enrol([(turn, None)])
        store.save_with_session(turn, Conversation(), after=None)
        yield damage


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("turns", "place = '{'"),
        ("turns", "place = '[]'"),
        ("turns", "place = printf('%.5000c', '[')"),
        ("turns", r"""place = '{"url": "\ud800"}'"""),
        ("turns", "sent = 'perhaps'"),
        ("turns", "started_at = 1e300"),
        ("turns", "started_at = 'noon'"),
        ("turns", "session = CAST(x'ff' AS TEXT)"),
        ("sessions", "conversation = 'null'"),
        ("sessions", """conversation = '{"files": 5}'"""),
        ("sessions", "used_at = -1e18"),
    ],
)
def test_a_damaged_row_is_named(damaged, table, change):
    store = damaged(table, change)
    with pytest.raises(StoreError, match=f"row 1 of its table {table} is damaged. Delete"):
        store.under_way() if table == "turns" else store.sessions()


def test_an_owner_that_is_no_name_counts_as_dead(damaged):
    assert damaged("turns", "owner = printf('%.5000c', 'a')").turn("t").state == "interrupted"
