"""Where the turn's conversation is, and whether the tab still shows it: its user may move it."""

from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from attrs import evolve

from cdpchat.browser.responses import path_matches
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import Anchor
from cdpchat.chat.context import TurnContext
from cdpchat.errors import InputRequired
from cdpchat.store.records import digest
from cdpchat_drivers.site import Site

ID_CHARS = 12


class TabMoved(InputRequired):
    """The tab shows another page than the turn's, and so is no longer ours to use."""

    def __init__(self, site: Site) -> None:
        super().__init__(
            f"{site.name}: cdpchat's tab was taken to another page. Leave it be during a turn."
        )


def same_place(a: str, b: str) -> bool:
    """Whether two addresses lead to one conversation.

    Sites add and drop query keys as they please, and put an account's prefix before an id.
    """
    one, other = urlsplit(a), urlsplit(b)
    if (one.hostname or "").removeprefix("www.") != (other.hostname or "").removeprefix("www."):
        return False
    paths = one.path.rstrip("/"), other.path.rstrip("/")
    ends = [path.rpartition("/")[2] for path in paths]
    if paths[0] != paths[1] and not (ends[0] == ends[1] and len(ends[0]) >= ID_CHARS):
        return False
    queries = dict(parse_qsl(one.query)), dict(parse_qsl(other.query))
    if any(queries[0][key] != queries[1][key] for key in queries[0].keys() & queries[1].keys()):
        return False
    # With no path to speak of, the rest of the address is all that there is.
    bare = not paths[0] and (one.query, one.fragment) != (other.query, other.fragment)
    return not bare and (one.fragment == other.fragment or not (one.fragment and other.fragment))


def is_own_address(url: str, site: Site, blank: str | None) -> bool:
    """Whether a conversation could be opened again there. `blank` is a new chat's digest."""
    return not (
        url in ("", site.url) or digest(url) == blank or path_matches(url, site.provisional_paths)
    )


class Location:
    """Tracks the address of a turn's conversation, from the moment that it is open in the tab."""

    def __init__(self, tab: Tab, site: Site, turn: TurnContext) -> None:
        self._tab, self._site, self._turn = tab, site, turn
        self._start = tab.page.state.url
        self._document = tab.page.state.document
        self._given = turn.conversation.url if turn.conversation else None
        self._shown: str | None = None  # The first address of its own that the page gave it.
        turn.place = evolve(turn.place, blank=None if self._given else digest(self._start))

    def check(self) -> str:
        """Before the send: return the tab's address, if it is still the one to type into."""
        state = self._tab.page.state
        if self._turn.conversation:
            here = same_place(state.url, self._start)
        else:
            here = not state.questions or same_place(state.url, self._site.url)
            here &= not state.history or same_place(state.url, self._start)
        if state.url and not here:
            raise TabMoved(self._site)
        self._start = state.url or self._start
        return state.url

    @property
    def strayed(self) -> bool:
        """Whether, since the send, the page has come to show something other than our chat."""
        return self._turn.state.may_be_sent and self._judge() == "elsewhere"

    def note(self) -> bool:
        """Bring the turn's `place` up to date, and say whether that changed it."""
        turn, state, before = self._turn, self._tab.page.state, self._turn.place
        if self._judge() == "ours":
            self._shown = self._shown or state.url
        # Opened again, a temporary chat is gone, or carries on as an ordinary one.
        url = turn.transcript.conversation_url or self._given or self._shown
        place = evolve(
            before, url=None if turn.temporary else url, message_id=turn.transcript.message_id
        )
        if self._is_in_view():
            place = evolve(place, document=state.document, page=digest(state.url))
        if state.anchor and not self.strayed:
            place = evolve(place, anchor=state.anchor)
        turn.place = place
        return place != before

    def note_end(self, anchor: Anchor | None) -> None:
        """The last `note`. It takes the finished answer's anchor, and a renamed chat's address."""
        turn, state = self._turn, self._tab.page.state
        anchor = anchor if anchor and not self.strayed else turn.place.anchor
        own = is_own_address(state.url, self._site, turn.place.blank)
        if own and self._is_in_view() and self._was_renamed():
            self._shown = state.url
        self.note()
        turn.place = evolve(turn.place, anchor=anchor or turn.place.anchor)

    def _judge(self) -> Literal["ours", "elsewhere", "undecided"]:
        """What the tab's address says. It is `ours` if it may stand for the conversation."""
        state, shown = self._tab.page.state, self._shown
        known = self._given or self._turn.transcript.conversation_url
        if state.wall and state.wall.kind == "elsewhere":
            return "elsewhere" if known or shown else "undecided"
        if not state.url or (state.wall and state.wall.kind in ("sign-in", "challenge")):
            return "undecided"
        if known and same_place(state.url, known):
            return "ours"
        left = shown is not None and not same_place(state.url, shown)
        blank = self._turn.place.blank
        if state.url == self._start or not is_own_address(state.url, self._site, blank):
            return "elsewhere" if left else "undecided"
        if shown is None and not known:
            return "ours"
        return "elsewhere" if (shown is None or left) and not self._was_renamed() else "undecided"

    def _is_in_view(self) -> bool:
        state = self._tab.page.state
        return bool(state.url) and state.wall is None and not self.strayed

    def _was_renamed(self) -> bool:
        """An unknown site may give a new conversation one address, and then another."""
        state = self._tab.page.state
        may_be = self._shown is None or self._site.wire is None
        return may_be and state.own_thread and state.document == self._document
