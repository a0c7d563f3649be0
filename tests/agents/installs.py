"""Fresh installs of real coding agents, each with a home and a project of its own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.apps.environments import python_with
from tests.standins.bundle import npm_packages

from . import isolated

AIDER = "aider-chat==0.86.2"

# Installs run no script, so two of them are found in their packages for this platform.
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": ".bin/codex",
    "gemini": ".bin/gemini",
    "opencode": "opencode-linux-*/bin/opencode",
}
# What keeps each from looking for updates, catalogues and its maker's servers.
_OFFLINE = {
    "claude": (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_ERROR_REPORTING "
        "DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"
    ),
    "opencode": (
        "OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_LSP_DOWNLOAD "
        "OPENCODE_DISABLE_DEFAULT_PLUGINS OPENCODE_PURE npm_config_offline"
    ),
    "aider": "LITELLM_LOCAL_MODEL_COST_MAP",
}


class Agent:
    """One agent. It sees only `env`, and reaches only `ports`, on loopback."""

    def __init__(self, name, folder):
        if not isolated.is_possible():
            pytest.skip("agents run only in a network namespace: Linux, with unshare and ip")
        self.name, self.ports = name, []
        self.home, self.project = folder / f"{name}-home", folder / "project"
        for made in (self.home, self.project, folder / "tmp"):
            made.mkdir()
        self.program = self._install()
        tools = dict.fromkeys(str(Path(shutil.which(tool)).parent) for tool in ("node", "git"))
        self.env = dict.fromkeys(_OFFLINE.get(name, "").split(), "true") | {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": os.pathsep.join([*tools, os.defpath]),
            "LANG": "C.UTF-8",
        }
        self.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        self.git("init")

    def write(self, name, content):
        """Write a file in the agent's home: text, or anything else as JSON."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def git(self, *arguments):
        command = [shutil.which("git"), *arguments]
        subprocess.run(command, cwd=self.project, env=self.env, check=True, capture_output=True)

    async def run(self, *arguments, stdin=b""):
        return await isolated.run_isolated(
            [self.program, *arguments],
            ports=self.ports,
            env=self.env,
            cwd=self.project,
            stdin=stdin,
        )

    def _install(self):
        if self.name != "aider":
            packages = npm_packages(Path(__file__).parent) / "node_modules"
            return min(packages.glob(_PROGRAMS[self.name]))
        python = python_with(AIDER)
        # It would fetch this table of prices at every start.
        (prices,) = python.parents[1].glob("lib/*/site-packages/litellm/model_prices_*.json")
        self.write(".aider/caches/model_prices_and_context_window.json", prices.read_text())
        return python.with_name("aider")
