"""When a turn is over, if the wire has not said so.

Silence never means finished. Each rule names the evidence that it needs, and for how long that
must stand unchanged. The weaker the evidence, the longer the wait and the plainer the warning.
"""

import math
from enum import Enum, auto

from attrs import asdict, evolve, frozen

from cdpchat.chat.exchange.delivery import Delivery

SETTLE_S = 0.5
# How long a page with no chat in it must stand, by what it looks like.
EMPTY_PAGE_S = {"says": 2.0, "stands": 6.0, "none": 15.0}


class Outcome(Enum):
    """What the signs come to."""

    COMPLETE = auto()
    INFERRED = auto()
    UNMARKED = auto()  # The response closed, but the site's `done` mark never showed.
    CUT = auto()
    REFUSED = auto()
    LIMITED = auto()  # The site shows a usage limit, and no answer that is surely whole.
    NO_ANSWER = auto()


@frozen(kw_only=True)
class Signs:
    """All that the witnesses can tell, at one moment, of whether the answer is over."""

    delivery: Delivery
    sent: bool
    answer: bool
    sure: bool  # False if the answer may be an earlier one, shown again.
    covered: bool  # A dialog or a notice has appeared.
    busy: bool
    was_busy: bool
    done: bool | None  # None if the site declares no such mark.
    failed: bool = False  # The response has closed, and says that it did not get to the end.
    limited: bool = False  # The page shows a usage limit.
    seems_busy: bool = False  # By a sign that the site file does not name.
    interrupted: bool = False  # The user has stopped it.
    gave_up: bool = False  # The page shows something else in the answer's place, and is idle.
    empty_page: str | None = None  # The chat has left the page. A key of `EMPTY_PAGE_S`.
    known_over: bool = False  # An earlier look saw it end, and we are only reading it again.

    def __str__(self) -> str:
        held = [name for name, value in asdict(self).items() if value is True]
        return ", ".join([f"response {self.delivery.name}", *held])


NOT_YET = (math.inf, Outcome.NO_ANSWER)


def ending(signs: Signs) -> tuple[float, Outcome]:
    """The outcome if nothing changes for so many seconds."""
    if signs.limited and not (signs.busy and signs.delivery is Delivery.OPEN):
        return _with_limit(signs)
    if signs.empty_page:
        return EMPTY_PAGE_S[signs.empty_page], Outcome.NO_ANSWER
    if signs.busy:  # A page may keep that mark on an answer that was stopped, or has failed.
        return (15, Outcome.CUT) if signs.interrupted or signs.failed else NOT_YET
    if signs.interrupted:  # A page may leave the response open, and merely stop drawing it.
        return 3 if signs.delivery is Delivery.OPEN else SETTLE_S, Outcome.CUT
    if signs.known_over:
        return SETTLE_S, Outcome.COMPLETE
    if signs.seems_busy:
        return _while_seemingly_busy(signs)
    if signs.answer and signs.sure:
        return _with_answer(signs)
    # An answer in doubt counts only once a whole exchange is seen to have passed.
    if signs.answer and signs.delivery is Delivery.CLOSED:
        return _with_answer(signs)
    if signs.answer and signs.delivery is Delivery.NONE and signs.sent:
        return 10 if signs.was_busy else 20, Outcome.INFERRED
    return _without_answer(signs)


def _with_limit(signs: Signs) -> tuple[float, Outcome]:
    """The last answer before a limit comes with its notice, and counts if it surely ended."""
    patience, outcome = ending(evolve(signs, limited=False))
    if outcome is Outcome.COMPLETE:
        return patience, outcome
    may_go_on = signs.answer or signs.busy or signs.delivery is Delivery.OPEN
    return 5 if may_go_on else 1, Outcome.LIMITED


def _while_seemingly_busy(signs: Signs) -> tuple[float, Outcome]:
    """That sign is only a guess, so it delays an end and cannot prevent one."""
    patience, outcome = ending(evolve(signs, seems_busy=False))
    if outcome is Outcome.REFUSED or signs.covered:
        return patience, outcome
    return max(patience, 45), Outcome.INFERRED if outcome is Outcome.COMPLETE else outcome


def _without_answer(signs: Signs) -> tuple[float, Outcome]:
    match signs.delivery:
        case Delivery.OPEN:
            return NOT_YET
        case Delivery.REFUSED:
            return 1, Outcome.REFUSED
        case Delivery.BROKEN:
            return 5, Outcome.CUT
        case _ if signs.covered:
            return 3, Outcome.NO_ANSWER
        case _ if signs.gave_up and (signs.was_busy or signs.delivery is Delivery.CLOSED):
            return 3 if signs.delivery is Delivery.CLOSED else 6, Outcome.NO_ANSWER
        case Delivery.LOST:
            return 15 if signs.was_busy or signs.answer else 60, Outcome.CUT
        case _ if not signs.sent:
            return 15, Outcome.NO_ANSWER
        case Delivery.FOLLOWING:
            return (60, Outcome.NO_ANSWER) if signs.was_busy else NOT_YET
        case Delivery.CLOSED:
            return 15, Outcome.NO_ANSWER
        case _:
            return 15 if signs.was_busy else 60, Outcome.NO_ANSWER


def _with_answer(signs: Signs) -> tuple[float, Outcome]:
    match signs.delivery, signs.done:
        # Sites flash their mark during a pause, so against an open response it must stay.
        case Delivery.OPEN | Delivery.FOLLOWING | Delivery.LOST, True:
            return 5, Outcome.INFERRED
        case Delivery.OPEN, _:
            return NOT_YET
        case Delivery.FOLLOWING, _:
            return 45, Outcome.INFERRED
        case Delivery.BROKEN | Delivery.LOST, _:  # Long enough for the page to resume it.
            return 5, Outcome.CUT
        case Delivery.REFUSED, _:
            return 1, Outcome.REFUSED
        case Delivery.CLOSED, False:
            return 4, Outcome.UNMARKED
        case Delivery.CLOSED, _:
            return 0.3 if signs.done or signs.was_busy else 1, Outcome.COMPLETE
        case _, True:
            return 3, Outcome.COMPLETE
        case _, False:
            return 45, Outcome.INFERRED
        case _:
            return 2 if signs.was_busy else 4, Outcome.INFERRED
