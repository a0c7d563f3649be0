"""The `cdpchat` command."""

import io
import os
import sys
from typing import NoReturn

from cdpchat.cli.app import build_app

INTERRUPTED = 130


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
    if "--verbose" in flags:  # Every command takes it, at any place.
        from cdpchat.cli.verbose import show_trace

        show_trace()
        arguments = [flag for flag in flags if flag != "--verbose"] + arguments[len(flags) :]
    try:
        return int(build_app(arguments)(arguments, exit_on_error=False, print_error=False) or 0)
    except Exception as error:
        from cdpchat.cli.output import as_failure, report_error

        if (failure := as_failure(error)) is None:
            raise
        return report_error(failure, as_json="--json" in flags)
