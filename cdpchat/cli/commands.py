"""The small commands that take no prompt. Each returns its exit status."""

from pathlib import Path

from cdpchat.cli.approval import announce_approval
from cdpchat.cli.calling import with_service
from cdpchat.cli.flags import (
    Json,
)
from cdpchat.cli.output import exit_status, note, report_answer, say, say_json
from cdpchat.cli.sessions import say_turns
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site


def models(provider: str, /, *, as_json: Json = False) -> int:
    """List the models that the site's picker offers your account, and the site's modes."""
    found = with_service(lambda service: service.models(provider))
    if as_json:
        say_json(found)
        return 0
    for model in found["models"]:
        mark = " (selected)" if model["selected"] else "" if model["available"] else " (locked)"
        say(model["name"] + mark)
    if not found["models"]:
        note(f"{found['provider']} offers no choice of model.")
    note(f"Modes: {', '.join(found['modes']) or 'none'}")
    return 0


def replay(provider: str, file: Path, /, *, as_json: Json = False) -> int:
    """Decode a recorded response body, or the last answer of a saved .html page.

    Parameters
    ----------
    provider
        The site that it came from.
    file
        As saved from the browser's developer tools, or with Save Page.
    """
    from cdpchat.chat.repair.replay import replay as decode_recording

    answer = decode_recording(load_site(Home.locate(), provider), file)
    if as_json:
        say_json(answer.to_json())
    else:
        report_answer(answer)
    return exit_status(answer)


def status(*, as_json: Json = False) -> int:
    """Show whether Chrome is reachable, the sites, and the turns under way. Starts nothing."""
    found = with_service(lambda service: service.status())
    if as_json:
        say_json(found)
        return 0
    browser = found["browser"]
    say(f"Browser:  {'. '.join(filter(None, map(browser.get, ('version', 'problem'))))}")
    say(f"Settings: {found['config_dir']}")
    for site in found["providers"]:
        say(f"  {site['name']:<14}{site.get('problem') or site['url'] or 'a local stand-in'}")
    say_turns(found["turns"])
    return 0


def login(*providers: str, no_debugging: bool = False, as_json: Json = False) -> int:
    """Open sites in cdpchat's Chrome, for you to sign in. By default, all of them.

    Parameters
    ----------
    no_debugging
        Open it with no debugging port, for a sign-in that refuses one. Quit it afterwards.
    """
    opened = with_service(
        lambda service: service.login(providers, announce_approval, debugging=not no_debugging)
    )
    if as_json:
        say_json({"opened": opened})
    else:
        say(f"Opened {', '.join(opened)}. Sign in there; the profile keeps you signed in.")
        if no_debugging:
            say("Then quit that browser. Until you do, no site can be asked.")
    return 0
