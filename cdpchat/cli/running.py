"""Running services in one nursery, until a signal ends them all."""

import shlex
import sys
from collections.abc import Awaitable, Callable, Sequence

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import exit_signals
from cdpchat.cli.output import say
from cdpchat.settings.home import Home
from cdpchat.web.listen import bind
from cdpchat.web.tokens import VARIABLE, Token, load_token

Service = Callable[[trio.Nursery], Awaitable[None]]
"""It starts in the nursery, and says how to reach it."""


async def run(services: Sequence[Service]) -> int:
    with exit_signals() as signals:
        async with open_background_nursery() as nursery:
            for start in services:
                await start(nursery)
            await anext(signals)
    return 0


def api(port: int) -> Service:
    async def start(nursery: trio.Nursery) -> None:
        from cdpchat.api.service import serve_api

        token = load_token(Home.locate(), "serve")
        listener = bind("127.0.0.1", port, "--port")
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        await nursery.start(serve_api, listener, token)
        say(f"Serving on {url}, with MCP at /mcp. For a client:\n")
        say(_export("OPENAI_BASE_URL", f"{url}/v1") + _export("OPENAI_API_KEY", token))
        say(_export("ANTHROPIC_BASE_URL", url) + _export("ANTHROPIC_API_KEY", token))

    return start


def _export(name: str, value: str | Token) -> str:
    """Output that is no terminal may well be a log, and gets the token's place instead."""
    windows = sys.platform == "win32"
    if isinstance(value, str) or sys.stdout.isatty():
        text = value if isinstance(value, str) else value.value
        shown = f"'{text}'" if windows else shlex.quote(text)
    elif value.path:
        shown = (
            f"Get-Content '{value.path}'" if windows else f'"$(cat {shlex.quote(str(value.path))})"'
        )
    else:
        shown = f"$env:{VARIABLE}" if windows else f'"${VARIABLE}"'
    return f"  $env:{name} = {shown}\n" if windows else f"  export {name}={shown}\n"
