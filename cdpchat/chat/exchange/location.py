"""Where the turn's conversation is, and whether the tab still shows it: its user may move it."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from attrs import evolve

from cdpchat.browser.page import LOAD_LIMIT_S
from cdpchat.browser.responses import path_matches
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import Anchor, Wanted
from cdpchat.chat.addresses import names_one_chat, same_place, same_project
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.ours import (
    Sighting,
    Trail,
    View,
    extend,
    judge_view,
)
from cdpchat.errors import InputRequired, NotFound, SiteChanged
from cdpchat.store.records import Conversation, digest
from cdpchat_drivers.site import Site

MAX_LEADS = 3
HISTORY_S = 1.5


class TabMoved(InputRequired):
    """The tab shows another page than the turn's, and so is no longer ours to use."""

    def __init__(self, site: Site) -> None:
        super().__init__(
            f"{site.name}: cdpchat's tab was taken to another page. Leave it be during a turn."
        )


def is_own_address(url: str, site: Site, blank: str | None) -> bool:
    """Whether a conversation could be opened again there. `blank` is a new chat's digest."""
    return not (
        url in ("", site.url) or digest(url) == blank or path_matches(url, site.provisional_paths)
    )


def confirm_project(tab: Tab, site: Site, project: str) -> None:
    if (url := tab.page.state.url) and not same_project(site, project, url):
        raise no_project(site, f"the page went on to {urlsplit(url).path}")


def no_project(site: Site, why: str) -> NotFound:
    return NotFound(
        f"{site.name}: the project could not be opened: {why}. Open it in the browser, and copy "
        "its address from there."
    )


async def wait_for_reopened_history(tab: Tab, site: Site) -> None:
    """A new chat may be given an id at once, so one in the address is not enough to wait for."""
    page, until = tab.page, tab.link.until
    parts = urlsplit(page.state.url)
    ids = [word for word in f"{parts.path}/{parts.fragment}".split("/") if word not in site.url]
    if page.state.history or not ids:
        return

    def is_loading() -> bool:
        return tab.tap.awaits(ids[-1])

    if is_loading() or (re.search("[0-9]", ids[-1]) and await page.watcher.is_listed()):
        await until(lambda: not is_loading(), LOAD_LIMIT_S / 2)
        await until(lambda: page.state.history, HISTORY_S)


class Location:
    """Records where a turn's conversation is, from the moment that it is open in the tab.

    `ours.py` judges that record.
    """

    def __init__(self, tab: Tab, site: Site, turn: TurnContext) -> None:
        self._tab, self._site, self._turn = tab, site, turn
        self._start = tab.page.state.url
        given = turn.conversation.url if turn.conversation else None
        self._trail = Trail(document=tab.page.state.document, given=given)
        turn.place = evolve(turn.place, blank=None if given else digest(self._start))

    @property
    def wanted(self) -> Wanted:
        """What the thread has to be like at the press, where no address can vouch for it."""
        conversation = self._turn.conversation
        if conversation is None:
            return "empty"
        has_id = conversation.url and names_one_chat(conversation.url, self._site.url)
        return None if has_id else conversation.anchor

    async def check(self) -> str:
        """Before the send: return the tab's address, if it is still the one to type into."""
        page = self._tab.page
        is_plain_new_chat = not (self._turn.conversation or self._turn.project)
        if is_plain_new_chat and page.state.url not in ("", self._start):
            with suppress(SiteChanged):
                await wait_for_reopened_history(self._tab, self._site)
        url, wanted = page.state.url, self.wanted
        if project := self._turn.project:
            confirm_project(self._tab, self._site, project)
        if self._turn.conversation and url and not same_place(url, self._start):
            if not await self._was_renamed(self._turn.conversation):
                raise TabMoved(self._site)
        elif wanted and url and (page.state.history or wanted != "empty"):
            with suppress(SiteChanged):  # The page is loading again, and the press checks too.
                if not await page.watcher.holds(wanted):
                    raise TabMoved(self._site)
        self._start = url or self._start
        return url

    @property
    def strayed(self) -> bool:
        """Whether, since the send, the page has come to show something other than our chat."""
        return self._turn.state.may_be_sent and self._view() is View.ELSEWHERE

    def note(self, *, answered: bool = False) -> bool:
        """Bring the turn's `place` up to date, and say whether that changed it.

        A page that has `answered` needs no other proof, though it never showed our question.
        """
        turn, state, before = self._turn, self._tab.page.state, self._turn.place
        seen = self._sighting()
        if answered and seen.thread == "unseen" and not self.strayed:
            seen = evolve(seen, thread="ours")
        self._trail = extend(self._known(), seen)
        # Opened again, a temporary chat is gone, or carries on as an ordinary one.
        url = None if turn.temporary else self._trail.address
        place = evolve(before, url=url, message_id=turn.transcript.message_id)
        if state.url and state.wall is None and not self.strayed and seen.thread != "leaving":
            place = evolve(place, document=state.document, page=digest(state.url))
        if state.anchor and not self.strayed:
            place = evolve(place, anchor=state.anchor)
        turn.place = place
        return place != before

    def note_end(self, anchor: Anchor | None) -> None:
        """The last `note`. It takes the finished answer's anchor."""
        turn, strayed = self._turn, self.strayed
        self.note(answered=turn.state.is_finished)
        if anchor and not strayed:
            turn.place = evolve(turn.place, anchor=anchor)
        if strayed and turn.place.url is None:  # That tab has a chat that may look like ours.
            turn.place = evolve(turn.place, target_id=None, document=None)

    async def look_for_leads(self) -> bool:
        """Note where a conversation with no address may be found, and say if there is a place."""
        links: list[str] = []
        with suppress(SiteChanged):
            links = await self._tab.page.watcher.new_links()
        here, blank = self._tab.page.state.url, self._turn.place.blank
        leads = [*reversed(self._trail.doubted), *links]
        self._turn.leads = [
            url
            for url in dict.fromkeys(leads)
            if is_own_address(url, self._site, blank) and not same_place(url, here)
        ][:MAX_LEADS]
        return bool(self._turn.leads)

    async def _was_renamed(self, conversation: Conversation) -> bool:
        page, url, anchor = self._tab.page, conversation.url, conversation.anchor
        if url and (self._site.tapped or same_place(page.state.url, url)):
            return same_place(page.state.url, url)  # The stream's id outranks the page.
        with suppress(SiteChanged):
            if anchor and page.state.document == self._trail.document:
                return await page.watcher.shows_turn(anchor)
        return False

    def _known(self) -> Trail:
        named = self._turn.transcript.conversation_url
        return self._trail if named == self._trail.named else evolve(self._trail, named=named)

    def _view(self) -> View:
        return judge_view(self._known(), self._sighting())

    def _sighting(self) -> Sighting:
        state = self._tab.page.state
        wall = state.wall.kind if state.wall else None
        is_own = is_own_address(state.url, self._site, self._turn.place.blank)
        return Sighting(
            url=state.url,
            document=state.document,
            thread=state.thread,
            lasting=is_own and (state.url != self._start or self._trail.given is not None),
            walled=wall in ("sign-in", "challenge"),
            off_site=wall == "elsewhere",
        )
