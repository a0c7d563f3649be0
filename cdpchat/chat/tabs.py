"""Which tabs are ours: one for each provider, and others only while a turn's answer needs them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import trio

from cdpchat.browser.tab import address_of, close_tab, create_tab, open_tab, responds
from cdpchat.cdp import CdpError, Connection
from cdpchat.chat.exchange.recall import as_read_only
from cdpchat.chat.job import Job
from cdpchat.chat.lease import Lease
from cdpchat.errors import CdpUnavailable, ChatError
from cdpchat.store.records import digest
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site

NEW_TAB_LIMIT_S = 20.0
CLOSE_LIMIT_S = 2.0


async def own_tab(connection: Connection, lease: Lease, site: Site, job: Job) -> str:
    known = lease.handover
    browser = urlsplit(connection.url).path  # Its id. Processes may reach it by different names.
    if known.browser == browser and await _is_free(connection, lease, site):
        return known.target_id
    with job.shielded(NEW_TAB_LIMIT_S):  # A tab that we made and forgot would stay for ever.
        known.target_id = await create_tab(connection)
        known.browser = browser
        await lease.save()
        return known.target_id
    await trio.lowlevel.checkpoint()
    raise _no_tab()


@asynccontextmanager
async def spare_tab(connection: Connection, store: Store, job: Job) -> AsyncIterator[str]:
    """A tab for the length of the block. If we are killed, the next turn closes it."""
    target_id = None
    try:
        with job.shielded(NEW_TAB_LIMIT_S):
            target_id = await create_tab(connection)
            await trio.to_thread.run_sync(store.add_spare_tab, target_id)
        if target_id is None:
            raise _no_tab()
        yield target_id
    finally:
        with job.shielded(CLOSE_LIMIT_S), suppress(CdpError, ChatError):
            if target_id:
                await close_tab(connection, target_id)
                await trio.to_thread.run_sync(store.drop_spare_tab, target_id)


def host_digest(url: str) -> str:
    return digest((urlsplit(url).hostname or "").removeprefix("www."))


async def _is_free(connection: Connection, lease: Lease, site: Site) -> bool:
    """A tab that the user has taken elsewhere, or is chatting in, has become theirs."""
    known = lease.handover
    url = await address_of(connection, known.target_id)
    if url is None:
        return False
    moved = digest(url) != known.page and url.startswith("http")
    if moved and host_digest(url) not in (known.host, host_digest(site.url)):
        return False
    if not await responds(connection, known.target_id):
        return False
    if moved and known.page:
        with suppress(ChatError):
            async with open_tab(connection, known.target_id, as_read_only(site)) as tab:
                await tab.page.join()
                return not tab.page.state.busy
    return True


def _no_tab() -> ChatError:
    return CdpUnavailable("Chrome did not open a tab. Restart it, then ask again.")
