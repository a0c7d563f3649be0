"""A turn's state: whether it was sent, stopped and finished. Every transition is in this file.

The state has five parts, each a small machine, and `TRANSITIONS` lists what each event does to
them. An event that the table does not allow raises `IllegalTransition`. Nothing here does I/O.

When does a turn count as sent?

    NO ── about_to_send ──▶ UNKNOWN ── confirmed ──▶ YES
     ▲                         │
     └──────── not_sent ───────┘

  It becomes UNKNOWN just before the press, and that is stored before the press is made. So after a
  crash, NO still means that the site has nothing. We press only from NO, and YES is never taken
  back: those two rules are "at most once".

  It goes back to NO only if the page's script declined to press, or the gate made the page's
  request fail inside the browser.

  It becomes YES when the site responds to the send, when an answer shows that is surely this
  turn's, or when the turn finishes. Weaker signs, such as a busy page, count once we leave the tab,
  unless the request broke. `judge_sending`, below, weighs all that.

When does it count as finished?

  When `finished` is called, with one of these ends. Except by the stream's own signal, that needs a
  page that is no longer busy, and an answer that stands still.

  WHOLE     The stream gave its end signal, and the page shows no text that the stream lacks. Or,
            by the page: the response has closed, and the site's mark of a finished answer, if it
            has one, shows; or, with no response to go by, that mark shows.
  INFERRED  The answer has stood for longer, with some or all of those signs missing. The caller is
            warned.
  CUT       Something speaks against the end: `exchange/ended.py` has the list. In an answer that is
            read back, a missing mark is enough.

  `exchange/ending.py` has how long each set of signs must stand. While the response is open,
  silence ends nothing. An answer that is read again may turn out CUT, but never the other way.

What does the caller get?

  `outcome` says. A turn is `complete` only if its work `returned`, which it may not do before it
  has `finished`, and no stop was requested. A stop that comes before the work has returned gives
  `stopped`, even if the text is whole by then. Once a turn has ended, no event is allowed.
"""

from enum import Enum, auto
from typing import Literal, Self

from attrs import frozen

from cdpchat._trace import Trace
from cdpchat.errors import Sent
from cdpchat.store.records import TurnRecord


class Send(Enum):
    """Whether the site has the prompt."""

    NO = auto()
    UNKNOWN = auto()
    YES = auto()


class Stop(Enum):
    """Whether we have told the site to stop. From REQUESTED on, its answer may be only a part."""

    NONE = auto()
    REQUESTED = auto()
    CONFIRMED = auto()
    UNCONFIRMED = auto()  # It may still be generating.


class End(Enum):
    """How the site's answer ended."""

    OPEN = auto()
    WHOLE = auto()
    INFERRED = auto()
    CUT = auto()


class Hold(Enum):
    """Whether the turn has a tab that is in no state to be handed to the next."""

    FREE = auto()
    HELD = auto()


class Life(Enum):
    """How our own work on the turn ended."""

    LIVE = auto()
    RETURNED = auto()
    CANCELLED = auto()
    TIMED_OUT = auto()
    FAILED = auto()
    LEFT = auto()  # We stopped following a turn that is not ours to stop, or that was detached.


State = Send | Stop | End | Hold | Life
Outcome = Literal["running", "complete", "truncated", "stopped", "cancelled", "timed-out", "failed"]


def _stays(*states: State) -> dict[State, State]:
    return {state: state for state in states}


_PROVED: dict[State, State] = {Send.UNKNOWN: Send.YES, Send.YES: Send.YES}
_FINISHED = (End.WHOLE, End.INFERRED, End.CUT)

# For each event, where it leads from each state. If a row names a part, that part has to be in one
# of the states named. Besides, the turn has to be LIVE.
TRANSITIONS: dict[str, dict[State, State]] = {
    "about_to_send": {Send.NO: Send.UNKNOWN} | _stays(Stop.NONE),
    "not_sent": {Send.UNKNOWN: Send.NO},
    "confirmed": _PROVED,
    "stop_requested": {Stop.NONE: Stop.REQUESTED, Stop.UNCONFIRMED: Stop.REQUESTED}
    | _stays(Stop.REQUESTED, Stop.CONFIRMED, Send.UNKNOWN, Send.YES),
    "stop_confirmed": {Stop.REQUESTED: Stop.CONFIRMED},
    "stop_unconfirmed": {Stop.REQUESTED: Stop.UNCONFIRMED},
    "finished WHOLE": _PROVED | {End.OPEN: End.WHOLE} | _stays(*_FINISHED),
    "finished INFERRED": _PROVED | {End.OPEN: End.INFERRED} | _stays(*_FINISHED),
    "finished CUT": _PROVED | dict.fromkeys(End, End.CUT),
    "tab_taken": {Hold.FREE: Hold.HELD} | _stays(Send.NO),
    "tab_released": dict.fromkeys(Hold, Hold.FREE),
    "ended RETURNED": {Life.LIVE: Life.RETURNED} | _stays(*_FINISHED),
    "ended CANCELLED": {Life.LIVE: Life.CANCELLED},
    "ended TIMED_OUT": {Life.LIVE: Life.TIMED_OUT},
    "ended FAILED": {Life.LIVE: Life.FAILED},
    "ended LEFT": {Life.LIVE: Life.LEFT},
}

_SENT: dict[State, Sent] = {Send.NO: "no", Send.UNKNOWN: "unknown", Send.YES: "yes"}
_STORED_ENDS = {"complete": End.WHOLE, "truncated": End.CUT}


class IllegalTransition(RuntimeError):
    """An event that the turn's state does not allow. It is always a bug of ours."""


class TurnState:
    """The state of one turn. It changes only through its events, by `TRANSITIONS`."""

    def __init__(self, trace: Trace, *start: State) -> None:
        self._trace = trace
        states = (Send.NO, Stop.NONE, End.OPEN, Hold.FREE, Life.LIVE, *start)
        self._parts: dict[type[State], State] = {type(state): state for state in states}

    @classmethod
    def from_record(cls, record: TurnRecord, trace: Trace) -> Self:
        """The state in which some process left a turn, for us to carry on from."""
        end = _STORED_ENDS.get(record.state, End.OPEN)
        # A request to stop that came too late does not make a finished answer a part.
        stop = Stop.REQUESTED if record.stopping and end is End.OPEN else Stop.NONE
        stop = Stop.CONFIRMED if record.state == "stopped" else stop
        return cls(
            trace,
            Send[record.sent.upper()],
            Stop.NONE if record.place.research else stop,  # No stop of ours reaches research.
            end,
            Hold.HELD if record.holds_tab else Hold.FREE,
        )

    def __contains__(self, state: State) -> bool:
        return self._parts[type(state)] is state

    def __repr__(self) -> str:
        return f"<TurnState {' '.join(map(str, self._parts.values()))}>"

    @property
    def sent(self) -> Sent:
        return _SENT[self._parts[Send]]

    @property
    def may_be_sent(self) -> bool:
        return Send.NO not in self

    @property
    def stopping(self) -> bool:
        return Stop.NONE not in self

    @property
    def is_finished(self) -> bool:
        return End.OPEN not in self

    @property
    def is_over(self) -> bool:
        """Whether the site is known to write no more."""
        return self.is_finished or Stop.CONFIRMED in self

    def about_to_send(self) -> None:
        self._fire("about_to_send")

    def not_sent(self) -> None:
        self._fire("not_sent")

    def confirmed(self) -> None:
        self._fire("confirmed")

    def stop_requested(self) -> None:
        self._fire("stop_requested")

    def stop_confirmed(self) -> None:
        self._fire("stop_confirmed")

    def stop_unconfirmed(self) -> None:
        self._fire("stop_unconfirmed")

    def finished(self, end: End) -> None:
        self._fire(f"finished {end.name}")

    def tab_taken(self) -> None:
        self._fire("tab_taken")

    def tab_released(self) -> None:
        self._fire("tab_released")

    def ended(self, how: Life) -> None:
        self._fire(f"ended {how.name}")

    def answer_state(self) -> Literal["running", "complete", "truncated", "stopped"]:
        """How the answer stands on the site, whatever becomes of our own work."""
        if self.stopping:
            return "stopped"
        if not self.is_finished:
            return "running"
        return "truncated" if End.CUT in self else "complete"

    def outcome(self) -> Outcome:
        """What the caller gets: an answer in one of the first four states, or an error."""
        match self._parts[Life]:
            case Life.RETURNED:
                return self.answer_state()
            case Life.CANCELLED:
                return "stopped" if Send.YES in self else "cancelled"
            case Life.TIMED_OUT:
                return "timed-out"
            case Life.FAILED:
                return "failed"
            case _:
                return "running"

    def _fire(self, event: str) -> None:
        row = TRANSITIONS.get(event, {})
        before = [self._parts[part] for part in dict.fromkeys(map(type, row))]
        if not (row and Life.LIVE in self and all(state in row for state in before)):
            self._trace("state: %s is illegal in %r", event, self)
            raise IllegalTransition(f"{event} in {self!r}")
        for state in before:
            if row[state] is not state:
                self._parts[type(state)] = row[state]
                self._trace("state: %s -> %s (%s)", state, row[state].name, event)


@frozen(kw_only=True)
class SendEvidence:
    """What has been seen since the press."""

    # The gate made the page's send fail inside the browser, and can let no other out.
    kept_back: bool = False
    # The gate has yet to rule. Until it has, what the page draws is no proof: it draws first.
    may_withhold: bool = False
    # The site has responded to the request that the site file names as the send.
    acknowledged: bool = False
    # The page shows an answer that is surely this turn's, or the site has responded, with a stream
    # or a refusal, to some other request that holds the prompt.
    answered: bool = False
    # A request that holds the prompt broke.
    broken: bool = False
    # The gate let the send out, the page has been busy, or some text has come.
    active: bool = False


class Sending(Enum):
    """What the evidence says of the press."""

    DISPROVED = auto()
    UNKNOWN = auto()
    LIKELY = auto()  # Enough to wait for an answer. It counts as proof once no more can be seen.
    PROVED = auto()


def judge_sending(seen: SendEvidence) -> Sending:
    if seen.acknowledged:
        return Sending.PROVED
    if seen.kept_back:
        return Sending.DISPROVED
    if seen.answered:
        return Sending.LIKELY if seen.may_withhold else Sending.PROVED
    return Sending.LIKELY if seen.active and not seen.broken else Sending.UNKNOWN
