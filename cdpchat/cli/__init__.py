"""The `cdpchat` command."""

import io
import os
import sys
from typing import NoReturn

from cyclopts import CycloptsError, UnusedCliTokensError

from cdpchat.cli import services as services  # These two add their commands to the app.
from cdpchat.cli import setup as setup
from cdpchat.cli.commands import app
from cdpchat.cli.output import INTERRUPTED, report_error
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat_policy import masked


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        return report_error(_usage_error(error), as_json="--json" in flags)
    except ChatError as error:
        return report_error(error, as_json="--json" in flags)


def _usage_error(error: CycloptsError) -> ChatError:
    if isinstance(error, UnusedCliTokensError):  # They may be the words of a prompt.
        return InvalidRequest("Too many arguments. Quote a prompt of several words; see --help.")
    error.verbose = False
    return InvalidRequest(f"{masked(str(error).strip())} See --help.")
