import json
import os
import signal
import socket
import subprocess

import pytest
import trio

from tests.standins import Gate, Painted, Reply, Rewrite, Source, Sources

from .support import RECORDING, assert_is_the_recorded_answer, posix_only, read_until


async def test_the_recording_comes_through_chromium(cli, perplexity, attached, captures):
    perplexity.queue(Reply.recording((captures / RECORDING).read_bytes()))
    done = await cli("ask", "Perplexity Web", "Capital?", "--json")
    assert_is_the_recorded_answer(json.loads(done.out))
    assert (done.returncode, done.err, perplexity.prompts) == (0, "", ["Capital?"])


async def test_demo_needs_no_browser_of_the_users(cli, monkeypatch):
    monkeypatch.setenv("CDPCHAT_CDP_URL", "http://chrome.example.test:9222")
    done = await cli("ask", "demo", "--", "-Olá <b>\n\n  🍵")
    assert (done.returncode, done.err) == (0, "")
    assert "stand-in" in done.out
    assert done.out.count("-Olá <b>\n\n  🍵\n") == 1


async def test_a_pipe_gets_the_final_text_once_and_the_tab_is_reused(
    cli, perplexity, attached, chromium
):
    tea = Sources([Source("Tea", "https://example.org/tea")])
    perplexity.reply("Draft", Painted(), Rewrite("Final \x1b[2J[1]"), tea)
    done = await cli("ask", "perplexity", "Review", stdin="é\r\n+line\r\n".encode("utf-16"))
    assert done.out == "Final ␛[2J[1]\n\n[1] Tea <https://example.org/tea>\n"
    await cli("ask", "perplexity", stdin=b"Only piped\n")
    assert perplexity.prompts == ["Review\n\né\n+line", "Only piped"]
    assert len(await chromium.tabs(perplexity.url)) == 1


async def test_stream_writes_as_it_comes_and_owns_up_to_a_rewrite(spawn, perplexity, attached):
    gate = Gate()
    perplexity.reply("First words", gate, Rewrite("Other words"))
    process = await spawn("ask", "perplexity", "?", "--stream", "--no-stdin")
    await read_until(process.stdout, b"First words")
    gate.open()
    assert (await read_until(process.stdout)).split() == [b"Other", b"words"]
    assert b"rewrote" in await read_until(process.stderr)
    assert await process.wait() == 0


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_stops_the_site_and_prints_what_came(spawn, perplexity, attached, number):
    gate = Gate()
    perplexity.reply("So far", Painted(), gate, " and more")
    process = await spawn("ask", "perplexity", "?", stdin=subprocess.DEVNULL)
    await gate.reached()
    process.send_signal(number)
    assert await read_until(process.stdout) == b"So far\n"
    assert await process.wait() == 130
    assert len(perplexity.stops) == 1


@posix_only
async def test_a_terminal_gets_live_markdown(spawn, perplexity, attached, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    gate = Gate()
    perplexity.reply("**Bold** `x` List<T>", gate, " end")
    ours, theirs = os.openpty()
    process = await spawn("ask", "perplexity", "?", stdin=theirs, stdout=theirs)
    async with trio.lowlevel.FdStream(ours) as terminal:
        assert b"\x1b[1mBold" in await read_until(terminal, b"List<T>")
        gate.open()
        await read_until(terminal, b"List<T> end")
        assert await process.wait() == 0
    os.close(theirs)


@pytest.mark.parametrize(
    ("arguments", "status", "code", "advice"),
    [
        (["ask", "perplexty", "?"], 2, "INVALID_REQUEST", "Did you mean 'perplexity'?"),
        (["ask", "perplexity"], 2, "INVALID_REQUEST", "empty"),
        (["ask", "perplexity", "a", "b"], 2, "INVALID_REQUEST", "--help"),
        (["ask", "perplexity", "- an item"], 2, "INVALID_REQUEST", "Put -- before"),
        (["ask", "perplexity", "?", "--timeout-s", "soon"], 2, "INVALID_REQUEST", "timeout"),
        (["ask", "perplexity", "AKIA" + "Q7" * 8], 3, "BLOCKED_BY_POLICY", "aws"),
        (["ask", "perplexity", "?"], 1, "CDP_UNAVAILABLE", "CDPCHAT_CHROME"),
        (["replay", "perplexity", "absent.sse"], 2, "INVALID_REQUEST", "cannot be read"),
        (["login", "demo"], 2, "INVALID_REQUEST", "no account"),
    ],
)
async def test_a_failure_is_one_json_value(cli, monkeypatch, home, arguments, status, code, advice):
    monkeypatch.setenv("CDPCHAT_CHROME", str(home / "no-such-browser"))
    done = await cli(*arguments, "--json")
    error = json.loads(done.out)["error"]
    assert (done.returncode, error["code"], error["sent"]) == (status, code, "no")
    assert advice in error["message"]


async def test_an_address_off_this_machine_is_refused(cli, monkeypatch):
    monkeypatch.setenv("CDPCHAT_CDP_URL", "http://chrome.example.test:9222")
    done = await cli("ask", "perplexity", "?")
    assert (done.returncode, done.out) == (2, "")
    assert "loopback" in done.err
    assert "Nothing was sent" in done.err


async def test_no_browser_at_the_address(cli, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CDPCHAT_CDP_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        done = await cli("ask", "perplexity", "?")
    assert done.returncode == 1
    assert "CDP_UNAVAILABLE" in done.err


async def test_a_bad_selector_is_named_and_nothing_is_sent(cli, plain, attached, site_file):
    site_file("plain", url=plain.url, page={**plain.hooks(), "stop": ["button", "a[["]})
    done = await cli("ask", "plain", "?")
    assert (done.returncode, plain.prompts) == (2, [])
    assert "plain.toml: page.stop[1] is not a valid CSS selector" in done.err


async def test_status_starts_nothing_and_names_a_broken_site_file(cli, home, site_file):
    site_file("broken", url="nowhere")
    found = json.loads((await cli("status", "--json")).out)
    assert found["browser"]["connected"] is False
    assert "page is missing" in found["providers"][0]["problem"]
    assert [path.name for path in home.iterdir()] == ["sites"]


async def test_login_opens_the_site_and_status_finds_the_browser(cli, perplexity, attached):
    assert (await cli("login", "perplexity")).returncode == 0
    await perplexity.until(lambda: perplexity.page_loads)
    assert "Chrome/" in (await cli("status")).out
    assert perplexity.prompts == []


@pytest.mark.parametrize(("command", "words"), [("serve", "127.0.0.1"), ("ask", "Ctrl-C")])
async def test_a_commands_help_says_more_than_the_list(cli, command, words):
    assert words in (await cli(command, "--help")).out
    assert words not in (await cli("--help")).out
