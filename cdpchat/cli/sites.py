"""`cdpchat sites`: listing the sites, and learning one."""

import sys
from typing import Annotated

from cyclopts import App, Parameter

from cdpchat.cli.calling import with_service
from cdpchat.cli.flags import Json
from cdpchat.cli.output import ask_user, note, say, say_json
from cdpchat.errors import InvalidRequest, TurnCancelled
from cdpchat.settings.home import Home
from cdpchat.settings.sites import describe_sites
from cdpchat.setup.site_file import plan

sites = App(name="sites", help="List the known sites, or learn a new or changed one.")


@sites.default
@sites.command(name="list")
def list_sites(*, as_json: Json = False) -> int:
    """List the sites, and the files of yours that describe them."""
    rows = describe_sites(Home.locate())
    if as_json:
        say_json({"sites": rows})
        return 0
    for row in rows:
        where = row.get("problem") or row["url"] or "a local stand-in"
        say(f"{row['name']:<14}{where}" + (f"  ({row['file']})" if row["file"] else ""))
    return 0


@sites.command
def learn(
    name: str,
    url: str | None = None,
    /,
    *,
    composer: str | None = None,
    yes: Annotated[bool, Parameter(name=["--yes", "-y"])] = False,
    as_json: Json = False,
) -> int:
    """Work out a site's controls and stream from two harmless messages, and write its file.

    Parameters
    ----------
    name
        What to call it. For a known site, only what broke is written.
    url
        The address of a new chat. A known site needs none.
    composer
        A CSS selector for the message box, if the page has several.
    yes
        Do not ask before sending.
    """
    file = plan(Home.locate(), name, url, composer)
    note(f"This sends two test messages to {file.site.url}, from your account there.")
    if not yes:
        _ask_first()
    lesson = with_service(lambda service: service.learn(file.site, note))
    changed = ({"composer": (composer,)} if composer else {}) | lesson.changed
    wire = file.keys_of(lesson.wire)
    writes = bool(changed or wire or url not in (None, file.old_url))
    backup = file.write(changed, wire) if writes else None
    if as_json:
        paths = {"file": str(file.path) if writes else None, "backup": backup and str(backup)}
        told = {"unlearned": list(lesson.unlearned), "remarks": lesson.remarks}
        say_json({"provider": file.site.name, **paths, "page": changed, "wire": wire, **told})
        return 0
    say(f"Wrote {file.path}" if writes else "Its controls all work, so nothing was written.")
    for key, selectors in changed.items():
        say(f"  {key:<10}{', '.join(selectors) or 'none'}")
    if lesson.wire:
        say(f"  {'[wire]':<10}its stream ({lesson.wire.framing}), which gives the exact Markdown")
    if lesson.unlearned:
        say("These keys could not be learned. You may add them by hand:")
    for key, loss in lesson.unlearned.items():
        say(f"  {key:<10}Without it, {loss}.")
    for remark in [*lesson.remarks, *([f"The earlier file is now {backup}"] if backup else [])]:
        say(remark)
    say(f'Try: cdpchat ask {file.site.name} "Hello"')
    return 0


def _ask_first() -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InvalidRequest("There is no terminal to ask you in. Add --yes to agree.")
    if ask_user("Go on? [y/N]") not in ("y", "yes"):
        raise TurnCancelled("You did not agree.")
