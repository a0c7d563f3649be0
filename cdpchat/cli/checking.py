"""The policy in a terminal: `cdpchat check`, and the offer to redact what was blocked."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import trio
from attrs import asdict, evolve

from cdpchat.cli.calling import with_service
from cdpchat.cli.flags import Contents
from cdpchat.cli.output import BLOCKED, note, report_warnings, say, say_json
from cdpchat.cli.piped import Prompt
from cdpchat.errors import BlockedByPolicy
from cdpchat.outbound.explaining import Case, remedies
from cdpchat.outbound.inspection import Inspection
from cdpchat.outbound.report import Report
from cdpchat.settings.home import Home

SHOWN_BEFORE_ASKING = 20
OFFER = "Redact these and send? [y/N]"
_FATES = {"block": "blocked", "redact": "redacted", "allow": "allowed"}


def check_request(prompt: Prompt, contents: Contents, *, as_json: bool, text: bool) -> int:
    inspection = _inspect(prompt, contents)
    report = Report(inspection)
    warnings = [*prompt.warnings, *report.warnings]
    if as_json:
        say_json(report.to_json() | {"warnings": list(map(asdict, warnings))})
        return 0 if report.allowed else BLOCKED
    verdict = "May be sent" if report.allowed else "Blocked"
    say(f"{verdict}: {report.characters:,} characters, {report.bytes:,} bytes in all.")
    for name, size in inspection.files:
        say(f"{size:>12,} bytes  {name}")
    # Output that is no terminal may be a log, and gets none of the text unasked.
    for line in _listed(inspection.cases, with_lines=sys.stdout.isatty()):
        say(line)
    if not report.allowed:
        say(remedies(inspection.blocking, Home.locate().config_file))
    report_warnings(warnings)
    if text:
        say(f"\n{report.redacted}")
    return 0 if report.allowed else BLOCKED


def send_or_offer_redaction(
    send: Callable[[Contents], Awaitable[int]], prompt: Prompt, contents: Contents, *, as_json: bool
) -> int:
    """Run `send`. If the policy blocks it, a user at the terminal sees why, and may redact."""
    try:
        return trio.run(send, contents)
    except BlockedByPolicy as blocked:
        if as_json or not (blocked.findings and sys.stderr.isatty()):
            raise
        cases = _inspect(prompt, contents).blocking
        show_blocking(cases)
        if not (can_be_redacted(cases) and _agrees(OFFER)):
            raise
    return trio.run(send, evolve(contents, redact=True))


def show_blocking(cases: Sequence[Case]) -> None:
    for line in _listed(cases[:SHOWN_BEFORE_ASKING], with_lines=True):
        note(line)
    if len(cases) > SHOWN_BEFORE_ASKING:
        note(f"{len(cases) - SHOWN_BEFORE_ASKING:,} more; `cdpchat check` lists them all.")


def can_be_redacted(cases: Sequence[Case]) -> bool:
    return bool(cases) and all(case.can_be_redacted for case in cases)


def _inspect(prompt: Prompt, contents: Contents) -> Inspection:
    files = contents.files or [], contents.attachments or [], contents.exclude or []
    return with_service(
        lambda service: service.inspect(prompt.text, *files),
        redact=contents.redact,
        encoding=contents.encoding,
    )


def _listed(cases: Sequence[Case], *, with_lines: bool) -> Iterator[str]:
    for case in cases:
        yield f"{case.place}: {case.kind}, {_FATES[case.action]}"
        if with_lines and (line := case.line()):
            yield f"    {line}"


def _agrees(question: str) -> bool:
    """Asks on the terminal itself, since standard input may be the pipe that held the prompt."""
    with suppress(OSError):
        if sys.platform == "win32":
            device = "CONIN$"
        else:
            device = os.ttyname(sys.stderr.fileno())
        with Path(device).open("rb", buffering=0) as terminal:
            if _is_in_background(terminal.fileno()):
                return False
            print(question, end=" ", file=sys.stderr, flush=True)
            return terminal.readline(100).strip().lower() in (b"y", b"yes")
    return False


def _is_in_background(terminal: int) -> bool:
    """Such a job would be suspended by reading, and wait unseen."""
    if sys.platform != "win32":
        with suppress(OSError):
            return os.tcgetpgrp(terminal) != os.getpgrp()
    return False
