"""The commands that set cdpchat up. Their work is imported only when one runs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from cdpchat.cli.app import build_app
from cdpchat.cli.flags import Json
from cdpchat.cli.output import FAILED, note, say, say_json
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.setup.clients import ClientName, known_clients

if TYPE_CHECKING:
    from cdpchat.setup.config_file import ConfigFile
    from cdpchat.setup.outcome import Outcome

Config = Annotated[
    Path | None, Parameter(help="Another file than your usual one, such as a project's.")
]


def setup(
    *,
    yes: Annotated[bool, Parameter(name=["--yes", "-y"])] = False,
    dry_run: bool = False,
    undo: bool = False,
    as_json: Json = False,
) -> int:
    """Sign in to the sites, make a desktop shortcut, and add cdpchat to your MCP clients.

    Parameters
    ----------
    yes
        Accept every offer, and wait for nothing.
    dry_run
        Show what would change. Starts nothing.
    undo
        Reverse what setup made. You stay signed in.
    """
    from cdpchat.setup.guide import Guide

    guide = Guide(Home.locate(), note if as_json else say, yes=yes, dry_run=dry_run)
    report = guide.undo() if undo else guide.set_up()
    if as_json:
        say_json(report)
    return FAILED if guide.failed else 0


def register(client: ClientName, /, *, config: Config = None, as_json: Json = False) -> int:
    """Add cdpchat to an MCP client. Its file is backed up, and nothing else in it changes."""
    from cdpchat.setup import registration

    outcome, _ = registration.register(_config_file(client, config), Home.locate())
    return _report(outcome, client, as_json)


def unregister(client: ClientName, /, *, config: Config = None, as_json: Json = False) -> int:
    """Take cdpchat out of an MCP client."""
    from cdpchat.setup import registration

    return _report(registration.unregister(_config_file(client, config)), client, as_json)


def install_completion(*, shell: Literal["bash", "zsh", "fish", "powershell"] | None = None) -> int:
    """Let your shell complete commands and flags."""
    from cyclopts.completion.detect import ShellDetectionError

    try:
        script = build_app().install_completion(shell=shell)
    except ShellDetectionError:
        raise InvalidRequest("Name your shell with --shell.") from None
    except OSError as error:
        raise InvalidRequest(f"{error.filename} cannot be written: {error.strerror}.") from error
    say(f"Wrote {script}. Completion works in the next terminal that you open.")
    return 0


def _config_file(name: ClientName, path: Path | None) -> "ConfigFile":
    from cdpchat.setup.config_file import ConfigFile

    client = known_clients()[name]
    # Path.expanduser raises on an unknown user.
    named = Path(os.path.expanduser(path)).absolute() if path else None  # noqa: PTH111
    return ConfigFile(client, named or client.config_file)


def _report(outcome: "Outcome", client: ClientName, as_json: bool) -> int:
    if as_json:
        say_json(outcome.to_json())
        return 0
    say(outcome.describe())
    if outcome.state != "unchanged":
        say(f"Restart {known_clients()[client].title} for this to take effect.")
    return 0
