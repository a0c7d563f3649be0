"""The commands for agents. Nothing slow is imported here, since clients wait for `mcp` to start."""

import os
import signal
import sys
from pathlib import Path

from cdpchat.mcp.greeting import greet


def mcp() -> int:
    """Serve the MCP tools on standard input and output."""
    for number in (signal.SIGINT, signal.SIGTERM):
        # Until the server takes these over, there is nothing to stop or to flush.
        signal.signal(number, lambda *_: os._exit(0))
    if greeting := greet():
        import trio

        from cdpchat.mcp.stdio import serve_stdio

        trio.run(serve_stdio, greeting)
    return 0


def skill(folder: Path | None = None, /) -> int:
    """Print the skill that tells an agent when and how to use cdpchat, or install it.

    Parameters
    ----------
    folder
        The agent's folder of skills, such as ~/.claude/skills.
    """
    from cdpchat.setup.skill import install_skill, read_skill

    if folder is None:
        sys.stdout.write(read_skill().decode())
    else:
        print(install_skill(folder).describe())
    return 0
