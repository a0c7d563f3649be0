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
    REFUSED = auto()


def judge(responses: Sequence[Response], page: PageWitness) -> Delivery:
    responses = [r for r in responses if not _is_beside_the_point(r, responses, page)]
    if open_roles := {r.role for r in responses if r.closed_at is None}:
        return Delivery.FOLLOWING if open_roles == {"follower"} else Delivery.OPEN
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
    closed_at = max(r.closed_at or 0 for r in bearers)
    came_later = page.began_at is not None and page.began_at > closed_at + LATE_ANSWER_S
    too_small = sum(r.size for r in bearers) * 2 < len(page.text)
    return Delivery.NONE if came_later or too_small else Delivery.CLOSED


def _is_beside_the_point(
    response: Response, responses: Sequence[Response], page: PageWitness
) -> bool:
    """Whether a request stays open only because nobody reads its reply, as with analytics."""
    if response.closed_at is not None or response.role in ("send", "resume") or response.streamed:
        return False
    if not page.text:
        return not response.refused and response.length is not None and response.looks_whole
    if _may_bear(response, page):
        return False
    # One that has little or nothing yet may still bring the answer, unless another has.
    brought = any(r.closed_at and not r.refused and _may_bear(r, page) for r in responses)
    if response.refused:
        return brought
    return response.looks_whole or (brought and response.size * 2 < len(page.text))


def _may_bear(response: Response, page: PageWitness) -> bool:
    if response.role == "resume" or response.streamed:
        return True
    if len(response.body) >= MAX_KEPT_BYTES or (response.broken and response.size):
        return True
    text = str(page.text)
    opening, closing = (re.findall(r"[^\W_]+", part) for part in (text[:200], text[-200:]))
    sample = opening[:_SAMPLE_WORDS] + closing[-_SAMPLE_WORDS:] or text.split()[:1]
    return sum(holds_word(response.body, word) for word in sample) > 0.7 * len(sample)
