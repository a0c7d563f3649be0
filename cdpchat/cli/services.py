"""The commands that run until they are interrupted. Their work is imported only when one runs."""

import sys
from pathlib import Path
from typing import Annotated

import trio
from cyclopts import Parameter

from cdpchat.cli.output import ask_user, note
from cdpchat.errors import InvalidRequest

API_PORT, GATEWAY_PORT, BRIDGE_PORT = 8766, 8767, 8768

_MENU = {
    "1": ("everything below", {"api", "gateway", "bridge"}),
    "2": ("the HTTP API: programs ask your web chats", {"api"}),
    "3": ("a gateway and a bridge: a chat uses this project's tools", {"gateway", "bridge"}),
    "4": ("a gateway alone", {"gateway"}),
    "5": ("a bridge alone", {"bridge"}),
}


def serve(*, port: int = API_PORT) -> int:
    """Serve the web chats on 127.0.0.1, as OpenAI's and Anthropic's APIs and as MCP.

    Parameters
    ----------
    port
        0 takes any free one.
    """
    from cdpchat.cli import running

    return trio.run(running.run, [running.api(port, "--port")])


def gateway(*, port: int = GATEWAY_PORT, ws_port: int = BRIDGE_PORT) -> int:
    """Offer the tools of your bridges to MCP clients.

    Parameters
    ----------
    port
        For clients. 0 takes any free one.
    ws_port
        For bridges.
    """
    from cdpchat.cli import running

    return trio.run(running.run, [running.gateway(port, ws_port)])


def bridge(*, config: Path | None = None, project_dir: Path | None = None) -> int:
    """Run a project's MCP servers, and connect them to a gateway.

    Parameters
    ----------
    config
        Default: mcp-config.json in the project.
    project_dir
        Default: the folder of that file, or this one.
    """
    from cdpchat.cli import running
    from cdpchat.gateway.config import FILE_NAME, load_bridge_config

    loaded = load_bridge_config(config or (project_dir or Path()) / FILE_NAME, project_dir)
    return trio.run(running.run, [running.bridge(loaded)])


def start(
    *,
    every: Annotated[bool, Parameter(name="--all")] = False,
    api: bool = False,
    gateway: bool = False,
    bridge: bool = False,
    project_dir: Path = Path(),
    init: bool = False,
    api_port: int = API_PORT,
    port: int = GATEWAY_PORT,
    ws_port: int = BRIDGE_PORT,
) -> int:
    """Run several services together, with a view of how they stand. Ctrl-C ends them all.

    Parameters
    ----------
    every
        The API, a gateway and a bridge. With no service named, a menu asks.
    project_dir
        The folder with the bridge's mcp-config.json.
    init
        Write a first mcp-config.json, if there is none.
    port
        The gateway's, for clients.
    ws_port
        The gateway's, for bridges.
    """
    from cdpchat.cli import running
    from cdpchat.gateway.config import FILE_NAME, load_bridge_config, write_first_config

    flags = {"api": api, "gateway": gateway, "bridge": bridge}
    chosen = {name for name, wanted in flags.items() if wanted or every} or _choose()
    servers = [running.api(api_port, "--api-port")] if "api" in chosen else []
    if "gateway" in chosen:
        servers.append(running.gateway(port, ws_port))
        ws_port = servers[-1].port
    if "bridge" in chosen:
        path = project_dir / FILE_NAME
        question = f"Write a first {path}, which lets a chat read and change this folder? [y/N]"
        if not path.exists() and (init or ask_user(question) in ("y", "yes")):
            write_first_config(path)
            note(f"Wrote {path}. Its file server needs Node, and npx downloads it at first.")
        servers.append(running.bridge(load_bridge_config(path, None, f"ws://localhost:{ws_port}")))
    return trio.run(running.run, servers, sys.stdout.isatty())


def _choose() -> set[str]:
    menu = "".join(f"  {key}  {about}\n" for key, (about, _) in _MENU.items())
    while (reply := ask_user(f"{menu}Start which?")) is not None:
        if reply in _MENU:
            return _MENU[reply][1]
    raise InvalidRequest("Say what to start: --all, or any of --api, --gateway and --bridge.")
