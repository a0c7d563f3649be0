"""The trace: what a turn does, step by step, on the logger `cdpchat`.

People paste it into bug reports. So a line may hold our own words, numbers, and what a site file
says, and nothing else: no text of the user's or the site's, no address, and no exception's message.
"""

import logging
import time
import traceback
from pathlib import PurePath

from cdpchat.errors import ChatError, Sent

MAX_FRAMES = 30

logger = logging.getLogger("cdpchat")
logger.addHandler(logging.NullHandler())  # The library prints nothing unless it is asked to.


class Trace:
    """Writes the lines of one turn, each under its `label` and with the time since it began."""

    def __init__(self, label: str = "-") -> None:
        self._label = label
        self._began = time.monotonic()

    @property
    def enabled(self) -> bool:
        """Whether anybody listens, and so whether a fact is worth fetching."""
        return logger.isEnabledFor(logging.DEBUG)

    def __call__(self, message: str, *values: object, level: int = logging.DEBUG) -> None:
        elapsed = time.monotonic() - self._began
        logger.log(level, "%s +%.3fs " + message, self._label, elapsed, *values, stacklevel=2)

    def bug(self, where: str, error: BaseException) -> None:
        """Log an exception that nobody expected."""
        kind, frames = describe_bug(error)
        lines = "".join(f"\n    {frame}" for frame in frames)
        self("%s failed with %s%s", where, kind, lines, level=logging.ERROR)


def internal_error(error: BaseException, trace: Trace, sent: Sent = "no") -> ChatError:
    """Log a bug of ours, and give the form in which a caller meets it."""
    trace.bug("cdpchat", error)
    kind, frames = describe_bug(error)
    failure = ChatError(
        f"cdpchat failed with {' at '.join([kind, *frames[-1:]])}. This is a bug; please report "
        "it, with the trace that --verbose gives.",
        sent=sent,
    )
    failure.__cause__ = error
    return failure


def describe_bug(error: BaseException) -> tuple[str, tuple[str, ...]]:
    """The type of an exception (the first, if it is a group) and its frames, innermost last."""
    frames = list(traceback.walk_tb(error.__traceback__))
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
        frames += traceback.walk_tb(error.__traceback__)
    # A module's name, unlike its path, does not give away the user's.
    return type(error).__name__, tuple(
        f"{frame.f_globals.get('__name__') or PurePath(frame.f_code.co_filename).name}:{line} "
        f"in {frame.f_code.co_qualname}"
        for frame, line in frames[-MAX_FRAMES:]
    )
