"""The proof that a page shows our conversation, and that an address is its own. No I/O.

An address is only a hint. We take one for ours while the page at it shows our question, and the
one that the site's stream names outranks it. The page's script tells whose `Thread` it shows.
"""

from enum import Enum, auto

from attrs import evolve, frozen

from cdpchat.browser.page import Thread
from cdpchat.chat.addresses import same_place

MAX_ADDRESSES = 8


class View(Enum):
    """What a tab shows, as far as can be proved."""

    OURS = auto()  # Our conversation, at an address that may stand for it.
    UNDECIDED = auto()  # Nothing says that the tab has left it, but the address proves nothing.
    ELSEWHERE = auto()


@frozen(kw_only=True)
class Sighting:
    """One look at the tab, after the press."""

    url: str
    document: float | None = None
    thread: Thread = "unseen"
    lasting: bool = True  # It is neither a new chat's address, nor one known to be provisional.
    walled: bool = False  # A sign-in or a human check is in the way.
    off_site: bool = False


@frozen(kw_only=True)
class Trail:
    """All that is recorded of where a turn's conversation is."""

    document: float | None = None  # In which it was given its address.
    given: str | None = None  # The session's address for it.
    named: str | None = None  # By the site's stream.
    shown: tuple[str, ...] = ()  # The addresses at which the page showed our question, in order.
    doubted: tuple[str, ...] = ()  # Those at which it then showed another chat.

    @property
    def address(self) -> str | None:
        return self.named or (self.shown[-1] if self.shown else self.given)


def judge_view(trail: Trail, seen: Sighting) -> View:
    address = trail.address
    if seen.off_site:
        return View.ELSEWHERE if address else View.UNDECIDED
    if not seen.url or seen.walled:
        return View.UNDECIDED
    if any(url and same_place(seen.url, url) for url in (trail.named, trail.given)):
        return View.OURS
    if seen.thread == "other":
        return View.ELSEWHERE
    if trail.shown and same_place(seen.url, trail.shown[-1]):
        return View.OURS
    if seen.thread == "unseen":
        # The stream may name the conversation before the page has taken that address.
        left = trail.shown or trail.given or (trail.named and seen.lasting)
        return View.ELSEWHERE if left else View.UNDECIDED
    # A site renames a conversation in place. In a new document, a like one is another.
    if address and seen.lasting and seen.document != trail.document:
        return View.ELSEWHERE
    proved = seen.thread == "ours" and seen.lasting and not trail.named
    return View.OURS if proved else View.UNDECIDED


def extend(trail: Trail, seen: Sighting) -> Trail:
    """The trail with what one more look has proved, or disproved."""
    view = judge_view(trail, seen)
    is_last = bool(trail.shown) and same_place(seen.url, trail.shown[-1])
    if view is View.ELSEWHERE and is_last and seen.thread == "other":
        doubted = (*trail.doubted, trail.shown[-1])[-MAX_ADDRESSES:]
        return evolve(trail, shown=trail.shown[:-1], doubted=doubted)
    if view is View.ELSEWHERE or seen.thread != "ours":
        return trail
    if trail.address is None:
        trail = evolve(trail, document=seen.document)
    if view is View.OURS and not is_last:
        is_given = trail.given and same_place(seen.url, trail.given)
        shown = (*trail.shown, trail.given if is_given and trail.given else seen.url)
        trail = evolve(trail, shown=shown[-MAX_ADDRESSES:])
    return trail
