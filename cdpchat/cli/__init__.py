"""The `cdpchat` command."""

import errno
import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from cdpchat.cli.file_lists import spread

INTERRUPTED = 130

# Importing makes some 100,000 objects that all stay, and collecting among them is time lost.
_YOUNG_OBJECTS = 200_000
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ASKING = ("ask", "chat", "compare")
_WITH_PROMPT = ("ask", "compare", "check")
_ABOUT_A_SEND = (*_ASKING, "result", "doctor", "sites")  # The last two may send probes.


def main() -> NoReturn:
    gc.set_threshold(_YOUNG_OBJECTS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except (OSError, ExceptionGroup) as error:
        if (failure := _failed_write(error)) is None:
            raise
        _give_up_output(failure)
        status = 1
    sys.exit(status)


def _failed_write(error: BaseException) -> OSError | None:
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(_failed_write, error.exceptions)), None)
    if isinstance(error, OSError) and (error.errno in _NO_ROOM or _reader_left(error)):
        return error
    return None


def _reader_left(error: OSError) -> bool:
    """As `head` does. Windows calls that an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or error.errno == errno.EPIPE


def _give_up_output(failure: OSError) -> None:
    if not _reader_left(failure):
        message = (
            f"error: {failure.filename or 'The output'} cannot be written: {failure.strerror}."
        )
        if _command(sys.argv[1:]) in _ASKING:
            message += " The prompt may have been sent: see `cdpchat sessions` before asking again."
        with suppress(OSError):
            print(message, file=sys.stderr, flush=True)
    for stream in (sys.stdout, sys.stderr):  # Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _command(arguments: list[str]) -> str:
    return next((word for word in arguments if not word.startswith("-")), "")


def _run(arguments: list[str]) -> int:
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--verbose" in flags:  # Every command takes it, at any place.
        from cdpchat.cli.verbose import show_trace

        show_trace()
        arguments = [flag for flag in flags if flag != "--verbose"] + arguments[len(flags) :]
    from cdpchat.cli.app import build_app

    try:
        arguments = spread(arguments)
        return int(build_app(arguments)(arguments, exit_on_error=False, print_error=False) or 0)
    except Exception as error:
        from cdpchat.cli.output import as_failure, report_error

        command = _command(arguments)
        if (failure := as_failure(error, takes_prompt=command in _WITH_PROMPT)) is None:
            raise
        return report_error(
            failure, as_json="--json" in flags, about_a_send=command in _ABOUT_A_SEND
        )
