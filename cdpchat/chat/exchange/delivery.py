"""What the responses that a send opened can tell about its answer."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from cdpchat.browser.responses import MAX_KEPT_BYTES, Response, holds_word
from cdpchat.chat.exchange.page_witness import PageWitness
from cdpchat_drivers.omissions import without_notes

LATE_ANSWER_S = 1.0
ACT_BITES_S = 0.7
IN_FLIGHT_S = 0.1
GIVES_UP_S = 2.0
_SAMPLE_WORDS = 8
_STREAMED_VERSIONS = 3


class Delivery(Enum):
    """How the response that bears the answer stands."""

    NONE = auto()  # No response was seen, or the answer travels another way, such as a WebSocket.
    OPEN = auto()
    FOLLOWING = auto()  # Only a stream that the page opened afterwards is open. It may never close.
    CLOSED = auto()
    BROKEN = auto()
    LOST = auto()  # The page loaded again before it had ended.
    REFUSED = auto()


def judge(
    responses: Sequence[Response],
    page: PageWitness,
    *,
    settled: bool = False,
    acts: Sequence[float] = (),
) -> Delivery:
    """`settled` is whether the page shows that it has finished. The user did things at `acts`."""
    # One that has brought little or nothing may yet bring more, though another has the text so far.
    brought = any(_is_over(r) and not r.refused and _may_bear(r, page) for r in responses)
    responses = [r for r in responses if not _is_unread(r, page, brought)]
    if (main := _bearer(responses, page)) and _is_over(main) and page.text:
        # A page that shows no sign of having finished needs the stream's word for it.
        is_whole = main.last_words == "end" or settled
        responses = [r for r in responses if not (is_whole and _runs_beside(r, main))]
    unended = [r for r in responses if not _is_over(r)]
    idle = [r for r in unended if brought and _has_brought_little(r, page)]
    if any(r.role != "follower" and r not in idle for r in unended):
        return Delivery.OPEN
    if any(r not in idle or not settled for r in unended):
        return Delivery.FOLLOWING
    responses = [r for r in responses if r not in idle]
    # Receipts and analytics may hold the prompt too, and their end means nothing.
    bearers = [r for r in responses if not r.refused and _may_bear(r, page)]
    if not bearers:
        # An error page stands still. If the text kept growing, what failed was something else.
        if page.versions < _STREAMED_VERSIONS and any(r.refused for r in responses):
            return Delivery.REFUSED
        lost = responses and all(r.broken for r in responses) and not page.text
        return Delivery.BROKEN if lost else Delivery.NONE
    last = _bearer(bearers, page) or bearers[-1]
    if last.broken or _was_dropped(last, page, acts):
        return Delivery.BROKEN
    if last.lost:  # A page may end its worker once it has read all that it wants.
        return Delivery.LOST if last.lost == "document" else Delivery.NONE
    closed_at = max(r.closed_at or r.heard_at for r in bearers)
    came_later = page.began_at is not None and page.began_at > closed_at + LATE_ANSWER_S
    too_small = sum(r.size for r in bearers) * 2 < len(page.text)
    return Delivery.NONE if came_later or too_small else Delivery.CLOSED


def says_cut(responses: Sequence[Response], page: PageWitness) -> bool:
    """Whether the response that bore the answer says that it did not get to the end."""
    last = _bearer(responses, page)
    return last is not None and (last.at_limit or last.last_words == "failure")


def says_whole(responses: Sequence[Response], page: PageWitness) -> bool:
    """Whether it says that it did."""
    last = _bearer(responses, page)
    return last is not None and last.last_words == "end"


def lacks(responses: Sequence[Response], page: PageWitness, text: str) -> bool:
    """Whether we have read the end of the answer's response, and it is not that of this text."""
    last = _bearer(responses, page)
    return last is not None and bool(last.tail) and not _ends_alike(last, text)


def _bearer(responses: Sequence[Response], page: PageWitness) -> Response | None:
    """The one that brought the answer's end: the largest, or a later one that carried on from it.

    Others may stream too, with a title or with suggestions, and how they end means nothing.
    """
    able = [r for r in responses if not r.refused and _may_bear(r, page)]
    if not able:
        return None
    # A mere download comes in many pieces too, and may be larger than any answer.
    likely = [r for r in able if (r.streaming or r.role != "follower") and r.size >= len(page.text)]
    last = max(likely or able, key=lambda r: r.size)
    for later in able[able.index(last) + 1 :]:
        is_next = last.heard_at <= later.opened_at <= page.changed_at
        # A page may still be drawing the answer as it asks for a title.
        is_aside = (
            _ended_well(last) and _closed_in_order(later) and not _ends_alike(later, str(page.text))
        )
        if (is_next and not is_aside) or later.role in ("send", "resume"):
            last = later
    return last


def _closed_in_order(response: Response) -> bool:
    return _is_over(response) and not (response.broken or response.lost or response.aborted)


def _ended_well(response: Response) -> bool:
    return _closed_in_order(response) and not response.at_limit and response.last_words != "failure"


def _ends_alike(response: Response, text: str) -> bool:
    """A stream's tokens may split some of the words."""
    closing = re.findall(r"[^\W_]+", without_notes(text)[-200:])[-_SAMPLE_WORDS:]
    return sum(holds_word(response.tail, word) for word in closing) * 2 > len(closing)


def _is_over(response: Response) -> bool:
    """A server may leave a stream open after its end signal."""
    return response.closed_at is not None or (response.streamed and response.last_words == "end")


def _runs_beside(response: Response, main: Response) -> bool:
    """Whether it is a channel for other news, which opened while the answer was still coming."""
    is_channel = response.role == "follower" and response.closed_at is None
    return is_channel and response.opened_at < main.heard_at and response.size * 4 < main.size


def _was_dropped(response: Response, page: PageWitness, acts: Sequence[float]) -> bool:
    """Whether the page gave it up half way: at something that the user did, or tired of waiting.

    Pages also abort a fetch that they have read to its end.
    """
    at = response.closed_at
    if not (at and response.aborted and response.streamed) or response.last_words == "end":
        return False
    if page.changed_at > at + LATE_ANSWER_S:
        return False  # The rest came another way.
    if response.last_words == "maybe-end" and at < response.heard_at + ACT_BITES_S:
        return False
    # If more came after the user's act, that act did not end it.
    if any(abs(at - act) < ACT_BITES_S and response.heard_at < act + IN_FLIGHT_S for act in acts):
        return True
    was_silent = at > response.heard_at + GIVES_UP_S and at > page.changed_at + GIVES_UP_S
    return was_silent and response.last_words == "none"


def _is_unread(response: Response, page: PageWitness, brought: bool) -> bool:
    """Whether a request stays open only because nobody reads its reply, as with analytics."""
    if _is_over(response) or not _may_be_aside(response):
        return False
    if response.refused:
        return brought
    if not page.text:
        return response.length is not None and response.looks_whole
    return response.looks_whole and not _may_bear(response, page)


def _has_brought_little(response: Response, page: PageWitness) -> bool:
    return _may_be_aside(response) and response.size * 2 < len(page.text)


def _may_be_aside(response: Response) -> bool:
    return response.role not in ("send", "resume") and not response.streamed


def _may_bear(response: Response, page: PageWitness) -> bool:
    if response.role == "resume" or response.streamed:
        return True
    if len(response.body) >= MAX_KEPT_BYTES or (
        (response.broken or response.lost) and response.size
    ):
        return True
    text = without_notes(str(page.text)).strip()
    opening, closing = (re.findall(r"[^\W_]+", part) for part in (text[:200], text[-200:]))
    sample = opening[:_SAMPLE_WORDS] + closing[-_SAMPLE_WORDS:] or text.split()[:1]
    return sum(holds_word(response.body, word) for word in sample) > 0.7 * len(sample)
