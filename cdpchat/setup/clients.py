"""The MCP clients that we know, and where each keeps its configuration."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from attrs import frozen

ClientName = Literal[
    "claude-desktop",
    "claude-code",
    "codex",
    "cursor",
    "vscode",
    "gemini",
    "antigravity",
    "opencode",
]


@frozen
class McpClient:
    name: ClientName
    title: str
    config_file: Path
    installed: bool
    servers_key: str = "mcpServers"
    uses_toml: bool = False
    entry_type: str | None = None
    env_key: str = "env"
    has_args: bool = True  # Otherwise `command` is a list, with the arguments in it.


def program_of(entry: Mapping[str, object] | None) -> object:
    """What a server's entry starts, in any client's form."""
    command = (entry or {}).get("command")
    return command[0] if isinstance(command, list) and command else command


def known_clients(
    platform: str = sys.platform, environ: Mapping[str, str] = os.environ
) -> dict[str, McpClient]:
    def folder(variable: str, default: Path) -> Path:
        return Path(environ.get(variable) or default).expanduser().absolute()

    def seen(*traces: Path, command: str | None = None) -> bool:
        on_path = command and shutil.which(command, path=environ.get("PATH", ""))
        return bool(on_path) or any(map(os.path.exists, traces))

    home = folder("USERPROFILE" if platform == "win32" else "HOME", Path.home())
    packaged: list[Path] = []
    if platform == "win32":
        apps = folder("APPDATA", home / "AppData/Roaming")
        packages = folder("LOCALAPPDATA", home / "AppData/Local") / "Packages"
        packaged = [app / "LocalCache/Roaming/Claude" for app in sorted(packages.glob("Claude_*"))]
    elif platform == "darwin":
        apps = home / "Library/Application Support"
    else:
        apps = folder("XDG_CONFIG_HOME", home / ".config")

    # A packaged app reads its private copy, and the older file only if there is none. So to make
    # that copy would hide the other.
    older = apps / "Claude"
    has_older = not packaged or os.path.lexists(older / "claude_desktop_config.json")
    desktop = _in_use(packaged + [older] * has_older, "claude_desktop_config.json")
    code = folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    codex = folder("CODEX_HOME", home / ".codex") / "config.toml"
    cursor = home / ".cursor/mcp.json"
    vscode = apps / "Code/User/mcp.json"
    gemini = folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json"
    builds = [home / ".gemini" / name for name in ("config", "antigravity", "antigravity-cli")]
    antigravity = _in_use(builds, "mcp_config.json")
    # Antigravity makes Gemini CLI's folder too.
    gemini_trace = gemini if seen(*builds) else gemini.parent
    # It keeps to this place on every system. Of the files that it merges, the first here wins.
    opencode_dir = folder("XDG_CONFIG_HOME", home / ".config") / "opencode"
    merged = [opencode_dir / name for name in ("opencode.jsonc", "opencode.json", "config.json")]
    opencode = next(filter(os.path.lexists, merged), opencode_dir / "opencode.json")

    clients = [
        McpClient(
            "claude-desktop", "Claude Desktop", desktop, bool(packaged) or seen(desktop.parent)
        ),
        McpClient(
            "claude-code",
            "Claude Code",
            code,
            seen(code, home / ".claude", command="claude"),
            entry_type="stdio",
        ),
        McpClient(
            "codex",
            "Codex",
            codex,
            seen(codex.parent, command="codex"),
            "mcp_servers",
            uses_toml=True,
        ),
        McpClient("cursor", "Cursor", cursor, seen(cursor.parent, command="cursor")),
        McpClient("vscode", "VS Code", vscode, seen(vscode.parent), "servers", entry_type="stdio"),
        McpClient("gemini", "Gemini CLI", gemini, seen(gemini_trace, command="gemini")),
        McpClient("antigravity", "Antigravity", antigravity, seen(*builds, command="agy")),
        McpClient(
            "opencode",
            "OpenCode",
            opencode,
            seen(opencode_dir, command="opencode"),
            "mcp",
            entry_type="local",
            env_key="environment",
            has_args=False,
        ),
    ]
    return {client.name: client for client in clients}


def _in_use(folders: list[Path], name: str) -> Path:
    """The first such file that exists, else the first whose folder does, else the first."""
    files = [folder / name for folder in folders]
    return max(files, key=lambda file: (os.path.lexists(file), os.path.lexists(file.parent)))
