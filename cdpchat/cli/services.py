"""The commands that run until they are interrupted."""

import trio

from cdpchat.cli.commands import app

API_PORT = 8766


@app.command
def serve(*, port: int = API_PORT) -> int:
    """Serve the web chats on 127.0.0.1, as OpenAI's and Anthropic's APIs and as MCP.

    Parameters
    ----------
    port
        0 takes any free one.
    """
    from cdpchat.cli import running

    return trio.run(running.run, [running.api(port)])
