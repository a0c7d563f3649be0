"""`cdpchat doctor`."""

import json
from pathlib import Path

from cdpchat.chat.repair.doctor import Checkup
from cdpchat.chat.repair.evidence import recordings
from cdpchat.chat.repair.evidence import report as site_report
from cdpchat.cli.calling import with_service
from cdpchat.cli.flags import Json
from cdpchat.cli.output import FAILED, note, say, say_json
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.names import match_provider
from cdpchat.settings.sites import site_names


def doctor(
    *providers: str,
    probe: bool = False,
    record: Path | None = None,
    report: Path | None = None,
    as_json: Json = False,
) -> int:
    """Check whether you are signed in to each site, and whether its controls are found.

    Parameters
    ----------
    providers
        By default, all of them.
    probe
        Send one short message to each, and check that its stream and its page agree.
    record
        With --probe, save that turn in this folder, for `replay`, without your account's details.
    report
        Write a file for a maintainer: the shape of the page and the stream, with no text.
    """
    if record and not probe:
        raise InvalidRequest("--record saves the turn that --probe sends. Add --probe.")
    names = list(dict.fromkeys(match_provider(n, site_names(Home.locate())) for n in providers))
    for folder in filter(None, (record, report and report.parent)):
        _write(folder, None)  # Before anything is sent.
    checkups = with_service(lambda service: service.examine(names, probe=probe))
    files = {report: json.dumps(site_report(checkups), indent=1)} if report else {}
    for checkup in checkups if record else ():
        assert record is not None
        files |= {record / name: text for name, text in recordings(checkup).items()}
    for path, text in files.items():
        _write(path, text)
    if as_json:
        say_json({"sites": [each.to_json() for each in checkups], "files": [*map(str, files)]})
    else:
        for checkup in checkups:
            _say_checkup(checkup)
        for path in files:
            note(f"Wrote {path}. Look it over before you share it.")
    return FAILED if any(checkup.error for checkup in checkups) else 0


def _say_checkup(checkup: Checkup) -> None:
    account = {True: "signed in", False: "not signed in", None: "not reached"}[checkup.signed_in]
    say(f"{checkup.provider}: {account}")
    for key, selector in checkup.controls.items() if checkup.signed_in else ():
        say(f"  {key:<10}{selector or 'not seen'}")
    if probe := checkup.probe:
        verdict = {True: "stream and page agree", False: "stream and page differ", None: "answered"}
        say(f"  {'probe':<10}{verdict[probe['agree']]}")
        for warning in probe["warnings"]:
            say(f"  {'warning':<10}{warning['message']}")
    if checkup.error:
        say(f"  Failed at {checkup.step}: {checkup.error.message}\n  Next: {checkup.next_command}")


def _write(path: Path, text: str | None) -> None:
    """With no `text`, it is a folder."""
    try:
        if text is None:
            path.mkdir(parents=True, exist_ok=True)
        else:
            path.write_text(text, "utf-8", errors="replace", newline="")
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be written: {error.strerror}.") from error
