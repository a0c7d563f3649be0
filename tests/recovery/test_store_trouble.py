"""A store that is locked or full holds up no stop, and leaves no turn running."""

import json
import sqlite3
from contextlib import closing, contextmanager

import pytest
import trio

import cdpchat
from cdpchat.chat.scopes import STOPPED_SAVE_S, Scopes
from cdpchat.chat.service import open_service
from cdpchat.store import database
from cdpchat.store.records import Conversation, TurnRecord
from cdpchat.store.store import Store
from tests.frontends.support import posix_only, read_until
from tests.library.support import Live, codes, failure
from tests.standins import Gate

from .support import held_reply

pytestmark = pytest.mark.usefixtures("attached")


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "store.sqlite3", 30, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


async def stored_state(home, turn_id, wanted):
    """As another process sees it."""
    with (
        closing(Store(home / "store.sqlite3", home / "run/owners")) as store,
        trio.fail_after(30),
    ):
        while store.turn(turn_id).state != wanted:  # noqa: ASYNC110
            await trio.sleep(0.05)  # A store has no event to wait for.
        return store.turn(turn_id)


async def test_a_stop_is_pressed_and_returns_while_the_store_is_locked(
    chat, perplexity, home, monkeypatch
):
    monkeypatch.setattr(database, "BUSY_LIMIT_S", 600)  # So that only the lock's end frees a write.
    perplexity.reply("So far", Gate())
    turn = await chat.start("perplexity", "Hello")
    await Live(turn).until("So far")

    with locked(home):
        with trio.fail_after(30):
            await turn.stop()
        assert (turn.answer.state, codes(turn.answer)) == ("stopped", ["NOT_STORED"])
        assert perplexity.generations[0].stopped

    assert (await stored_state(home, turn.id, "stopped")).stopping
    later = await chat.ask("perplexity", "More", session=turn.session)
    assert later.conversation_url == turn.answer.conversation_url


@posix_only
async def test_a_stop_that_could_not_be_stored_is_not_read_back_as_complete(
    perplexity, home, spawn, cli, chat
):
    gate = held_reply(perplexity)
    process = await spawn("ask", "perplexity", "Question", "--stream", "--no-stdin")
    await read_until(process.stdout, b"First half")
    await gate.reached()
    (turn,) = json.loads((await cli("status", "--json")).out)["turns"]

    with locked(home):
        process.terminate()
        await process.wait()

    answer = await chat.result(turn["turn_id"])
    assert (answer.state, answer.text) == ("stopped", "First half,")
    assert list(home.rglob("*.stop")) == []


async def test_a_stop_cuts_short_a_last_save_that_is_waiting(autojump_clock):
    scopes = Scopes()

    async def save():
        with scopes.saving():
            await trio.sleep_forever()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(save)
        await trio.sleep(60)
        scopes.cancel()
    assert trio.current_time() == 60 + STOPPED_SAVE_S


def test_a_late_write_leaves_alone_a_session_that_has_gone_on():
    late, newer = (TurnRecord(id=id, provider="p", session="s", started_at=0) for id in "ab")
    with closing(Store()) as store:
        store.save_with_session(newer, Conversation("newer"), after=None)
        store.save_with_session(late, Conversation("late"), after=None)
        assert [session.conversation.url for session in store.sessions()] == ["newer"]


async def finish_while_locked(site, home, start):
    site.reply("The first", gate := Gate(), " answer.")
    turn = await start()
    await gate.reached()
    with locked(home):
        gate.open()
        await turn.ended.wait()
    return turn


@pytest.fixture
async def service(monkeypatch):
    monkeypatch.setattr(database, "BUSY_LIMIT_S", 0.5)
    async with open_service() as service:
        yield service


async def test_an_end_that_could_not_be_stored_is_stored_later(service, perplexity, home):
    async def start():
        return (await service.start("perplexity", "Hello", {"session": "s"})).turn

    turn = await finish_while_locked(perplexity, home, start)

    assert (turn.answer.state, codes(turn.answer)) == ("complete", ["NOT_STORED"])
    await stored_state(home, turn.id, "complete")
    async with cdpchat.connect() as other:
        assert (await other.result(turn.id)).text == "The first answer."
        later = await other.ask("perplexity", "More", session="s")
    assert later.conversation_url == turn.answer.conversation_url


async def test_a_request_never_joins_a_turn_that_has_ended(service, perplexity, home):
    async def start():
        return (await service.start("perplexity", "Hello", {}, join=True)).turn

    await finish_while_locked(perplexity, home, start)
    again = await start()
    await again.ended.wait()

    assert (again.answer.text, perplexity.prompts) == ("Echo: Hello", ["Hello", "Hello"])


async def test_a_store_that_cannot_be_written_is_not_the_callers_mistake(
    chat, perplexity, home, monkeypatch
):
    monkeypatch.setattr(database, "BUSY_LIMIT_S", 0.1)
    await chat.ask("perplexity", "First")

    with locked(home):
        error = await failure(chat.ask("perplexity", "Second"))

    assert (error.code, error.sent, perplexity.prompts) == ("STORE_UNAVAILABLE", "no", ["First"])
    assert not isinstance(error, cdpchat.InvalidRequest)
    assert "Close the program" in error.message
