"""What the responses that a send opened can tell about its answer."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from cdpchat.browser.responses import MAX_KEPT_BYTES, Response, holds_word
from cdpchat.chat.exchange.page_witness import PageWitness

LATE_ANSWER_S = 1.0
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


def judge(responses: Sequence[Response], page: PageWitness, *, settled: bool = False) -> Delivery:
    """`settled` is whether the page itself shows that it has finished."""
    # One that has brought little or nothing may yet bring more, though another has the text so far.
    brought = any(r.closed_at and not r.refused and _may_bear(r, page) for r in responses)
    responses = [r for r in responses if not _is_unread(r, page, brought)]
    unended = [r for r in responses if r.closed_at is None]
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
    if bearers[-1].broken:
        return Delivery.BROKEN
    if bearers[-1].lost:  # A page may end its worker once it has read all that it wants.
        return Delivery.LOST if bearers[-1].lost == "document" else Delivery.NONE
    closed_at = max(r.closed_at or 0 for r in bearers)
    came_later = page.began_at is not None and page.began_at > closed_at + LATE_ANSWER_S
    too_small = sum(r.size for r in bearers) * 2 < len(page.text)
    return Delivery.NONE if came_later or too_small else Delivery.CLOSED


def _is_unread(response: Response, page: PageWitness, brought: bool) -> bool:
    """Whether a request stays open only because nobody reads its reply, as with analytics."""
    if response.closed_at is not None or not _may_be_aside(response):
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
    text = str(page.text)
    opening, closing = (re.findall(r"[^\W_]+", part) for part in (text[:200], text[-200:]))
    sample = opening[:_SAMPLE_WORDS] + closing[-_SAMPLE_WORDS:] or text.split()[:1]
    return sum(holds_word(response.body, word) for word in sample) > 0.7 * len(sample)
