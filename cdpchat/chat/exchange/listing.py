"""Reading a site's own list of its recent chats."""

from contextlib import suppress

import trio

from cdpchat.browser.history_tap import HistoryTap, tap_history
from cdpchat.browser.reader import Reader, Row
from cdpchat.browser.tab import Tab
from cdpchat.chat.exchange.opening import APP_LIMIT_S, PASSING_S, raise_at_wall, site_is_down
from cdpchat.chat.exchange.refusals import explain, refusal_for_wall
from cdpchat.chat.exchange.visiting import refusal_of
from cdpchat.conversation import RecentChat
from cdpchat.errors import InvalidRequest, SiteChanged, SiteError
from cdpchat_drivers.site import Site

LISTS_WITHIN_S = 30.0
QUIET_S = 2.0  # For how long a list must have no rows, once the page waits for nothing.
GROWS_WITHIN_S = 0.3
MAX_RELOADS = 3


def check_listable(site: Site) -> None:
    if not (site.recent and site.recent.item):
        raise InvalidRequest(
            f"{site.name}: its site file does not say where the chats are listed. In "
            f"sites/{site.name}.toml, set recent.item to the selector of one chat's row or link."
        )


async def list_chats(tab: Tab, site: Site) -> list[RecentChat]:
    """In a tab that is ours to spare. Only a control that unfolds the list is ever pressed."""
    async with tap_history(tab.link, site, "") as tap:
        tab.page.mirroring = False
        await tab.page.load(site.url)
        reader = Reader(tab.page.call)
        for _ in range(MAX_RELOADS):
            with suppress(SiteChanged):  # The front page may lead on to another document.
                rows = await _rows(tab, site, tap, reader)
                state = "" if rows else await reader.list_state()
                await reader.fold_list()
                break
        else:
            raise SiteError(f"{site.name}: the page keeps loading again. Look at the browser.")
    if rows and not all(row.url for row in rows):
        raise _not_found(site, "recent.id_attribute", "some chats in the list have no address")
    if not rows:
        _raise_unless_empty(tab, site, tap, state)
    # A pinned chat may be listed twice.
    return [*{row.url: RecentChat(row.title, row.url) for row in rows}.values()]


async def _rows(tab: Tab, site: Site, tap: HistoryTap, reader: Reader) -> list[Row]:
    page, until, rows = tab.page, tab.link.until, list[Row]()

    def is_up() -> bool:
        state = page.state
        is_down = state.empty_page and state.empty_page.sign == "says"
        return bool(state.composer != "missing" or state.wall or is_down)

    await until(lambda: is_up() or (tap.document and tap.document.refused), APP_LIMIT_S)
    await until(lambda: tab.tap.account != "asked", PASSING_S)
    with trio.move_on_after(LISTS_WITHIN_S):
        while not rows:
            _check_signed_in(tab, site)
            begun = tap.begun
            rows = await reader.listed_chats(QUIET_S)
            if rows or (state := await reader.list_state()) == "loading":
                continue
            # A page may be busy with other things for good, so a folded list is not waited for.
            is_busy = tap.waiting or (tap.begun > begun > 0 and not tap.refused)
            has_pressed = (state == "missing" or not is_busy) and await reader.unfold_list()
            if not (has_pressed or is_busy):
                break
    # Pinned chats, or a cached few, may come before the rest.
    with trio.move_on_after(PASSING_S):
        while rows:
            await until(lambda: not tap.waiting, PASSING_S)
            await trio.sleep(GROWS_WITHIN_S)
            if rows == (rows := await reader.listed_chats(0) or rows):
                break
    _check_signed_in(tab, site)
    return rows


def _check_signed_in(tab: Tab, site: Site) -> None:
    raise_at_wall(tab, site, but_limits=True)
    if tab.tap.account == "signed-out":
        raise explain(site.name, refusal_for_wall("sign-in", ""))


def _raise_unless_empty(tab: Tab, site: Site, tap: HistoryTap, state: str) -> None:
    if refused := tap.refused or (tap.document if tap.document and tap.document.refused else None):
        raise refusal_of(site, refused)
    if tab.page.state.empty_page and tab.page.state.empty_page.sign == "says":
        raise site_is_down(site, tab.page.state.empty_page)
    if state == "loading" or (tap.waiting and state == "empty"):
        raise SiteError(
            f"{site.name}: the list of chats did not load within {LISTS_WITHIN_S:g} s. Try again."
        )
    if state == "unread":
        raise _not_found(site, "recent.item", "the list has chats, but no row was recognised")
    if state != "empty":
        raise _not_found(site, "recent.item, recent.list", "the list of chats was not found")
    if tap.denied:
        raise SiteError(
            f"{site.name}: the list shows no chats, but the site denied a request of the page's "
            f"(HTTP {tap.denied.status}). Look at the browser."
        )


def _not_found(site: Site, key: str, problem: str) -> SiteChanged:
    return SiteChanged(
        f"{site.name}: {problem} ({key}). If the sidebar is folded, open it in the browser; "
        f"or else edit sites/{site.name}.toml."
    )
