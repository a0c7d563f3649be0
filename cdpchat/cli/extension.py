"""`cdpchat extension`: installing the browser extension, and removing it."""

from pathlib import Path

from cyclopts import App

from cdpchat.cli.flags import Json
from cdpchat.cli.output import FAILED, say, say_json
from cdpchat.extension import installation
from cdpchat.extension.places import Places, extension_id
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.setup.extension import SELECT, steps, take_back

extension = App(name="extension", help="Use your everyday Chrome, through an extension.")


@extension.command
def install(*, user_data_dir: list[Path] | None = None, as_json: Json = False) -> int:
    """Register the extension's host with Chrome, Chromium, Edge and Brave, and say what is left.

    Parameters
    ----------
    user_data_dir
        Also register it for a browser that you start with this --user-data-dir.
    """
    places = Places(home := Home.locate())
    is_selected = load_config(home).extension
    manifests = installation.install(places, [each.absolute() for each in user_data_dir or ()])
    if as_json:
        where = {"folder": str(places.folder), "manifests": list(map(str, manifests))}
        say_json({**where, "id": extension_id(), "selected": is_selected})
        return 0
    say(f"The host is registered. {steps(home)}")
    say("Then run: " + ("" if is_selected else f"{SELECT}\nAnd check it with: ") + "cdpchat status")
    return 0


@extension.command
def uninstall(*, as_json: Json = False) -> int:
    """Remove the host and the extension's folder, and go back to cdpchat's own profile."""
    outcome = take_back(Home.locate())
    if as_json:
        say_json(outcome.to_json())
    else:
        say(outcome.describe())
    return FAILED if outcome.state == "failed" else 0
