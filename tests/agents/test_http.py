"""Real coding agents against `cdpchat serve`, set up as docs/http.md and its own output say."""

import json
import re
import shlex
import textwrap
from pathlib import Path

import pytest

from tests.api.support import call_block, conversations
from tests.frontends.support import read_until
from tests.standins import Fail, Refusal, Reply

from .installs import Agent

pytestmark = [pytest.mark.large_install, pytest.mark.lengthy]

MANUAL = (Path(__file__).parents[2] / "docs/http.md").read_text(encoding="utf-8")
BEFORE, AFTER = 'COLOUR = "teal"', 'COLOUR = "plum"'


class ClaudeCode:
    name, site = "claude", "claude"

    def __init__(self, agent):
        self.agent, self.path = agent, agent.project / "paint.py"
        self.file = str(self.path)

    def documented(self):
        command = re.search(rf"\| `({self.name}\b[^`]*)` \|", MANUAL)[1]
        return shlex.split(command)[1:]

    async def ask(self, prompt, *, again=False):
        flags = ["--permission-mode", "acceptEdits", *["--continue"] * again]
        return await self.agent.run(*self.documented(), *flags, "-p", prompt)

    def read(self):
        return call_block("Read", file_path=self.file)

    def edit(self):
        return call_block("Edit", file_path=self.file, old_string=BEFORE, new_string=AFTER)


class Codex(ClaudeCode):
    name, site = "codex", "chatgpt"

    async def ask(self, prompt, *, again=False):
        flags = ["--sandbox", "workspace-write", *["resume", "--last"] * again]
        return await self.agent.run(*self.documented(), "exec", *flags, prompt)

    def shell(self, command):
        script = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
        return call_block("functions.exec", input=script)

    def read(self):
        return self.shell("cat paint.py")

    def edit(self):
        return self.shell("sed -i s/teal/plum/ paint.py")


class CodexOnAnUnknownModel(Codex):
    def documented(self):
        return ["--model", "chatgpt"]

    def shell(self, command):
        return call_block("exec_command", cmd=command)


class OpenCode(ClaudeCode):
    name, site = "opencode", "chatgpt"

    async def ask(self, prompt, *, again=False):
        return await self.agent.run("run", *self.documented(), *["--continue"] * again, prompt)

    def read(self):
        return call_block("read", filePath=self.file)

    def edit(self):
        patch = (
            f"*** Begin Patch\n*** Update File: paint.py\n@@\n-{BEFORE}\n+{AFTER}\n*** End Patch"
        )
        return call_block("apply_patch", patchText=patch)


class OpenCodeOnAnthropic(OpenCode):
    site = "claude"

    def documented(self):
        return ["--model", re.search(r"`(anthropic/.*?)`", MANUAL)[1]]

    def edit(self):
        return call_block("edit", filePath=self.file, oldString=BEFORE, newString=AFTER)


class Aider(ClaudeCode):
    name, site = "aider", "chatgpt"

    async def ask(self, *prompts):
        quiet = (
            "--no-check-update --no-analytics --no-show-release-notes --no-fancy-input --yes-always"
        )
        lines = "".join(f"{prompt}\n" for prompt in prompts).encode()
        return await self.agent.run(*self.documented(), *quiet.split(), stdin=lines)

    def read(self):
        return "Please add paint.py to the chat."

    def edit(self):
        return (
            f"paint.py\n```python\n<<<<<<< SEARCH\n{BEFORE}\n=======\n{AFTER}\n>>>>>>> REPLACE\n```"
        )


class AiderOnClaude(Aider):
    """For this model, aider adds its reminder to the user's message."""

    site = "claude"

    def documented(self):
        return ["--model", "anthropic/claude-sonnet-4-5"]


WITH_TOOLS = [ClaudeCode, Codex, CodexOnAnUnknownModel, OpenCode, OpenCodeOnAnthropic]


def clients(*kinds):
    return pytest.mark.parametrize("client", kinds, indirect=True)


@pytest.fixture
async def client(request, tmp_path, home, attached, spawn, claude, chatgpt, deepseek):
    agent = Agent(request.param.name, tmp_path)
    side = re.search(r"`(side_provider = .*?)`", MANUAL)[1]
    settings = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    if agent.name != "codex":
        (home / "config.toml").write_text(settings.replace("[serve]", f"[serve]\n{side}"))
    deepseek.usual_reply = lambda prompt: Reply("Change the colour")

    server = await spawn("serve", "--port", "0")
    shown = (await read_until(server.stdout, b"}\n")).decode()
    for name, value in re.findall(r"export (\w+)=(.*)", shown):
        is_token = value.startswith('"$(cat')
        agent.env[name] = (home / "tokens/serve").read_text().strip() if is_token else value
    agent.ports.append(int(re.search(r"127.0.0.1:(\d+)", shown)[1]))
    agent.write(".codex/config.toml", textwrap.dedent(shown.partition("config.toml:\n")[2]))

    (agent.project / "paint.py").write_text(f"{BEFORE}\n\n\ndef paint():\n    return COLOUR\n")
    agent.git("add", ".")
    agent.git("commit", "-m", "Paint")
    made = request.param(agent)
    made.site = {"claude": claude, "chatgpt": chatgpt}[made.site]
    return made


@clients(*WITH_TOOLS, Aider, AiderOnClaude)
async def test_a_read_an_edit_and_a_second_turn_are_one_conversation(client):
    site, prompts = client.site, ["Make the colour plum", "What did you do?"]
    replies = [client.read(), client.edit(), "It is plum now.", "I changed one line."]

    if isinstance(client, Aider):  # It reports an edit with the next prompt.
        site.queue(*map(Reply, [*replies[:2], replies[3]]))
        done = await client.ask(*prompts)
    else:
        site.queue(*map(Reply, replies))
        done = await client.ask(prompts[0])
        assert "It is plum now." in done.out, done.out + done.err
        done = await client.ask(prompts[1], again=True)

    assert (done.returncode, "I changed one line." in done.out) == (0, True), done.out + done.err
    assert AFTER in client.path.read_text()
    assert "teal" in site.prompts[1]
    assert (conversations(site), len(site.replies)) == (1, 0)
    assert prompts[1] in site.prompts[-1]
    assert not any("<instructions>" in prompt for prompt in site.prompts[1:])


@pytest.mark.parametrize(
    "failure",
    [Reply("Half of an answer, and ", Fail("error")), Refusal(500)],
    ids=["in_mid_answer", "refused"],
)
@clients(ClaudeCode, Codex, OpenCode, Aider)
async def test_a_failure_of_the_site_is_sent_once(client, failure):
    client.site.usual_reply = lambda prompt: failure

    done = await client.ask("Make the colour plum")

    assert len(client.site.prompts) == 1
    assert client.site.name in done.out + done.err


@clients(ClaudeCode, Codex, OpenCode)
async def test_a_blocked_result_and_a_malformed_call_do_not_end_the_task(client):
    token = f"ghp_{'a1B2' * 9}"
    client.path.write_text(f'{BEFORE}\nTOKEN = "{token}"\n')
    site = client.site
    site.queue(*map(Reply, [call_block("open_file"), client.read(), "I may not see it.", "Fine."]))

    first = await client.ask("Read the file")
    second = await client.ask("Never mind", again=True)

    assert "I may not see it." in first.out, first.out + first.err
    assert "Fine." in second.out
    assert ("there is no tool" in site.prompts[1], "withheld" in site.prompts[2]) == (True, True)
    assert (conversations(site), token in "".join(site.prompts)) == (1, False)


@clients(ClaudeCode)
async def test_a_placeholder_never_replaces_a_secret(client, home):
    with (home / "config.toml").open("a") as settings:
        settings.write('[policy]\nsecret = "redact"\n')
    client.path.write_text(content := f'{BEFORE}\nTOKEN = "ghp_{"a1B2" * 9}"\n')

    def write_back(prompt):
        placeholder = re.search(r"REDACTED_SECRET_\w+", prompt)[0]
        changed = f'{AFTER}\nTOKEN = "{placeholder}"\n'
        return Reply(call_block("Write", file_path=client.file, content=changed))

    client.site.reply(client.read())
    client.site.usual_reply = write_back

    done = await client.ask("Make the colour plum")

    assert (client.path.read_text(), "holds a placeholder" in done.out) == (content, True)


@clients(ClaudeCode)
async def test_a_tool_that_is_searched_for_is_typed_alone(client):
    site = client.site
    site.queue(
        Reply(call_block("ToolSearch", query="select:NotebookEdit", max_results=1)), Reply("Found.")
    )

    done = await client.ask("Find the notebook tool")

    assert ("Found." in done.out, conversations(site)) == (True, 1), done.out + done.err
    assert re.findall(r'^{"name": "(\w+)"', site.prompts[1], re.MULTILINE) == ["NotebookEdit"]
