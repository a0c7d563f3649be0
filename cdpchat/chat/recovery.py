"""Getting back to a turn that has lost its link, its tab or its process. Nothing is sent again."""

import time
from contextlib import suppress

import trio
from attrs import evolve, frozen

from cdpchat.browser.tab import open_tab
from cdpchat.browser.targets import address_of, close_tab, responds
from cdpchat.cdp import CdpError, Connection
from cdpchat.chat.exchange.recall import LOCAL_TROUBLE, Recall, as_read_only, unidentified
from cdpchat.chat.exchange.whereabouts import same_place
from cdpchat.chat.job import Errand, Job
from cdpchat.chat.lease import Lease
from cdpchat.chat.tabs import host_digest, spare_tab
from cdpchat.errors import ChatError
from cdpchat.store.records import TurnRecord, digest
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site

MAX_KEPT_TABS = 3
KEPT_FOR_S = 2 * 3600


@frozen
class Recovery:
    connection: Connection
    store: Store
    site: Site

    async def revisit(self, job: Job, errand: Errand) -> bool:
        """In the turn's own tab, or else in a new one. Returns whether the generation is over."""
        place, site = job.place, as_read_only(self.site)
        if place.anchor is None:
            raise unidentified(site, "it was cut off before the page showed its prompt")
        # A finished turn's tab has gone on to others, which we would only disturb.
        if not (job.is_over and place.url) and (target_id := await self._tab_showing(job)):
            try:
                async with open_tab(self.connection, target_id, site) as tab:
                    over = await Recall(tab, site, job).in_its_tab(errand)
                if over and job.place.url and job.holds_tab:
                    await close_tab(self.connection, target_id)
                if over or job.place.url is None:
                    return over
                job.transcript.warnings.pop("STREAM_CUT", None)
            except (*LOCAL_TROUBLE, CdpError):
                if job.place.url is None or self.connection.closed:
                    raise
        if job.place.url is None:
            raise unidentified(site, "its chat had no address of its own, and the tab has moved on")
        async with (
            spare_tab(self.connection, self.store, job) as target_id,
            open_tab(self.connection, target_id, site) as tab,
        ):
            return await Recall(tab, site, job).at_its_address(errand)

    async def sweep(self, lease: Lease, job: Job) -> bool:
        """Deal with any tabs that earlier turns never let go of, and say if there were some."""
        holding, spares = await trio.to_thread.run_sync(
            lambda: (self.store.holding_tabs(self.site.name), self.store.ownerless_tabs())
        )
        left = [turn for turn in holding if turn.id != job.turn_id]
        for target_id in spares:
            await close_tab(self.connection, target_id)
            await trio.to_thread.run_sync(self.store.drop_spare_tab, target_id)
        for age, turn in enumerate(reversed(left)):
            overdue = age >= MAX_KEPT_TABS or time.time() - turn.started_at > KEPT_FOR_S
            settled = await self._settle(turn, lease, overdue=overdue)
            await lease.save()
            await trio.to_thread.run_sync(self.store.amend_tab, settled)
        return bool(left)

    async def _settle(self, turn: TurnRecord, lease: Lease, *, overdue: bool) -> TurnRecord:
        job, site = Job.from_record(turn), as_read_only(self.site)
        in_use = turn.place.target_id == lease.handover.target_id
        if in_use:
            lease.handover.target_id = ""
        target_id = await self._tab_showing(job)
        if target_id is None:
            return evolve(turn, holds_tab=False)
        # A tab left before the send may hold our text and files, so it is closed as well.
        over = turn.sent == "no" or overdue or turn.place.anchor is None
        if not over:
            with suppress(ChatError):
                async with open_tab(self.connection, target_id, site) as tab:
                    over = await Recall(tab, site, job).in_its_tab("glance")
            over &= job.place.url is not None  # Or this tab is the only way back to the answer.
        if over:
            await close_tab(self.connection, target_id)
        return evolve(turn, holds_tab=not over, place=job.place, sent=job.sent)

    async def _tab_showing(self, job: Job) -> str | None:
        """Its address is looked at first, which wakes no tab that the user has made their own."""
        target_id, known = job.place.target_id, job.place.url
        url = await address_of(self.connection, target_id) if target_id else None
        if url is None or target_id is None:
            return None
        if url.startswith("http") and host_digest(url) != host_digest(self.site.url):
            return None
        # A turn may be cut off before the page has taken the address that the wire gave.
        if known and not same_place(url, known) and job.place.page != digest(url):
            return None
        return target_id if await responds(self.connection, target_id) else None
