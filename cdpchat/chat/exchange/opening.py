"""Bringing the tab to the right conversation, ready to be typed into."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import trio

from cdpchat.browser.composer import Composer
from cdpchat.browser.page import LOAD_LIMIT_S, EmptyPage, PageState, Wall
from cdpchat.browser.tab import Tab
from cdpchat.cdp import CommandError
from cdpchat.chat.addresses import host_of, names_one_chat, same_place
from cdpchat.chat.exchange.ending import EMPTY_PAGE_S
from cdpchat.chat.exchange.limits import limit_shown, speaks_of_limit
from cdpchat.chat.exchange.location import (
    confirm_project,
    is_own_address,
    no_project,
    wait_for_reopened_history,
)
from cdpchat.chat.exchange.refusals import SelectorFailed, explain, how_to_sign_in, refusal_for_wall
from cdpchat.errors import AuthRequired, InputRequired, NotFound, SiteChanged, SiteError, TabBusy
from cdpchat.store.records import Conversation, Place, TurnRecord, digest
from cdpchat_drivers.site import Site, Switch

APP_LIMIT_S = 15.0
PASSING_S = 3.0  # How long a splash screen, or a detour through a sign-in service, may last.
NEW_CHAT_S = 5.0


async def open_conversation(
    tab: Tab,
    composer: Composer,
    site: Site,
    conversation: Conversation | None = None,
    switches: Mapping[str, Switch] | None = None,
    *,
    project: str | None = None,
    warily: bool = False,
) -> None:
    """Show `conversation`, or a new chat, with its history loaded and its message box ready.

    A new chat may be in a `project`. It is opened `warily` if the last one gave way to an
    earlier conversation.
    """
    tab.page.landmarks = conversation.marks if conversation else []
    queries = [switch.query for switch in (switches or {}).values() if switch.query]
    # A stream that opened with the page cannot be joined late.
    must_load = queries or (site.tapped and site.tapped.opens_with_the_page)
    has_no_draft = False
    with suppress(CommandError, SiteChanged):  # The tab is between two documents.
        await tab.page.join()
        is_shown = conversation is not None and await _still_shows(tab, site, conversation)
        if conversation and is_shown and not (must_load and conversation.url):
            tab.link.trace("page: it still shows the conversation")
            await wait_for_composer(tab, site)
            return
        if tab.page.state.wall is None:
            # Leaving the page could destroy it.
            has_no_draft = not await composer.set_draft_aside() and is_shown
    if project:
        await _open_project(tab, site, project, queries)
    elif conversation is None:
        await _load(tab, site, _with_queries(site.url, queries))
        if warily:
            await tab.link.until(lambda: tab.page.state.history, PASSING_S)
        await _leave_earlier_chat(tab, site)
    elif conversation.url is None:
        raise _gone(site, "it had no address of its own, and the tab has moved on")
    elif host_of(conversation.url) != host_of(site.url):
        raise _gone(site, "the site's address has changed")
    else:
        await _load(tab, site, _with_queries(conversation.url, queries), has_no_draft=has_no_draft)
        await wait_for_history(tab, site, conversation.url)
        await wait_for_composer(tab, site)
        has_id = names_one_chat(conversation.url, site.url)
        if not (has_id or await tab.page.watcher.holds(conversation.anchor)):
            raise _gone(site, "it has no address of its own, and the site now shows another")


async def renamed_to(tab: Tab, site: Site, last: TurnRecord) -> str | None:
    """The address that a turn's conversation has been given since, if the tab still shows it."""
    with suppress(CommandError, SiteChanged):
        await tab.page.join()
        url = tab.page.state.url
        if not last.temporary and await _is_renamed(tab, site, last.place, last.place.blank):
            return url
    return None


async def _is_renamed(tab: Tab, site: Site, known: Place | Conversation, blank: str | None) -> bool:
    """Whether the document that had a turn still shows it, at an address that we may take up."""
    state = tab.page.state
    if site.tapped and known.url:
        return False  # The stream's own id outranks the page's address.
    if state.document != known.document or not known.anchor:
        return False
    return is_own_address(state.url, site, blank) and await tab.page.watcher.shows_turn(
        known.anchor
    )


async def reload(tab: Tab, site: Site) -> None:
    await _load(tab, site, tab.page.state.url)


async def wait_for_composer(tab: Tab, site: Site) -> None:
    page, until = tab.page, tab.link.until

    def ready() -> bool:
        return page.state.composer == "ready" and not page.state.busy and not page.state.wall

    def walled() -> bool:
        wall = page.state.wall
        return (wall is not None and wall.kind != "elsewhere") or speaks_of_limit(page.state.cover)

    def blocked() -> bool:
        return page.state.wall is not None or page.state.composer == "covered"

    def settled() -> bool:
        return ready() or blocked() or page.state.composer == "ambiguous"

    give_up = trio.current_time() + APP_LIMIT_S
    await _raise_if_down(tab, site, lambda: settled() or page.state.guessable, give_up)
    if page.state.guessable and not await until(lambda: ready() or blocked(), PASSING_S):
        await page.guess()
    await until(settled, max(0, give_up - trio.current_time()))
    if page.state.composer == "ambiguous":
        await until(lambda: ready() or blocked(), PASSING_S)
    if blocked() and await until(lambda: walled() or not blocked(), PASSING_S):
        await until(lambda: ready() or walled(), APP_LIMIT_S)
    raise_at_wall(tab, site)
    if not ready():
        raise _unready(tab, site)


async def _raise_if_down(tab: Tab, site: Site, is_up: Callable[[], bool], give_up: float) -> None:
    """Wait for the app, but not for long on a page that looks like an error page."""

    def has_moved_on(shown: EmptyPage | None) -> bool:
        return is_up() or tab.page.state.empty_page != shown

    while not is_up() and (left := give_up - trio.current_time()) > 0:
        shown = tab.page.state.empty_page
        patience = min(left, EMPTY_PAGE_S[shown.sign] if shown else left)
        if not await tab.link.until(partial(has_moved_on, shown), patience) and shown:
            raise site_is_down(site, shown)


def site_is_down(site: Site, page: EmptyPage) -> SiteError:
    return SiteError(
        f"{site.name}: the site shows no chat, only: {page.words!r}. Look at the browser."
    )


def raise_at_wall(tab: Tab, site: Site, *, but_limits: bool = False) -> None:
    """Raise the error for whatever the page puts between us and the chat."""
    state = tab.page.state
    match state.wall:
        case Wall("elsewhere"):
            raise AuthRequired(
                f"{site.name}: the site led to {urlsplit(state.url).hostname}. Sign in, "
                f"or set url in the site file if it has moved. {how_to_sign_in(site.name)}"
            )
        case Wall(kind, notice) if kind != "limit":
            raise explain(site.name, refusal_for_wall(kind, notice))
    if not but_limits and (limit := limit_shown(state)) is not None:
        raise explain(site.name, refusal_for_wall("limit", limit))


def raise_if_blocked(tab: Tab, site: Site) -> None:
    raise_at_wall(tab, site)
    if tab.page.state.composer == "covered" and tab.page.state.cover:
        raise _unready(tab, site)


def _with_queries(url: str, queries: list[str]) -> str:
    parts = urlsplit(url)
    query = "&".join(filter(None, [parts.query, *queries]))
    return parts._replace(query=query).geturl() if queries else url


async def _still_shows(tab: Tab, site: Site, conversation: Conversation) -> bool:
    """A chat is known by its thread, which the user may have swapped under the same address."""
    state = tab.page.state
    if state.document != conversation.document:
        return False
    if state.url == conversation.url or digest(state.url) == conversation.page:
        return await tab.page.watcher.holds(conversation.anchor)
    # It may have been renamed just as we took the tab, too late for `renamed_to`.
    return not conversation.temporary and await _is_renamed(tab, site, conversation, None)


async def _leave_earlier_chat(tab: Tab, site: Site) -> None:
    """A site's front page may open the last conversation again."""
    page = tab.page
    await wait_for_reopened_history(tab, site)
    if not page.state.history or await page.watcher.holds("empty"):
        return
    tab.link.trace("page: it opened an earlier conversation")
    with suppress(SiteChanged):  # The control may be a link that loads another document.
        await page.watcher.start_new_chat(NEW_CHAT_S)
    await _settle(tab, site)
    await wait_for_reopened_history(tab, site)
    if not await page.watcher.holds("empty"):
        raise InputRequired(
            f"{site.name}: the site opens an earlier conversation, and we found no way to an empty "
            f"one. In sites/{site.name}.toml, set url to a new chat's address, or page.new_chat to "
            "the control that starts one. If that is only the site's greeting, set page.question."
        )


async def _open_project(tab: Tab, site: Site, project: str, queries: list[str]) -> None:
    """One that is missing leads to a dialog, a page with no message box, or the front page."""
    try:
        await _load(tab, site, _with_queries(project, queries))
    except (InputRequired, SelectorFailed) as failure:
        if tab.page.state.composer not in ("covered", "missing"):
            raise
        raise no_project(
            site, "its page shows no message box, or has a dialog over it"
        ) from failure
    except SiteError as failure:
        if not (shown := tab.page.state.empty_page) or shown.sign == "says":
            raise
        raise no_project(site, f"its page shows only {shown.words!r}") from failure
    confirm_project(tab, site, project)
    if tab.page.state.guessed or not await tab.page.watcher.holds("empty"):
        raise no_project(site, "its page shows no empty chat")


async def _load(tab: Tab, site: Site, url: str, *, has_no_draft: bool = False) -> None:
    await tab.page.load(url)
    await _settle(tab, site, has_no_draft=has_no_draft)


async def _settle(tab: Tab, site: Site, *, has_no_draft: bool = False) -> None:
    await wait_for_composer(tab, site)

    def signed_out() -> bool:
        return tab.tap.account == "signed-out"

    def has_settled() -> bool:
        is_up = has_no_draft and tab.page.state.history and tab.tap.stream_stands
        return is_up or tab.page.state.wall is not None or signed_out()

    # Pages restore drafts and ask who is signed in shortly after they first show the message box.
    # Nothing announces a draft, so only a chat that was just seen to have none can skip the wait.
    await tab.link.until(has_settled, site.settle_s)
    await tab.link.until(lambda: tab.tap.account != "asked", PASSING_S)
    if signed_out():
        raise explain(site.name, refusal_for_wall("sign-in", ""))
    await wait_for_composer(tab, site)


async def wait_for_history(tab: Tab, site: Site, url: str) -> None:
    """History that loads after the send could pass for the answer, and none means no chat."""

    def state() -> PageState:
        return tab.page.state

    def led_away() -> bool:
        return urlsplit(state().url).path == urlsplit(site.url).path != urlsplit(url).path

    def walled() -> bool:
        wall = state().wall
        return wall is not None and wall.kind in ("sign-in", "challenge")

    await tab.link.until(lambda: state().history or led_away() or walled(), LOAD_LIMIT_S / 2)
    if not (state().history and same_place(state().url, url)):
        raise_at_wall(tab, site)
        if state().guessed and same_place(state().url, url):
            raise SelectorFailed(
                site.name, "page.answer", "the conversation's messages were not found"
            )
        raise _gone(site, "the site no longer shows it")


def _gone(site: Site, why: str) -> NotFound:
    return NotFound(
        f"{site.name}: the conversation is gone: {why}. "
        "Check its address, or ask with new_chat to start the session afresh."
    )


def _unready(tab: Tab, site: Site) -> Exception:
    state = tab.page.state
    if state.composer == "covered":
        return InputRequired(
            f"{site.name}: a dialog covers the message box. Answer it in the browser."
        )
    if state.busy:
        return TabBusy(f"{site.name}: the conversation is still generating. Ask again later.")
    if state.composer == "disabled":
        return InputRequired(f"{site.name}: the message box is disabled. Look at the browser.")
    found = "more than one" if state.composer == "ambiguous" else "no"
    return SelectorFailed(site.name, "page.composer", f"{found} message box was found")
