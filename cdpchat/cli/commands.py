"""The commands and their flags. Each returns its exit status."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import trio
from cyclopts import App, Parameter

from cdpchat.chat import oversight
from cdpchat.chat.client import open_client
from cdpchat.chat.connect import open_backend
from cdpchat.chat.options import TurnOptions
from cdpchat.chat.replay import replay as decode_recording
from cdpchat.cli.ask import ask_site
from cdpchat.cli.output import report_answer, report_preview, say, say_json
from cdpchat.cli.piped import whole_prompt
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site

app = App(
    name="cdpchat",
    help="Ask the web chats that you are signed in to, through your own Chrome.",
    version=lambda: version("cdpchat"),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)

Json = Annotated[bool, Parameter(name="--json", help="Print one JSON value, for a failure too.")]
Files = Annotated[
    list[str] | None,
    Parameter(
        name=["--file", "--context-file", "-f"],
        help="A file, folder or glob whose text follows the prompt. May be repeated.",
        json_list=False,
    ),
]
Attachments = Annotated[
    list[str] | None,
    Parameter(
        name=["--attach", "--attachment"],
        help="A file to upload. May be repeated.",
        json_list=False,
    ),
]
Redact = Annotated[
    bool, Parameter(help="For this run, put placeholders for what would be blocked.")
]
NoStdin = Annotated[bool, Parameter(help="Do not read standard input.")]


@app.command
def ask(
    provider: str,
    prompt: str | None = None,
    /,
    *,
    timeout_s: Annotated[float | None, Parameter(name=["--timeout-s", "--timeout"])] = None,
    files: Files = None,
    redact: Redact = False,
    stream: bool = False,
    no_stdin: NoStdin = False,
    as_json: Json = False,
) -> int:
    """Ask a site. Piped input is the prompt, or is appended to it. Ctrl-C stops the site.

    Parameters
    ----------
    provider
        The site, such as perplexity. demo needs no account.
    prompt
        What to ask. Put `--` before one that starts with a dash.
    timeout_s
        Seconds to allow from the send. Default: 3600.
    stream
        Write plain text as it comes, even to a pipe.
    """
    if stream and as_json:
        raise InvalidRequest("--json prints one value at the end, so it cannot go with --stream.")
    form = "json" if as_json else "stream" if stream else "final"
    options = TurnOptions(context_files=files or [], timeout_s=timeout_s)
    text = trio.run(partial(whole_prompt, prompt, use_stdin=not no_stdin))
    return trio.run(ask_site, provider, text, options, form, redact)


@app.command
def check(
    prompt: str | None = None,
    /,
    *,
    files: Files = None,
    attachments: Attachments = None,
    redact: Redact = False,
    no_stdin: NoStdin = False,
    as_json: Json = False,
) -> int:
    """Show what the policy finds in a prompt and its files. Sends nothing."""

    async def preview() -> dict[str, Any]:
        text = await whole_prompt(prompt, use_stdin=not no_stdin)
        async with open_backend(redact=redact) as backend:
            return await backend.preview(text, files or [], attachments or [])

    return report_preview(trio.run(preview), as_json=as_json)


@app.command
def replay(provider: str, file: Path, /, *, as_json: Json = False) -> int:
    """Decode a recorded response body, or the last answer of a saved .html page."""
    answer = decode_recording(load_site(Home.locate(), provider), file)
    return report_answer(answer, as_json=as_json)


@app.command
def status(*, as_json: Json = False) -> int:
    """Show whether Chrome is reachable, and the known sites. Starts nothing."""

    async def look() -> dict[str, Any]:
        async with open_backend() as backend, open_client(backend) as client:
            return await oversight.status(backend, client)

    found = trio.run(look)
    if as_json:
        say_json(found)
        return 0
    browser = found["browser"]
    say(f"Browser:  {browser.get('version') or browser['problem']}")
    say(f"Settings: {found['config_dir']}")
    for site in found["providers"]:
        say(f"  {site['name']:<14}{site.get('problem') or site['url'] or 'a local stand-in'}")
    return 0


@app.command
def login(*providers: str, as_json: Json = False) -> int:
    """Open sites in cdpchat's Chrome, for you to sign in. By default, all of them."""

    async def show() -> list[str]:
        async with open_backend() as backend:
            return await oversight.login(backend, providers)

    opened = trio.run(show)
    if as_json:
        say_json({"opened": opened})
    else:
        say(f"Opened {', '.join(opened)}. Sign in there; the profile keeps you signed in.")
    return 0


@app.command
def mcp() -> int:
    """Serve the MCP tools on standard input and output."""
    from cdpchat.mcp.stdio import serve_stdio  # The SDK takes a second to import.

    trio.run(serve_stdio)
    return 0
