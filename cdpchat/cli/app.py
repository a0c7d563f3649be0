"""The list of commands. Each is imported only when it runs, so that `--help` is quick."""

from collections.abc import Sequence
from typing import Any

from cyclopts import App, Group, Parameter

from cdpchat._version import __version__

_COMMANDS = {
    "Asking": {
        "ask": ("prompting:ask", "Ask a site. Piped input is the prompt, or is appended to it."),
        "chat": ("talk:chat", "Talk with a site, in this terminal."),
        "compare": ("prompting:compare", "Ask several sites at once."),
        "models": ("commands:models", "List a site's models and modes."),
        "check": ("prompting:check", "See what the policy finds in a prompt. Sends nothing."),
        "result": ("sessions:result", "Read a turn's answer back."),
        "show": ("reading:show", "Print a whole conversation."),
        "history": ("reading:history", "List a site's recent chats."),
        "stop": ("sessions:stop", "Stop a turn."),
        "sessions": ("sessions:sessions", "List sessions, or forget some."),
    },
    "Setting up": {
        "setup": ("setup:setup", "Sign in, and add cdpchat to your MCP clients."),
        "login": ("commands:login", "Open sites, for you to sign in."),
        "extension": ("extension:extension", "Use your everyday Chrome, through an extension."),
        "config": ("config:config", "Show where the settings are, or get and set one."),
        "register": ("setup:register", "Add cdpchat to an MCP client."),
        "unregister": ("setup:unregister", "Take cdpchat out of an MCP client."),
        "skill": ("mcp:skill", "Print or install the skill file for agents."),
        "--install-completion": ("setup:install_completion", "Add completion to your shell."),
    },
    "Repairing": {
        "status": ("commands:status", "Show the browser, the sites and the running turns."),
        "doctor": ("doctor:doctor", "Check each site's sign-in and controls."),
        "sites": ("sites:sites", "List the sites, or learn a new or changed one."),
        "replay": ("commands:replay", "Decode a recorded response or a saved page."),
    },
    "Serving": {
        "mcp": ("mcp:mcp", "The MCP tools, on standard input and output."),
        "serve": ("services:serve", "The HTTP API."),
        "gateway": ("services:gateway", "The MCP gateway."),
        "bridge": ("services:bridge", "Connect a project's MCP servers to a gateway."),
        "start": ("services:start", "The API, a gateway and a bridge, together."),
    },
}


def build_app(arguments: Sequence[str] = ()) -> App:
    app = App(
        name="cdpchat",
        help="Ask the web chats that you are signed in to, through your own Chrome.",
        help_epilogue="Add --verbose to any command for a trace, which holds none of your text.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for title, commands in _COMMANDS.items():
        group = Group.create_ordered(title)
        for name, (place, summary) in commands.items():
            # The summary is for the list. A command's own help comes from its docstring.
            about: Any = {} if name in arguments[:1] else {"help": summary}
            app.command(f"cdpchat.cli.{place}", name=name, group=group, **about)
    return app
