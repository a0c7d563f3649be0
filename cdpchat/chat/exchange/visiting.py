"""Opening a conversation only to read it, and paging through the history that it loads."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from urllib.parse import unquote

import trio
from attrs import frozen

from cdpchat.browser.history_tap import HistoryTap, tap_history
from cdpchat.browser.reader import Reader
from cdpchat.browser.responses import Response
from cdpchat.browser.tab import Tab
from cdpchat.chat.addresses import chat_name_in, same_place
from cdpchat.chat.exchange.opening import APP_LIMIT_S, raise_at_wall, site_is_down
from cdpchat.chat.exchange.refusals import explain, refusal_for_status, refusal_for_wall
from cdpchat.errors import ChatError, NotFound, SiteChanged, SiteError
from cdpchat_drivers.history import Side
from cdpchat_drivers.site import Site

OPENS_WITHIN_S = 30.0
EMPTY_FOR_S = 3.0  # How long a page may show no messages after it has got all that it asked for.
SILENT_FOR_S = 6.0  # The same, if it has asked for nothing: they may come over a socket.
ASKS_WITHIN_S = 2.0  # How soon after a scroll a page asks for more.
PAGE_LIMIT_S = 20.0
READ_LIMIT_S = 600.0
_GONE = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.GONE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
)


@frozen
class Visitor:
    """A spare tab in which a conversation is being loaded."""

    tab: Tab
    site: Site
    url: str
    tap: HistoryTap
    deadline: float

    @property
    def reader(self) -> Reader:
        return Reader(self.tab.page.call)

    @property
    def is_overdue(self) -> bool:
        return trio.current_time() >= self.deadline

    def check_place(self) -> None:
        """Raise unless the page is still the conversation's."""
        state = self.tab.page.state
        if state.wall and state.wall.kind != "limit":
            raise_at_wall(self.tab, self.site, but_limits=True)
        if self._has_left():
            raise self._why_not_shown() or self._not_found("the site leaves that address")

    async def wait_for_history(self) -> None:
        """Return once the history has come, or else the page shows messages without it."""
        await self._wait(by_wire=True)
        if self.tap.history and not self.tap.pages:  # The page may have drawn a copy of its own.
            await self.tab.link.until(lambda: self.tap.pages or self.tap.begun, ASKS_WITHIN_S)
            await self.tab.link.until(lambda: self.tap.pages or not self.tap.waiting, PAGE_LIMIT_S)

    async def wait_for_messages(self) -> None:
        await self._wait(by_wire=False)

    async def load_page(self) -> bool:
        """Scroll so that the page asks for more of the history. False if no more came."""
        tap, until, pages = self.tap, self.tab.link.until, self.tap.pages
        side = tap.history and (tap.history.lacks or tap.history.may_lack)
        if not side or self.is_overdue:
            return False
        is_sure = bool(tap.history and tap.history.lacks)
        await until(lambda: self.tab.page.state.history or tap.refused, APP_LIMIT_S)
        # The first scroll may come before the page has drawn, or begun to listen.
        other: Side = "newer" if side == "older" else "older"
        for end in (side, side, other, side) if is_sure else (side, side):
            has_asked = partial(_has_asked, tap, tap.begun, pages)
            self.check_place()
            with suppress(SiteChanged):
                await self.reader.go_to_end(end)
            await until(has_asked, ASKS_WITHIN_S)
            await until(lambda: tap.pages != pages or not tap.waiting, PAGE_LIMIT_S)
            if tap.pages != pages or tap.refused or tap.waiting:
                break
        return tap.pages > pages

    async def _wait(self, *, by_wire: bool) -> None:
        tap, page, until = self.tap, self.tab.page, self.tab.link.until

        def has_come() -> bool:
            return page.state.history or (by_wire and tap.pages > 0)

        def is_decided() -> bool:
            state = page.state
            is_walled = state.wall and state.wall.kind != "limit"
            return bool(
                has_come() or self._has_left() or is_walled or (tap.refused and not tap.waiting)
            )

        def is_idle() -> bool:
            is_up = page.state.composer != "missing" or page.state.empty_page or tap.begun
            return bool(is_up) and not tap.waiting

        with trio.move_on_after(OPENS_WITHIN_S):
            while not is_decided():
                await until(lambda: is_decided() or is_idle(), OPENS_WITHIN_S)
                patience = EMPTY_FOR_S if tap.begun else SILENT_FOR_S
                if page.state.composer == "missing" and not tap.begun and not self._is_error_page():
                    patience = APP_LIMIT_S
                if not await until(lambda: is_decided() or tap.waiting, patience):
                    break
        self.check_place()
        if not has_come():
            raise self._why_not_shown() or self._nothing_shown()

    def _has_left(self) -> bool:
        here, name = self.tab.page.state.url, chat_name_in(self.site, self.url)
        return bool(here) and not (same_place(here, self.url) and name in unquote(here))

    def _is_error_page(self) -> bool:
        return bool(self.tap.document and self.tap.document.refused)

    def _why_not_shown(self) -> ChatError | None:
        if self.tab.tap.account == "signed-out":
            return explain(self.site.name, refusal_for_wall("sign-in", ""))
        refused = self.tap.refused or (self.tap.document if self._is_error_page() else None)
        if refused and refused.status in _GONE:
            return self._not_found(f"the site answers HTTP {refused.status}")
        return refusal_of(self.site, refused) if refused else None

    def _nothing_shown(self) -> ChatError:
        state = self.tab.page.state
        if state.wall:
            raise_at_wall(self.tab, self.site)
        if self.tap.waiting:
            return SiteError(
                f"{self.site.name}: the chat did not load in {OPENS_WITHIN_S:g} s. Try again."
            )
        if state.empty_page and state.empty_page.sign == "says":
            return site_is_down(self.site, state.empty_page)
        return self._not_found(
            "the page shows no messages there (if it does, page.question and page.answer in "
            f"sites/{self.site.name}.toml are out of date)"
        )

    def _not_found(self, why: str) -> ChatError:
        return NotFound(
            f"{self.site.name}: there is no such conversation: {why}. It may be deleted, or belong "
            f"to another account. See `cdpchat history {self.site.name}`."
        )


def _has_asked(tap: HistoryTap, begun: int, pages: int) -> bool:
    return tap.begun > begun or tap.pages != pages


def refusal_of(site: Site, response: Response) -> ChatError:
    """The error for a request of the page's that failed."""
    if response.status is None or not response.refused:
        return SiteError(f"{site.name}: the page's connection to the site broke. Try again.")
    return explain(site.name, refusal_for_status(response.status, response.retry_after_s))


@asynccontextmanager
async def visit(tab: Tab, site: Site, url: str) -> AsyncIterator[Visitor]:
    """Load `url` in a tab that is ours to spare. `site` is the one with its wire."""
    async with tap_history(tab.link, site, chat_name_in(site, url)) as tap:
        tab.page.mirroring = False
        await tab.page.load(url)
        yield Visitor(tab, site, url, tap, trio.current_time() + READ_LIMIT_S)
