"""Sessions outlast their process, and the files that hold them say nothing."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

import cdpchat
from cdpchat.store import log
from tests.library.support import failure
from tests.standins import Fail, Source, Sources, Thinking

from .support import every_site

pytestmark = pytest.mark.usefixtures("attached")


async def ask_afresh(provider, prompt, **options):
    async with cdpchat.connect() as chat:
        return await chat.ask(provider, prompt, **options)


@every_site("deepseek")
async def test_a_session_returns_to_its_conversation_after_a_restart(site):
    await ask_afresh(site.name, "one", session="notes")
    await ask_afresh(site.name, "elsewhere")
    assert (await ask_afresh(site.name, "two", session="notes")).text == "Echo: two"
    first, other, second = [generation.conversation for generation in site.generations]
    assert first == second != other


@every_site("chatgpt")
async def test_a_session_whose_conversation_is_gone_says_so(chat, site):
    await chat.ask(site.name, "one", session="notes")
    await chat.ask(site.name, "elsewhere")
    site.forget(site.generations[0].conversation)

    error = await failure(chat.ask(site.name, "two", session="notes"))

    assert (error.code, error.sent, len(site.prompts)) == ("NOT_FOUND", "no", 2)
    assert (await chat.ask(site.name, "two", session="notes", new_chat=True)).text == "Echo: two"


async def test_an_unchanged_file_goes_once(chat, perplexity, tmp_path):
    file = tmp_path / "plan.txt"
    for text, new_chat in [("Alpha", False), ("Alpha", False), ("Beta", False), ("Beta", True)]:
        file.write_text(text)
        await chat.ask("perplexity", "See", session="s", context_files=[file], new_chat=new_chat)
    assert ["```" in prompt for prompt in perplexity.prompts] == [True, False, True, True]
    assert "plan.txt (unchanged" in perplexity.prompts[1]


async def test_the_terminal_continues_lists_and_forgets(perplexity, cli):
    await cli("ask", "perplexity", "one", "--session", "notes")
    await cli("ask", "perplexity", "two", "--continue")
    assert len({generation.conversation for generation in perplexity.generations}) == 1
    assert "notes" in (await cli("sessions")).out
    assert (await cli("sessions", "forget", "nope")).returncode == 1
    assert (await cli("sessions", "forget", "notes")).returncode == 0
    assert json.loads((await cli("sessions", "--json")).out) == {"sessions": [], "total": 0}


async def test_nothing_said_is_in_any_file(chat, perplexity, home, tmp_path):
    marker = "zebraquartz"
    for name in (f"{marker}.txt", f"{marker}.md"):
        (tmp_path / name).write_text(marker)
    sources = Sources([Source(marker, f"https://{marker}.example/")])
    perplexity.reply(Thinking(marker), sources, f"{marker} [1]")
    perplexity.reply(marker, Fail("error"))
    files = {
        "context_files": [tmp_path / f"{marker}.txt"],
        "attachments": [tmp_path / f"{marker}.md"],
    }

    answer = await chat.ask("perplexity", marker, exclude=[f"{marker}.py"], **files)
    assert marker in answer.text
    assert marker in (await chat.read(answer.session)).title
    assert marker in (await chat.history("perplexity"))[0].title
    await failure(chat.ask("perplexity", marker, schema={"title": marker}))
    await failure(chat.ask("perplexity", f"{marker} ghp_{'a1B2' * 9}"))

    written = [path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert {"store.sqlite3", "cdpchat.jsonl"} <= {path.name for path in written}
    assert [path for path in written if marker.encode() in path.read_bytes().lower()] == []
    if sys.platform != "win32":
        kept = [path for path in written if "store" in path.name or "log" in path.parts]
        assert {path.stat().st_mode & 0o077 for path in kept} == {0}


@pytest.mark.parametrize(("damage", "advice"), [("later", "Upgrade"), ("garbage", "Move it away")])
async def test_a_store_that_cannot_be_read_is_left_alone(chat, perplexity, home, damage, advice):
    path = home / "store.sqlite3"
    if damage == "later":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        path.write_bytes(b"not a database" * 100)
    before = path.read_bytes()
    assert advice in (await failure(chat.ask("perplexity", "?"))).message
    assert (path.read_bytes(), perplexity.prompts) == (before, [])


async def test_the_log_rotates(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 500)
    for number in range(101):
        entry = log.Entry(event="turn", turn_id=str(number), provider="p", sent="yes")
        log.Log(tmp_path / "log.jsonl").write(entry)
    files = [path for path in tmp_path.iterdir() if path.suffix != ".lock"]
    kept = {json.loads(line)["turn_id"] for f in files for line in f.read_text().splitlines()}
    assert len(files) <= log.OLD_FILES + 1
    assert "100" in kept
    assert "0" not in kept
