"""Which tabs are ours: one for each provider, and others only while a turn's answer needs them."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from urllib.parse import urlsplit

import trio

from cdpchat._trace import Trace
from cdpchat.browser.tab import Tab, open_tab
from cdpchat.browser.targets import (
    PROBE_LIMIT_S,
    address_of,
    close_discarded,
    close_tab,
    create_tab,
    responds,
)
from cdpchat.cdp import CdpError, CommandError, Connection, target
from cdpchat.chat.chrome.lease import Lease
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.read_back import as_read_only
from cdpchat.chat.scopes import Scopes
from cdpchat.errors import CdpUnavailable, ChatError
from cdpchat.store.database import StoreError
from cdpchat.store.records import digest
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site

NEW_TAB_LIMIT_S = 20.0
CLOSE_LIMIT_S = 2.0
NOTE_LIMIT_S = 1.0
WINDS_DOWN_S = 1.0


@asynccontextmanager
async def own_tab(
    connection: Connection, lease: Lease, site: Site, turn: TurnContext
) -> AsyncIterator[Tab]:
    """The provider's tab from the last turn, unless that is gone, broken or in use."""
    known, tab = lease.handover, None
    async with AsyncExitStack() as stack:
        if await _is_free(connection, lease, site, turn.trace):
            try:
                opening = open_tab(connection, known.target_id, site, turn.trace, PROBE_LIMIT_S)
                tab = await stack.enter_async_context(opening)
            except CdpError:  # It has crashed, or hangs.
                await close_tab(connection, known.target_id)
        turn.trace("tab: %s", "the last turn's" if tab else "a new one")
        if tab is None:
            await _replace_tab(connection, lease, turn)
            try:
                opening = open_tab(connection, known.target_id, site, turn.trace)
                tab = await stack.enter_async_context(opening)
            except CommandError as error:
                if error.method != target.AttachToTarget.cdp_method:
                    raise
                await close_tab(connection, known.target_id)
                raise CdpUnavailable(
                    "Chrome lets nothing attach to its tabs, as under the policy "
                    "DeveloperToolsAvailability (see chrome://policy). Ask this computer's "
                    "administrator, or set CDPCHAT_CHROME to a browser that it does not cover."
                ) from error
        try:
            yield tab
        finally:
            url = tab.page.state.url
            known.page, known.host = digest(url), host_digest(url)


@asynccontextmanager
async def spare_tab(connection: Connection, store: Store, scopes: Scopes) -> AsyncIterator[str]:
    """A tab for the length of the block. If we are killed, the next turn closes it."""
    target_id = None
    try:
        with scopes.shielded(NEW_TAB_LIMIT_S):
            target_id = await create_tab(connection)
            await _note(store.add_spare_tab, target_id)
        if target_id is None:
            raise _no_tab()
        yield target_id
    finally:
        with scopes.shielded(CLOSE_LIMIT_S), suppress(CdpError, ChatError):
            if target_id:
                await close_tab(connection, target_id)
                await _note(store.drop_spare_tab, target_id)


async def _note(change: Callable[[str], None], target_id: str) -> None:
    """Tell the store of a spare tab, if it is quick. A stop may be waiting for that tab."""
    with trio.move_on_after(NOTE_LIMIT_S), suppress(StoreError):
        await trio.to_thread.run_sync(change, target_id, abandon_on_cancel=True)


def host_digest(url: str) -> str:
    return digest((urlsplit(url).hostname or "").removeprefix("www."))


async def _is_free(connection: Connection, lease: Lease, site: Site, trace: Trace) -> bool:
    """Whether the tab is still ours. One that the user has taken elsewhere, or chats in, is not."""
    known = lease.handover
    same_browser = known.browser == _browser_id(connection)
    url = await address_of(connection, known.target_id) if same_browser else None
    if url is None:
        if same_browser and known.target_id and known.page != digest(site.url):
            await close_discarded(connection, lambda address: digest(address) == known.page)
        return False
    lease.tab_has_moved = moved = digest(url) != known.page and url.startswith("http")
    if moved and host_digest(url) not in (known.host, host_digest(site.url)):
        return False
    if not (moved and known.page):
        return True
    if not await responds(connection, known.target_id):
        return False
    busy = False
    with suppress(ChatError):
        async with open_tab(connection, known.target_id, as_read_only(site), trace) as tab:
            await tab.page.join()
            # Our own last turn may have ended on the wire just before the page got its address.
            busy = not await tab.link.until(lambda: not tab.page.state.busy, WINDS_DOWN_S)
            await tab.page.watcher.rest()
    return not busy


async def _replace_tab(connection: Connection, lease: Lease, turn: TurnContext) -> None:
    with turn.scopes.shielded(
        NEW_TAB_LIMIT_S
    ):  # A tab that we made and forgot would stay for ever.
        lease.handover.target_id = await create_tab(connection)
        lease.handover.browser = _browser_id(connection)
        await lease.save()
        return
    await trio.lowlevel.checkpoint()
    raise _no_tab()


def _browser_id(connection: Connection) -> str:
    """Processes may reach one browser by different names."""
    return urlsplit(connection.url).path


def _no_tab() -> ChatError:
    return CdpUnavailable("Chrome did not open a tab. Restart it, then ask again.")
