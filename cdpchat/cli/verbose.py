"""`--verbose`: the trace, on standard error."""

import logging
import platform
from contextlib import suppress

from cdpchat._trace import logger
from cdpchat._version import __version__
from cdpchat.cli.output import note


class _Handler(logging.Handler):
    """Writes to `sys.stderr` as that is now, since a live view puts its own in place."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A closed pipe must not fail the turn.
            note(f"trace: {record.getMessage()}")


def show_trace() -> None:
    logger.addHandler(_Handler())
    logger.setLevel(logging.DEBUG)
    logger.debug(
        "cdpchat %s, Python %s, %s",
        __version__,
        platform.python_version(),
        platform.system(),
    )
