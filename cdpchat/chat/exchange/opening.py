"""Bringing the tab to the right conversation, ready to be typed into."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

import trio

from cdpchat.browser.composer import Composer
from cdpchat.browser.page import LOAD_LIMIT_S, PageState, Wall
from cdpchat.browser.tab import Tab
from cdpchat.cdp import CommandError
from cdpchat.chat.exchange.limits import limit_shown, speaks_of_limit
from cdpchat.chat.exchange.location import same_place
from cdpchat.chat.exchange.refusals import SelectorFailed, explain, how_to_sign_in, refusal_for_wall
from cdpchat.errors import AuthRequired, InputRequired, NotFound, SiteChanged, TabBusy
from cdpchat.store.records import Conversation, digest
from cdpchat_drivers.site import Site, Switch

APP_LIMIT_S = 15.0
PASSING_S = 3.0  # How long a splash screen, or a detour through a sign-in service, may last.


async def open_conversation(
    tab: Tab,
    composer: Composer,
    site: Site,
    conversation: Conversation | None = None,
    switches: Mapping[str, Switch] | None = None,
) -> None:
    """Show `conversation`, or a new chat, with its history loaded and its message box ready."""
    tab.page.landmarks = conversation.marks if conversation else []
    queries = [switch.query for switch in (switches or {}).values() if switch.query]
    # A stream that opened with the page cannot be joined late.
    must_load = queries or (site.tapped and site.tapped.standing)
    with suppress(CommandError, SiteChanged):  # The tab is between two documents.
        await tab.page.join()
        if (
            conversation
            and _still_shows(tab, conversation)
            and not (must_load and conversation.url)
        ):
            tab.link.trace("page: it still shows the conversation")
            await wait_for_composer(tab, site)
            return
        if tab.page.state.wall is None:
            await composer.set_draft_aside()  # Leaving the page could destroy it.
    if conversation is None:
        await _load(tab, site, _with_queries(site.url, queries))
    elif conversation.url is None:
        raise _gone(site, "it had no address of its own, and the tab has moved on")
    elif urlsplit(conversation.url).netloc.removeprefix("www.") != _host(site):
        raise _gone(site, "the site's address has changed")
    else:
        await _load(tab, site, _with_queries(conversation.url, queries))
        await wait_for_history(tab, site, conversation.url)
        await wait_for_composer(tab, site)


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
    await until(lambda: settled() or page.state.guessable, APP_LIMIT_S)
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


def _still_shows(tab: Tab, conversation: Conversation) -> bool:
    state = tab.page.state
    if state.document != conversation.document:
        return False
    return state.url == conversation.url or digest(state.url) == conversation.page


def _host(site: Site) -> str:
    return urlsplit(site.url).netloc.removeprefix("www.")


async def _load(tab: Tab, site: Site, url: str) -> None:
    await tab.page.load(url)
    await wait_for_composer(tab, site)

    def signed_out() -> bool:
        return tab.tap.account == "signed-out"

    # Pages restore drafts and ask who is signed in shortly after they first show the message box.
    await tab.link.until(lambda: tab.page.state.wall or signed_out(), site.settle_s)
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
        f"{site.name}: this session's conversation is gone: {why}. "
        "Ask with new_chat to start the session afresh."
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
