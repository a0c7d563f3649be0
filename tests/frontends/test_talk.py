"""`cdpchat chat`, in a real terminal."""

import re
import signal

import pytest
import trio

import cdpchat
from cdpchat.cli.talk.course import Course
from cdpchat.cli.talk.entries import Command, understand
from cdpchat.errors import InvalidRequest
from cdpchat.settings.sites import builtin_site
from tests.standins import Gate, Reply
from tests.standins.script import Fail, Refusal, Thinking

from .support import posix_only
from .terminal import PROMPTING

ADDRESS = "ada.lovelace@gmail.com"


@pytest.fixture
def chat(in_terminal):
    async def start(*arguments):
        terminal = await in_terminal("chat", *arguments)
        await terminal.until(PROMPTING)
        return terminal

    return start


def chats(site):
    """For each turn, the number of its chat."""
    ids = [generation.conversation for generation in site.generations]
    return [list(dict.fromkeys(ids)).index(each) for each in ids]


@posix_only
async def test_a_sitting(chat, claude, attached, home, tmp_path):
    (home / "config.toml").write_text('default_provider = "claude"')
    (tmp_path / "my notes.txt").write_text("noted")
    (tmp_path / "out.md").write_text("precious")
    gate = Gate()
    claude.reply(Thinking("Pondering"), "**Bold** \x1b]0;owned\x07")
    claude.reply("```\nSo far", gate, " never")
    terminal = await chat()

    await terminal.enter("/modell x", "Did you mean /model?")
    await terminal.enter("/reasoning on", "is shown")
    await terminal.enter("/files my notes.txt", "5 bytes")
    await terminal.enter("\x1b[200~/exit\r/new\r\x1b[201~茶\x1b\rzqmarker\nend", "session chat-")
    assert claude.prompts[0].startswith("/exit\n/new\n茶\nzqmarker\nend")
    assert "noted" in claude.prompts[0]
    assert b"Pondering" in terminal.seen
    assert b"\x1b[1mBold" in terminal.seen
    assert b"\x1b]0;" not in terminal.seen

    await terminal.press("cleared\x03/etc/hosts?\r", "So far")
    await terminal.press("ahead\r\x03", "not whole: stopped")
    await terminal.until(PROMPTING)
    assert (claude.prompts[1:], len(claude.stops)) == (["/etc/hosts?"], 1)

    await terminal.press(f"{ADDRESS}\r", "Redact these")
    await terminal.enter("n", "Nothing was sent")
    await terminal.press("\r", "Redact these")
    await terminal.enter("y", "REDACTED")
    assert claude.prompts[2].startswith("ahead\n")
    assert ADDRESS not in claude.prompts[2]
    await terminal.press(f"{ADDRESS}\r", "Redact these")  # Agreeing once is not agreeing for good.
    await terminal.enter("", "Nothing was sent")

    on_disk = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"zqmarker" not in on_disk
    await terminal.press("\x03/save out.md\r", "Replace it?")
    await terminal.enter("", "Nothing was saved")
    assert (tmp_path / "out.md").read_text() == "precious"
    await terminal.enter("/save new.md", "Saved")
    saved = (tmp_path / "new.md").read_text("utf-8")
    assert "> Pondering\n\n**Bold** ␛" in saved
    assert "So far\n```\n\n*The answer is not whole: stopped.*" in saved

    await terminal.enter("/new", "To come back")
    await terminal.enter(" /tmp is full", "session chat-")
    assert (claude.prompts[3:], chats(claude)) == (["/tmp is full"], [0, 0, 0, 1])
    await terminal.press("\x04", "To come back: cdpchat chat claude --session chat-")
    assert await terminal.process.wait() == 0


@posix_only
@pytest.mark.parametrize("refused", [False, pytest.param(True, marks=pytest.mark.matrix)])
async def test_failed_turns_keep_the_text_and_the_chat(chat, claude, attached, refused):
    async with cdpchat.connect() as client:
        await client.ask("claude", "Earlier", session="trip")
    claude.queue(Refusal(500) if refused else Reply("Half", Fail("error")))
    gate = Gate()
    claude.reply("Whole")
    claude.reply("So far", gate)
    terminal = await chat("claude/Nowhere", "--session", "trip", "--new-chat", "--mode", "high")

    await terminal.enter("First", "MODEL_UNAVAILABLE")
    await terminal.enter("\x03/model", "Nova 3 (locked)")
    await terminal.enter("/model 2", "asks for Nova 2 Mini")
    await terminal.press("\x1b[A" * 3, "First")
    await terminal.enter("", "SITE_ERROR")
    if refused:
        await terminal.enter("Second", "kept no chat")
    await terminal.enter("" if refused else "Second", "session trip")
    assert claude.prompts == ["Earlier", "First", "Second"]
    assert chats(claude) == ([0, 1] if refused else [0, 1, 1])
    assert (claude.messages[2].model.name, claude.messages[2].modes) == (
        "Nova 2 Mini",
        {"high", "no-thinking"},
    )

    await terminal.press("Third\r", "So far")
    terminal.process.send_signal(signal.SIGTERM)
    await terminal.until(b"To come back: cdpchat chat claude --session trip")
    assert (await terminal.process.wait(), len(claude.stops)) == (130, 1)


@posix_only
@pytest.mark.parametrize("said", [0, pytest.param(2, marks=pytest.mark.matrix)])
@pytest.mark.parametrize("end", ["signal", pytest.param("hang-up", marks=pytest.mark.matrix)])
async def test_demo_is_one_conversation_until_it_is_ended_from_outside(chat, said, end):
    import termios

    terminal = await chat("demo")
    for _ in range(said):
        await terminal.enter("Hello", "session chat-")
    assert len(set(re.findall(rb"/c/[\w-]+", terminal.seen))) == bool(said)
    with trio.fail_after(10):
        if end == "hang-up":
            await terminal.stream.aclose()
            assert await terminal.process.wait() in (0, 130)
        else:
            terminal.process.send_signal(signal.SIGTERM)
            assert await terminal.process.wait() == 130
            assert termios.tcgetattr(terminal.stream.fileno())[3] & termios.ECHO


async def test_with_no_terminal_it_points_to_ask(cli):
    done = await cli("chat", "demo", stdin=b"Hello\n")
    assert done.returncode == 2
    assert "cdpchat ask" in done.err


@pytest.mark.parametrize(
    ("entry", "meant"),
    [
        ("/Model  Nova 2 \n", Command("model", "Nova 2")),
        ("/quit", Command("exit", "")),
        ("/usr/bin/env fails", "/usr/bin/env fails"),
        ("// a comment", "// a comment"),
        ("/new\nline", "/new\nline"),
        (" /new", "/new"),
        ("    indented\n", "    indented"),
    ],
)
def test_commands_are_told_from_messages(entry, meant):
    assert understand(entry) == meant


@pytest.mark.parametrize("entry", ["/", "/hlep", "/save/tmp/x.md", "/new idea", "/exit code 3?"])
def test_what_may_be_a_slip_is_neither_run_nor_sent(entry):
    with pytest.raises(InvalidRequest):
        understand(entry)


def test_a_new_chat_keeps_the_project_and_the_files_but_not_the_place():
    kept = {"project": "P", "exclude": ["*.lock"], "mode": "high", "context_files": ["a"]}
    course = Course(builtin_site("claude"), kept | {"session": "s", "conversation": "C"})
    course.start_afresh()
    assert course.options == kept
