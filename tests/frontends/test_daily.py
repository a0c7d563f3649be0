"""The command line as a daily user has it: little to type, and no surprise in what is sent."""

import json
from pathlib import Path

import pytest
from attrs import evolve

from cdpchat.cli.addressee import provider_and_prompt
from cdpchat.cli.compare import read_modes
from cdpchat.cli.file_lists import spread
from cdpchat.cli.markdown import print_markdown
from cdpchat.cli.transcripts import as_markdown
from cdpchat.conversation import Conversation
from cdpchat.errors import InvalidRequest
from cdpchat_drivers.events import warning
from tests.standins.script import Thinking

from .support import call, open_client, posix_only


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("a.ts", "b.ts", "b.test.ts", "Makefile", "docs/x.md", "demo/y.md"):
        (path := tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"text of {name}\n")
    monkeypatch.chdir(tmp_path / "project")


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("ask claude -f a.ts b.ts", "ask claude -f a.ts -f b.ts"),
        ("ask claude Review -f a.ts b.ts docs", "ask claude Review -f a.ts -f b.ts -f docs"),
        ("ask claude -f a.ts Makefile b.ts Why?", "ask claude -f a.ts -f Makefile -f b.ts Why?"),
        ("ask claude --file=a.ts typo.ts", "ask claude --file=a.ts --file typo.ts"),
        ("ask claude --attach a.ts b.ts --json", "ask claude --attach a.ts --attach b.ts --json"),
        ("check --exclude a.ts b.ts -f .", "check --exclude a.ts --exclude b.ts -f ."),
        ("ask -cf a.ts b.ts", "ask -cf a.ts -f b.ts"),
        ("ask claude -fa.ts b.ts", "ask claude -fa.ts -f b.ts"),
        ("ask -c Why? -f a.ts docs", "ask -c Why? -f a.ts -f docs"),
        ("ask claude -f a.ts 笔记.md", "ask claude -f a.ts -f 笔记.md"),
        ("ask claude -f a.ts 解释main.py的作用", None),
        ("ask claude -f a.ts 比较TCP/UDP的区别", None),
        ("ask -f a.ts demo Why?", None),
        ("ask -f a.ts claude/Opus Why?", None),
        ("compare -f a.ts claude/Opus,gemini Why?", None),
        ("ask claude -f a.ts -- b.ts", None),
        ("ask claude -f a.ts https://example.org/a.html", None),
        ("ask claude --session a.ts b.ts", None),
        ("-f a.ts b.ts", "-f a.ts -f b.ts"),
    ],
)
def test_what_follows_a_file_is_a_file_too_if_it_is_a_path(project, given, meant):
    assert spread(given.split()) == (meant or given).split()


def test_a_name_with_a_space_is_a_file_if_it_exists(project):
    arguments = ["ask", "claude", "-f", "a.ts", "my notes.md"]
    assert spread(arguments) == arguments
    Path("my notes.md").touch()
    assert spread(arguments)[-2:] == ["-f", "my notes.md"]


@pytest.mark.parametrize("rest", ["", " --json"])
def test_a_word_that_could_be_a_file_or_the_prompt_is_refused(project, rest):
    with pytest.raises(InvalidRequest, match="could be a file or the prompt"):
        spread(f"ask claude -f a.ts docs{rest}".split())


@pytest.mark.parametrize("name", ["claude", "Perplexity Web", "claude/Opus 5", "chatgpt.com"])
def test_a_lone_argument_may_be_the_provider(name):
    assert provider_and_prompt(name, None) == (name, None)


@pytest.mark.parametrize("prompt", ["more", "Why?", "Is claude better than gemini?", "a/b or c?"])
def test_or_else_the_prompt(prompt):
    assert provider_and_prompt(prompt, None) == (None, prompt)


@pytest.mark.parametrize("typo", ["cluade", "chat gtp", "claud/Opus 5"])
def test_a_mistyped_provider_is_never_the_prompt(typo):
    with pytest.raises(InvalidRequest, match="Did you mean"):
        provider_and_prompt(typo, None)


def test_each_site_of_a_comparison_may_have_its_modes():
    assert read_modes(["search", "high"]) == "search,high"
    assert read_modes(["a=x", "b=y", "a=z"]) == {"a": "x,z", "b": "y"}
    with pytest.raises(InvalidRequest):
        read_modes(["a=x,b=y"])


async def test_the_provider_may_be_left_out(cli, perplexity, claude, attached):
    assert "default_provider" in (await cli("ask", "What now?")).err
    await cli("config", "set", "default_provider", "perplexity")
    await cli("ask", "What now?")
    other = claude.models[1]
    await cli("ask", f"claude/{other.name}", "Second", "--session", "two")
    await cli("ask", "-c", "more")
    assert (await cli("ask", "cluade", stdin=b"Piped")).returncode == 2
    assert (perplexity.prompts, claude.prompts) == (["What now?"], ["Second", "more"])
    assert claude.messages[0].model == other
    assert (await cli("result", "two")).out == "Echo: more\n"


async def test_what_a_client_began_is_not_the_users_last(cli, perplexity, attached):
    await cli("ask", "perplexity", "Mine")
    async with open_client() as client:
        await call(client, "ask_web_chat", provider="perplexity", prompt="An agent's")
    assert (await cli("result")).out == "Echo: Mine\n"
    await cli("ask", "perplexity", "-c", "More")
    mine, _, more = (generation.conversation for generation in perplexity.generations)
    assert more == mine


async def test_files_and_a_long_pipe(cli, perplexity, attached, project):
    files = ["-f", "a.ts", "b.test.ts", "b.ts", "--exclude", "*.test.ts"]
    done = await cli("ask", "perplexity", "Review", *files, stdin=b"")
    assert done.err == ""  # Only a person at a terminal is told that the pipe was empty.
    assert [line for line in perplexity.prompts[0].splitlines() if "File:" in line] == [
        "File: a.ts",
        "File: b.ts",
    ]
    log = "a line of the log\n" * 10_000
    done = await cli("ask", "perplexity", "Sum up", stdin=log.encode())
    (file,) = perplexity.messages[1].files
    assert (perplexity.prompts[1], file.data.decode()) == ("Sum up", log.rstrip())
    assert "Sending 180 kB." in done.err
    assert "CONTEXT_ATTACHED" in done.err


async def test_a_schema_gives_the_value_alone(cli, perplexity, attached, tmp_path):
    schema = tmp_path / "schema.json"
    schema.write_text('{"required": ["city"]}', "utf-16")
    perplexity.reply('Here:\n\n```json\n{"city": "Évora"}\n```')
    done = await cli("ask", "perplexity", "Where?", "--schema", schema)
    assert (done.returncode, json.loads(done.out)) == (0, {"city": "Évora"})


@posix_only
async def test_a_terminal_is_told_the_way_back(in_terminal, deepseek, attached):
    deepseek.reply(Thinking("Pondering."), "Done.")
    terminal = await in_terminal("ask", "deepseek", "?", "--session", "mine", "--reasoning")
    await terminal.until(b"Pondering.")
    await terminal.until(" s · session mine · https://chat.deepseek.com/a/chat/s/".encode())


async def test_a_chat_is_found_shown_and_continued(cli, deepseek, attached):
    deepseek.seed("0a1b2c3d4e5f6071", "By hand", "An **earlier** answer.")
    url, title = (await cli("history", "deepseek")).out.strip().split("  ")
    assert (url, title) == (deepseek.address("0a1b2c3d4e5f6071"), "By hand")
    await cli("ask", "--conversation", url, "Go on")
    assert (await cli("show")).out == (
        f"# By hand\n\n<{url}>\n\n## You\n\nBy hand\n\n## deepseek\n\nAn **earlier** answer.\n\n"
        "## You\n\nGo on\n\n## deepseek\n\nEcho: Go on\n"
    )


async def test_an_agent_reads_a_chat_through_the_policy(deepseek, attached, home):
    key, url = "AKIA" + "Q7" * 8, deepseek.address("0a1b2c3d4e5f6071")
    deepseek.seed("0a1b2c3d4e5f6071", "Which key?", f"It is {key}.")
    async with open_client() as client:
        blocked = await call(client, "read_web_chat", target=url)
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text('[policy]\nsecret = "redact"\n')
        read = await call(client, "read_web_chat", target=url)
    assert blocked["error"]["code"] == "BLOCKED_BY_POLICY"
    assert [message["role"] for message in read["messages"]] == ["user", "assistant"]
    assert (read["complete"], read["warnings"][0]["code"]) == (True, "REDACTED")
    assert key not in json.dumps([blocked, read])


@pytest.mark.parametrize("link", ["<https://a.example/%1b%5b2J%c2%9b>", "<https://xn--a.example/>"])
def test_a_control_code_that_markdown_decodes_is_only_shown(link, capsys):
    print_markdown(f"| a |\n|---|\n| {link} |\n\n> **{link}**")
    shown = capsys.readouterr().out
    assert shown.count("https://") >= 2
    assert all(line.isprintable() for line in shown.split("\n"))


def test_a_partial_transcript_says_so_once():
    said = "This is not the whole conversation. Its end is missing."
    partial = Conversation(
        provider="site",
        title="Tea",
        conversation_url="",
        complete=False,
        messages=[],
        warnings=[warning("HISTORY_INCOMPLETE", said)],
    )
    assert as_markdown(partial) == f"# Tea\n\n> {said}"
    assert as_markdown(evolve(partial, warnings=[])).endswith("not the whole conversation.")
