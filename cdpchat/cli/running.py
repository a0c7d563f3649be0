"""Running servers in one nursery, until a signal ends them all."""

import logging
import shlex
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import trio
from attrs import frozen
from rich.live import Live
from rich.text import Text

from cdpchat._background import open_background_nursery
from cdpchat._process import exit_signals
from cdpchat.cli.escapes import harmless
from cdpchat.cli.output import note, say
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.web.guard import LOOPBACK
from cdpchat.web.listen import bind
from cdpchat.web.tokens import VARIABLE, Token, load_token

if TYPE_CHECKING:
    from cdpchat.gateway.config import BridgeConfig

REFRESH_S = 0.5
_CODEX = """\
Codex needs OPENAI_API_KEY, and this at the top of ~/.codex/config.toml:

  model_provider = "cdpchat"
  [model_providers.cdpchat]
  name = "cdpchat"
  base_url = "{url}/v1"
  env_key = "OPENAI_API_KEY"
  http_headers = {{ x-cdpchat-provider = "chatgpt" }}
"""


@frozen
class Server:
    """One of the things that `serve`, `gateway`, `bridge` and `start` run.

    Its ports are taken before any server starts, so that a busy one starts nothing.
    """

    name: str
    start: Callable[[trio.Nursery], Awaitable[None]]
    status: Callable[[], str]
    port: int = 0


async def run(servers: Sequence[Server], live: bool = False) -> int:
    # With no handler at all, Python would print the SDK's log lines, which can quote what was said.
    logging.getLogger().addHandler(logging.NullHandler())
    with exit_signals() as signals:
        async with open_background_nursery() as nursery:
            for server in servers:
                await server.start(nursery)
            if live:
                nursery.start_soon(_show_status, servers)
            await anext(signals)
    return 0


def api(port: int, flag: str) -> Server:
    token, listener = load_token(Home.locate(), "serve"), bind("127.0.0.1", port, flag)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"

    async def start(nursery: trio.Nursery) -> None:
        from cdpchat.api.service import serve_api

        await nursery.start(serve_api, listener, token)
        say(f"Serving on {url}, with MCP at /mcp. For a client:\n")
        say(_export("OPENAI_BASE_URL", f"{url}/v1") + _export("OPENAI_API_KEY", token))
        say(_export("ANTHROPIC_BASE_URL", url) + _export("ANTHROPIC_API_KEY", token))
        say(_CODEX.format(url=url))

    return Server("API", start, lambda: url)


def gateway(port: int, ws_port: int) -> Server:
    from cdpchat.gateway.directory import Directory
    from cdpchat.gateway.service import Door, serve_gateway

    home, directory = Home.locate(), Directory()
    config = load_config(home).gateway
    clients = Door(bind(config.bind, port, "--port"), load_token(home, "gateway"))
    bridges = Door(bind(config.bind, ws_port, "--ws-port"), load_token(home, "bridge"))
    host = f"[{config.bind}]" if ":" in config.bind else config.bind
    url = f"http://{host}:{clients.listener.getsockname()[1]}/mcp"
    ws_port = bridges.listener.getsockname()[1]

    async def start(nursery: trio.Nursery) -> None:
        await nursery.start(serve_gateway, directory, clients, bridges, config)
        say(f"Clients connect to {url}, with the token {_shown(clients.token)}")
        say(f"Bridges connect to ws://{host}:{ws_port}, with the token {_shown(bridges.token)}")

    def status() -> str:
        return f"{url}  " + ", ".join(f"{k}: {len(v)}" for k, v in directory.describe().items())

    return Server("Gateway", start, status, ws_port)


def bridge(config: "BridgeConfig") -> Server:
    from cdpchat.gateway.bridge import Bridge

    home, address = Home.locate(), urlsplit(config.gateway_url)
    load_config(home)  # A mistake in the policy is better told now than at each call.
    running = Bridge(config, home, load_token(home, "bridge"), say)

    async def start(nursery: trio.Nursery) -> None:
        say(f"Workspace {config.workspace_id} may reach {', '.join(map(str, config.scope))}")
        if address.scheme == "ws" and address.hostname not in LOOPBACK:
            note("warning: ws:// is not encrypted. Beyond this machine, use wss://.")
        nursery.start_soon(running.run)

    def status() -> str:
        servers = (f"{n}: {'up' if s.catalog else 'down'}" for n, s in running.servers.items())
        state = "connected" if running.gateway else "not connected"
        return f"{config.workspace_id}, {state}  {', '.join(servers)}"

    return Server("Bridge", start, status)


async def _show_status(servers: Sequence[Server]) -> None:
    with Live(auto_refresh=False) as live:
        while True:
            lines = [f"{server.name:<9}{server.status()}" for server in servers]
            live.update(Text(harmless("\n".join(["", *lines, "Ctrl-C ends all."]))), refresh=True)
            await trio.sleep(REFRESH_S)


def _shown(token: Token) -> str:
    """Output that is no terminal may well be a log, and gets the token's place instead."""
    return token.value if sys.stdout.isatty() else f"in {token.path or VARIABLE}"


def _export(name: str, value: str | Token) -> str:
    windows = sys.platform == "win32"
    if isinstance(value, str) or sys.stdout.isatty():
        text = value if isinstance(value, str) else value.value
        shown = f"'{text}'" if windows else shlex.quote(text)
    elif value.path:
        path = shlex.quote(str(value.path))
        shown = f"Get-Content {path}" if windows else f'"$(cat {path})"'
    else:
        shown = f"$env:{VARIABLE}" if windows else f'"${VARIABLE}"'
    return f"  $env:{name} = {shown}\n" if windows else f"  export {name}={shown}\n"
