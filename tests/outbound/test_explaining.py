"""A block says what was found and how to go on, and never repeats a value."""

import json
import os

import pytest
import trio

from cdpchat import Policy, outbound
from cdpchat.outbound.files import FileAccess
from tests.frontends.support import posix_only, read_until
from tests.selection import matrix

from .values import ADDRESS, KEY


def lines(text, **policy):
    inspection = outbound.inspect(text, (), (), FileAccess(Policy(**policy)))
    return [case.line() for case in inspection.blocking]


def test_a_line_has_all_its_values_masked():
    assert lines(f"One\n  key {KEY} for {ADDRESS}.\nThree", pii="redact") == [
        "key ******** for ********."
    ]


def test_a_line_is_shown_without_its_colour_codes():
    assert lines(f"\x1b[01;31m\x1b[Kkey\x1b[m\x1b[K {KEY}") == ["key ********"]


def test_a_long_line_is_cut_and_shows_no_part_of_a_neighbour():
    first, second = lines(f"{'a ' * 99}{KEY} {'b ' * 25}{KEY.upper().replace('GHP', 'ghp')} z")
    assert first == f"…{'a ' * 30}******** {'b ' * 25}********…"
    assert second == f"…******** {'b ' * 25}******** z"


async def test_the_error_groups_findings_and_names_the_ways_out(cli, project, home):
    project("list.txt", "".join(f"n{number}{ADDRESS}\n" for number in range(40)))
    done = await cli("ask", "demo", KEY, "-f", "list.txt")
    assert "email (pii) in list.txt:1:1, list.txt:2:1, list.txt:3:1 and 37 more" in done.err
    assert "--redact" in done.err
    assert str(home / "config.toml") in done.err


async def test_check_leads_with_its_verdict_and_prints_the_text_when_asked(cli, project):
    project("notes.txt", f"Private words {ADDRESS}\n" + "x" * 2000)
    brief = await cli("check", "-f", "notes.txt")
    verdict, size, finding, _ = brief.out.splitlines()
    assert (verdict[:9], size.split()) == ("Blocked: ", ["2,041", "bytes", "notes.txt"])
    assert (finding, "Private" in brief.out) == ("notes.txt:1:15: email (pii), blocked", False)

    assert "words REDACTED_EMAIL_" in (await cli("check", "-f", "notes.txt", "--show-text")).out
    as_json = json.loads((await cli("check", "-f", "notes.txt", "--json")).out)
    assert as_json["files"] == [{"name": "notes.txt", "bytes": 2041}]


@posix_only
@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 0), (b"\n", 3), matrix(b"\x04", 3)])
async def test_a_terminal_offers_to_redact_piped_input(spawn, perplexity, attached, typed, status):
    ours, theirs = os.openpty()
    process = await spawn("ask", "perplexity", stderr=theirs)
    await process.stdin.send_all(f"Write to {ADDRESS} \x1b[2J now".encode())
    await process.stdin.aclose()
    async with trio.lowlevel.FdStream(ours) as terminal:
        shown = (await read_until(terminal, b"[y/N]")).decode()
        assert ("Write to ********  now" in shown, perplexity.prompts) == (True, [])
        await terminal.send_all(typed)
        answer = await read_until(process.stdout)
        assert await process.wait() == status
    os.close(theirs)
    assert [prompt[:23] for prompt in perplexity.prompts] == ["Write to REDACTED_EMAIL"] * (
        not status
    )
    assert (ADDRESS.encode() in answer) == (not status)


@posix_only
async def test_nothing_is_offered_for_what_cannot_be_redacted(spawn, project):
    project(".env", "A=1")
    ours, theirs = os.openpty()
    process = await spawn("ask", "demo", KEY, "-f", ".env", stdin=theirs, stderr=theirs)
    async with trio.lowlevel.FdStream(ours) as terminal:
        assert b"[y/N]" not in await read_until(terminal, b"[BLOCKED_BY_POLICY]")
        assert await process.wait() == 3
    os.close(theirs)
