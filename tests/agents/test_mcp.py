"""Real coding agents, registered by `cdpchat register`, use the tools for a scripted model."""

import base64
import json
import os
import re
from urllib.parse import urlsplit

import pytest
import trio

from tests.frontends.support import COMMAND
from tests.frontends.test_several_sites import PIXEL
from tests.standins import Image

from .installs import Agent
from .mock_model import DONE, MockModel, serving

pytestmark = [pytest.mark.large_install, pytest.mark.lengthy]

# Each agent, and any arguments of its case. Codex treats a model that it does not know differently.
CASES = {
    "claude": ("claude",),
    "codex": ("codex",),
    "codex-other-model": ("codex", "-m", "mock"),
    "gemini": ("gemini",),
    "opencode": ("opencode",),
}
# What the agents write ahead of a result.
HEADING = re.compile(
    r"\A(<untrusted_context>\n|Script completed\n.*\nOutput:\n|Wall time.*\nOutput:)"
)
LINES = (f'Line {number:04} says "größer" and 日本語, in words.' for number in range(3000))
LONG = "\n".join(LINES)[:99_999] + "."

CODEX_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
"""


async def cdpchat(agent, *arguments):
    ours = {name: value for name, value in os.environ.items() if name.startswith("CDPCHAT_")}
    await trio.run_process([*COMMAND, *arguments], env=agent.env | ours, capture_stdout=True)


def point_at(agent, model):
    """Set the agent up to use the model. Returns the arguments that run one prompt."""
    agent.ports.append(model.port)
    if agent.name == "claude":
        agent.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "mock"}
        agent.env["ENABLE_TOOL_SEARCH"] = "false"
        return "-p", "Go", "--allowedTools", "mcp__cdpchat"
    if agent.name == "codex":
        agent.write(".codex/config.toml", CODEX_CONFIG.format(url=model.url))
        return "exec", "-c", 'mcp_servers.cdpchat.default_tools_approval_mode="approve"', "Go"
    if agent.name == "gemini":
        agent.env |= {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "mock"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        agent.write(".gemini/settings.json", settings)
        agent.write(".gemini/trustedFolders.json", {str(agent.project): "TRUST_FOLDER"})
        tools = "mcp_cdpchat_ask_web_chat,mcp_cdpchat_get_chat_result"
        return "-m", "gemini-2.5-pro", "-p", "Go", "--allowed-tools", tools
    options = {"baseURL": f"{model.url}/v1", "apiKey": "mock"}
    agent.write(".config/opencode/opencode.json", {"provider": {"anthropic": {"options": options}}})
    return "run", "-m", "anthropic/claude-sonnet-4-5", "Go"


@pytest.fixture(params=CASES)
def asking(request, tmp_path, attached, cdp_url):
    """`asking(provider=...)` runs the agent, and gives the model that it talked to."""
    name, *extra = CASES[request.param]
    agent = Agent(name, tmp_path)
    agent.ports.append(urlsplit(cdp_url).port)

    async def ask(**question):
        with serving(MockModel(prompt="Tell me", **question)) as model:
            arguments = point_at(agent, model)
            await cdpchat(agent, "register", "claude-code" if name == "claude" else name)
            done = await agent.run(*arguments, *extra)
        assert (done.returncode, DONE in done.out) == (0, True), done.out + done.err
        assert model.results, "The model was not offered the tools."
        return model

    return ask


async def test_the_model_gets_all_of_a_long_answer_once_and_unescaped(asking, perplexity):
    perplexity.reply(LONG)
    model = await asking(provider="perplexity")
    pages = [HEADING.sub("", each[: each.rindex('\n\n{"state"')]) for each in model.results]
    assert "".join(pages) == LONG
    assert max(len(result.encode()) for result in model.results) <= 30_000
    assert perplexity.prompts == ["Tell me"]


async def test_the_model_sees_a_generated_image(asking, gemini):
    gemini.reply("Here.", Image(PIXEL))
    model = await asking(provider="gemini")
    assert list(map(base64.b64decode, model.images)) == [PIXEL]


async def test_claude_code_lists_the_installed_skill(tmp_path):
    agent = Agent("claude", tmp_path)
    await cdpchat(agent, "skill", "~/.claude/skills")
    with serving(MockModel()) as model:
        done = await agent.run(*point_at(agent, model))
    assert done.returncode == 0, done.out + done.err
    assert "cdpchat: Ask the web chats that the user" in json.dumps(model.requests)


async def test_opencode_connects_by_a_file_with_comments(tmp_path, attached, cdp_url):
    agent = Agent("opencode", tmp_path)
    agent.ports.append(urlsplit(cdp_url).port)
    mine = '{\n  // Mine.\n  "$schema": "https://opencode.ai/config.json",\n}\n'
    agent.write(".config/opencode/opencode.jsonc", mine)
    await cdpchat(agent, "register", "opencode")
    listed = (await agent.run("mcp", "list")).out
    assert "cdpchat" in listed and "connected" in listed, listed
    await cdpchat(agent, "unregister", "opencode")
    assert "cdpchat" not in (await agent.run("mcp", "list")).out
    assert "// Mine." in (agent.home / ".config/opencode/opencode.jsonc").read_text()
