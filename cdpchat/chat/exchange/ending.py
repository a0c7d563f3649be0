"""When a turn is over, if the wire has not said so.

Silence never means finished. Each rule names the evidence that it needs, and for how long that
must stand unchanged. The weaker the evidence, the longer the wait and the plainer the warning.
"""

import math
from enum import Enum, auto

from attrs import frozen


class Response(Enum):
    """What became of the responses that the send opened."""

    NONE = auto()  # None was seen, or the answer travels another way, such as a WebSocket.
    OPEN = auto()
    FOLLOWING = auto()  # Only a stream that the page opened afterwards is open. It may never close.
    CLOSED = auto()
    BROKEN = auto()
    REFUSED = auto()


class Outcome(Enum):
    COMPLETE = auto()
    INFERRED = auto()
    UNMARKED = auto()  # The response closed, but the site's `done` mark never showed.
    CUT = auto()
    REFUSED = auto()
    NO_ANSWER = auto()


@frozen(kw_only=True)
class Signs:
    response: Response
    sent: bool
    answer: bool
    busy: bool
    was_busy: bool
    done: bool | None  # None if the site declares no such mark.


NOT_YET = (math.inf, Outcome.NO_ANSWER)


def ending(signs: Signs) -> tuple[float, Outcome]:
    """The outcome if nothing changes for so many seconds."""
    if signs.busy:
        return NOT_YET
    return _with_answer(signs) if signs.answer else _without_answer(signs)


def _without_answer(signs: Signs) -> tuple[float, Outcome]:
    match signs.response:
        case Response.OPEN:
            return NOT_YET
        case Response.REFUSED:
            return 1, Outcome.REFUSED
        case Response.BROKEN:
            return 5, Outcome.CUT
        case _ if not signs.sent:
            return 15, Outcome.NO_ANSWER
        case Response.FOLLOWING:
            return NOT_YET
        case Response.CLOSED:
            return 15, Outcome.NO_ANSWER
        case _:
            return 60, Outcome.NO_ANSWER


def _with_answer(signs: Signs) -> tuple[float, Outcome]:
    match signs.response, signs.done:
        # Sites flash their mark during a pause, so against an open response it must stay.
        case Response.OPEN | Response.FOLLOWING, True:
            return 10, Outcome.INFERRED
        case Response.OPEN, _:
            return NOT_YET
        case Response.FOLLOWING, _:
            return 45, Outcome.INFERRED
        case Response.BROKEN, _:  # Long enough for the page to resume it.
            return 5, Outcome.CUT
        case Response.REFUSED, _:
            return 1, Outcome.REFUSED
        case Response.CLOSED, False:
            return 4, Outcome.UNMARKED
        case Response.CLOSED, _:
            return 0.3 if signs.done or signs.was_busy else 1, Outcome.COMPLETE
        case _, True:
            return 3, Outcome.COMPLETE
        case _, False:
            return 45, Outcome.INFERRED
        case _:
            return 2 if signs.was_busy else 4, Outcome.INFERRED
