"""Getting back to a turn that has lost its link, its tab or its process. Nothing is sent again."""

import time
from contextlib import suppress

import trio
from attrs import evolve, frozen

from cdpchat.browser.tab import open_tab
from cdpchat.browser.targets import address_of, close_tab, responds
from cdpchat.cdp import CdpError, Connection
from cdpchat.chat.addresses import same_place
from cdpchat.chat.chrome.lease import Lease
from cdpchat.chat.chrome.tabs import host_digest, spare_tab
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.read_back import (
    LOCAL_TROUBLE,
    Errand,
    ReadBack,
    Visit,
    as_read_only,
    unidentified,
)
from cdpchat.chat.state import Hold
from cdpchat.errors import ChatError
from cdpchat.store.records import TurnRecord, digest
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site

MAX_KEPT_TABS = 3
KEPT_FOR_S = 2 * 3600


@frozen
class Recovery:
    """Finds the tab in which an earlier turn can be seen, and closes those that are left over."""

    connection: Connection
    store: Store
    site: Site

    async def revisit(self, turn: TurnContext, errand: Errand) -> Visit:
        """Do the errand in the turn's own tab, or else in a new one."""
        site = as_read_only(self.site)
        if turn.place.anchor is None:
            raise unidentified(site, "it was cut off before the page showed its prompt")
        # A finished turn's tab has gone on to others, which we would only disturb.
        handed_on = turn.state.is_over and turn.place.url
        if not handed_on and (target_id := await self._tab_showing(turn)):
            turn.trace("revisit: to %s, in the turn's own tab", errand)
            try:
                async with open_tab(self.connection, target_id, site, turn.trace) as tab:
                    visit = await ReadBack(tab, site, turn).in_its_tab(errand)
                if visit.over and turn.place.url and Hold.HELD in turn.state:
                    await close_tab(self.connection, target_id)
                if visit.over or turn.place.url is None:
                    return visit
            except (*LOCAL_TROUBLE, CdpError):
                if turn.place.url is None or self.connection.closed:
                    raise
        if turn.place.url is not None:
            return await self._in_a_new_tab(turn, errand, turn.place.url)
        for lead in turn.leads:  # One becomes the turn's address only if the turn is found there.
            with suppress(*LOCAL_TROUBLE):
                return await self._in_a_new_tab(turn, errand, lead)
        raise unidentified(site, "its chat had no address of its own, and the tab has moved on")

    async def _in_a_new_tab(self, turn: TurnContext, errand: Errand, url: str) -> Visit:
        site = as_read_only(self.site)
        turn.trace("revisit: to %s, in a new tab", errand)
        async with (
            spare_tab(self.connection, self.store, turn.scopes) as target_id,
            open_tab(self.connection, target_id, site, turn.trace) as tab,
        ):
            return await ReadBack(tab, site, turn).at(url, errand)

    async def sweep(self, lease: Lease, turn: TurnContext) -> bool:
        """Deal with any tabs that earlier turns never let go of, and say if there were some."""
        holding, spares = await trio.to_thread.run_sync(
            lambda: (self.store.holding_tabs(self.site.name), self.store.ownerless_tabs())
        )
        left = [record for record in holding if record.id != turn.request.id]
        for target_id in spares:
            await close_tab(self.connection, target_id)
            await trio.to_thread.run_sync(self.store.drop_spare_tab, target_id)
        for age, record in enumerate(reversed(left)):
            overdue = age >= MAX_KEPT_TABS or time.time() - record.started_at > KEPT_FOR_S
            settled = await self._settle(record, lease, overdue=overdue)
            await lease.save()
            await trio.to_thread.run_sync(self.store.amend_tab, settled)
        return bool(left)

    async def _settle(self, record: TurnRecord, lease: Lease, *, overdue: bool) -> TurnRecord:
        """Close a turn's tab, unless its answer still needs it."""
        turn, site = TurnContext.from_record(record), as_read_only(self.site)
        if record.place.target_id == lease.handover.target_id:
            lease.handover.target_id = ""
        target_id = await self._tab_showing(turn)
        if target_id is None:
            return evolve(record, holds_tab=False)
        # A tab left before the send may hold our text and files, so it is closed as well.
        over = not turn.state.may_be_sent or overdue or record.place.anchor is None
        if not over:
            with suppress(ChatError):
                async with open_tab(self.connection, target_id, site, turn.trace) as tab:
                    over = (await ReadBack(tab, site, turn).in_its_tab("glance")).over
            over &= turn.place.url is not None  # Or this tab is the only way back to the answer.
        if over:
            await close_tab(self.connection, target_id)
        return evolve(record, holds_tab=not over, place=turn.place, sent=turn.state.sent)

    async def _tab_showing(self, turn: TurnContext) -> str | None:
        """The turn's tab, if it still shows the turn.

        We go by its address first, which wakes no tab that the user has made their own.
        """
        target_id, known = turn.place.target_id, turn.place.url
        url = await address_of(self.connection, target_id) if target_id else None
        if url is None or target_id is None:
            return None
        if url.startswith("http") and host_digest(url) != host_digest(self.site.url):
            return None
        # A turn may be cut off before the page has taken the address that the wire gave.
        if known and not same_place(url, known) and turn.place.page != digest(url):
            return None
        return target_id if await responds(self.connection, target_id) else None
