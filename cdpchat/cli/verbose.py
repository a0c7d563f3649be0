"""`--verbose`: the trace, on standard error."""

import logging
import platform
from contextlib import suppress
from importlib.metadata import version

from cdpchat._trace import logger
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
        version("cdpchat"),
        platform.python_version(),
        platform.system(),
    )
