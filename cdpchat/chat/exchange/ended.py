"""The proof that an answer has ended: the site signalled so, and nothing speaks against it. No I/O.

`ending.py` says when to stop waiting. This says what the answer then amounts to.
"""

from attrs import frozen

from cdpchat.chat.exchange.ending import Outcome
from cdpchat.chat.state import End
from cdpchat_drivers.omissions import without_notes


@frozen(kw_only=True)
class Closing:
    """All that is recorded of how an answer ended."""

    outcome: Outcome | None = None  # What the signs came to. None for the stream's own end signal.
    unsignalled: bool = False  # The stream that we were reading gave text, and no end signal.
    cut_short: bool = False  # The stream says that it did not get to the end.
    broke_off: bool = False  # The socket or document that bore it went, and no more has come.
    user_stopped: bool = False
    user_sent: bool = False  # Their message follows ours, which a site may take as a stop.
    mark: str = ""  # The page's words on an answer that was stopped, or can be continued.
    alarm: str = ""  # Its words on a failure during a turn whose stream gave no end signal.
    awaits_approval: bool = False
    code_has_gap: bool = False  # The answer is the page's, whose editor draws only some lines.


@frozen
class Verdict:
    """How an answer ended and, if it is `CUT`, why."""

    end: End
    why: str = ""


def judge_end(seen: Closing) -> Verdict:
    if why := _objection(seen):
        return Verdict(End.CUT, why)
    unsure = seen.outcome in (Outcome.INFERRED, Outcome.UNMARKED)
    return Verdict(End.INFERRED if unsure else End.WHOLE)


def lies_elsewhere(text: str) -> bool:
    """Whether an answer is nothing but notes of what it leaves out."""
    return "[Not captured: " in text and not without_notes(text).strip()


def _objection(seen: Closing) -> str:
    by_signs = seen.outcome is not None
    if seen.user_stopped:
        return "The answer was stopped in the browser."
    if seen.awaits_approval:
        return "The site waits for your approval in the browser before it goes on."
    if seen.mark:
        return f"The page shows that the answer is not finished: {seen.mark!r}"
    if seen.cut_short:
        return "The site says that it cut the answer short."
    if seen.alarm:
        return f"The page reported a failure as it wrote the answer: {seen.alarm!r}"
    if seen.code_has_gap:
        return "The page shows only some lines of a block of code."
    if by_signs and seen.user_sent:
        return "Another message was sent in the browser, which may have cut the answer short."
    broke = seen.outcome is Outcome.CUT or (by_signs and seen.broke_off)
    if broke or (seen.unsignalled and seen.outcome is Outcome.UNMARKED):
        return "The site's stream ended before the answer did."
    return ""
