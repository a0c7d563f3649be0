"""Where the turn's conversation is, and whether the tab still shows it: its user may move it."""

from urllib.parse import parse_qsl, urlsplit

from attrs import evolve

from cdpchat.browser.responses import path_matches
from cdpchat.browser.tab import Tab
from cdpchat.chat.job import Job
from cdpchat.errors import InputRequired
from cdpchat.store.records import digest
from cdpchat_drivers.site import Site

ID_CHARS = 12


class TabMoved(InputRequired):
    def __init__(self, site: Site) -> None:
        super().__init__(
            f"{site.name}: cdpchat's tab was taken to another page. Leave it be during a turn."
        )


def same_place(a: str, b: str) -> bool:
    """Sites add and drop query keys as they please, and put an account's prefix before an id."""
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


class Whereabouts:
    """Made once the conversation is open."""

    def __init__(self, tab: Tab, site: Site, job: Job) -> None:
        self._tab, self._site, self._job = tab, site, job
        self._start = tab.page.state.url
        self._document = tab.page.state.document
        self._given = job.conversation.url if job.conversation else None
        self._shown: str | None = None  # The first address of its own that the page gave it.
        job.place = evolve(job.place, blank=None if self._given else digest(self._start))

    def check(self) -> str:
        """Before the send: return the tab's address, if it is still the one to type into."""
        state = self._tab.page.state
        if self._job.conversation:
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
        """After the send: whether the page shows something other than our conversation."""
        state, site = self._tab.page.state, self._site
        known = self._given or self._job.transcript.conversation_url
        if state.wall and state.wall.kind == "elsewhere":
            return bool(known or self._shown)
        if not state.url or (state.wall and state.wall.kind in ("sign-in", "challenge")):
            return False
        if known and same_place(state.url, known):
            self._shown = self._shown or state.url
        elif state.url == self._start or not is_own_address(state.url, site, self._job.place.blank):
            return self._shown is not None and not same_place(state.url, self._shown)
        elif not known and self._shown is None:
            self._shown = state.url
        elif self._shown is None or not same_place(state.url, self._shown):
            return not self._was_renamed()
        return False

    def note(self, *, final: bool = False) -> bool:
        """Bring the job's `place` up to date, and say whether that changed it."""
        job, state, before = self._job, self._tab.page.state, self._job.place
        seen = not self.strayed and bool(state.url) and state.wall is None
        shown = self._shown
        if final and seen and state.own_thread and self._was_renamed():
            shown = state.url if is_own_address(state.url, self._site, before.blank) else shown
        # Opened again, a temporary chat is gone, or carries on as an ordinary one.
        url = None if job.temporary else job.transcript.conversation_url or self._given or shown
        job.place = evolve(before, url=url, message_id=job.transcript.message_id)
        if seen:
            job.place = evolve(job.place, document=state.document, page=digest(state.url))
        if state.anchor and not (final and before.anchor) and not self.strayed:
            job.place = evolve(job.place, anchor=state.anchor)
        return job.place != before

    def _was_renamed(self) -> bool:
        """An unknown site may give a new conversation one address, and then another."""
        state = self._tab.page.state
        may_be = self._shown is None or self._site.wire is None
        return may_be and state.own_thread and state.document == self._document
