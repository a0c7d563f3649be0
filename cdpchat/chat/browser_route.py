"""One provider in Chrome: taking its tab, running a turn there, and carrying on after a loss."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial

import trio
from attrs import evolve, frozen

from cdpchat import demo
from cdpchat.answer import Model
from cdpchat.browser.tab import Tab
from cdpchat.browser.targets import address_of, close_tab
from cdpchat.cdp import CdpError, Connection
from cdpchat.chat.browsers import Browsers
from cdpchat.chat.exchange import exchange, inspect
from cdpchat.chat.exchange.recall import unidentified
from cdpchat.chat.exchange.whereabouts import TabMoved, same_place
from cdpchat.chat.job import Errand, Job, Runner, nobody_first
from cdpchat.chat.lease import Lease, take_lease
from cdpchat.chat.recovery import Recovery
from cdpchat.chat.tabs import own_tab
from cdpchat.chat.wishes import check_wishes
from cdpchat.errors import CdpUnavailable, ChatError
from cdpchat.outbound.files import FileAccess
from cdpchat.settings.config import Config
from cdpchat.settings.home import Home
from cdpchat.store.log import Entry, Log
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site

MAX_OPENINGS = 3
MAX_LOSSES = 5  # In a row. A link that has held for `STEADY_S` starts the count again.
STEADY_S = 60.0
LATE_STOP_S = 12.0


@frozen
class BrowserRoute:
    site: Site
    config: Config
    access: FileAccess
    home: Home
    browsers: Browsers
    store: Store

    @property
    def name(self) -> str:
        return self.site.name

    def check(self, job: Job) -> None:
        check_wishes(self.site, job)

    @asynccontextmanager
    async def reserve(
        self, others_first: Callable[[], Awaitable[bool]] = nobody_first
    ) -> AsyncIterator[Runner]:
        async with self._leased(others_first) as (route, lease):
            yield partial(route._run, lease)

    async def models(self) -> list[Model]:
        return await self._inspect(self.site) if self.site.models else []

    async def try_opening(self) -> None:
        await self._inspect(evolve(self.site, models=None))

    @asynccontextmanager
    async def workbench(self) -> AsyncIterator["Workbench"]:
        """The provider's tab, for work that is no turn."""
        async with self._leased(nobody_first) as (route, lease):
            try:
                yield Workbench(route, lease)
            except CdpError as error:
                raise CdpUnavailable(
                    f"{self.name}: lost the browser: {error}. Try again."
                ) from error
            finally:
                await lease.save()

    async def revisit(self, job: Job, errand: Errand) -> bool:
        """It needs no lease, since nothing is sent."""
        if self.name == demo.NAME:
            raise unidentified(self.site, "the demo keeps no answers")
        async with self.browsers.readers:
            return await self._recover(job, errand, may_start=errand == "read")

    @asynccontextmanager
    async def _leased(
        self, others_first: Callable[[], Awaitable[bool]]
    ) -> AsyncIterator[tuple["BrowserRoute", Lease]]:
        if self.name == demo.NAME:
            stage = await self.browsers.demo(self.config)
            yield evolve(self, site=evolve(self.site, url=stage.site_url)), stage.lease
        else:
            async with take_lease(self.home.state_dir / "tabs", self.name, others_first) as lease:
                yield self, lease

    async def _inspect(self, site: Site) -> list[Model]:
        job = Job()
        async with self.workbench() as bench:
            site = evolve(site, url=bench.site.url)
            async with bench.tab(site, job) as tab:
                return await inspect(tab, site, job)

    async def _run(self, lease: Lease, job: Job) -> None:
        try:
            if await self._exchange(lease, job):
                return
            job.transcript.warn(
                "RECOVERED",
                "The link to the tab was lost, so the answer was read from the conversation.",
            )
            await self._log("recovery", job)
            await self._recover(job, "read", may_start=False)
            job.holds_tab = job.holds_tab and job.place.url is None
            await self._retire_tab(lease, job)
        except trio.Cancelled:
            if job.holds_tab and job.sent != "no":
                await self._stop_late(job)
            raise
        finally:
            if self.site.min_interval_s and job.sent_at is not None:
                lease.handover.last_send = job.sent_at
            await lease.save()

    async def _exchange(self, lease: Lease, job: Job) -> bool:
        """False if the tab was lost after the send. Before it, we start again in another."""
        for openings_left in reversed(range(MAX_OPENINGS)):
            try:
                async with self._tab(lease, job) as tab:
                    await self._take_over(tab, lease, job)
                return True
            except (CdpError, TabMoved) as loss:
                if isinstance(loss, TabMoved):
                    lease.handover.target_id, job.holds_tab = "", False
                if job.sent != "no":
                    return False
                if not openings_left:
                    raise loss if isinstance(loss, TabMoved) else self._lost(loss, job) from None
                await self._retire_tab(lease, job)
        raise AssertionError

    async def _take_over(self, tab: Tab, lease: Lease, job: Job) -> None:
        handover, conversation = lease.handover, job.conversation
        if conversation and conversation.url and self.name == demo.NAME:
            _restart_demo(job, self.site)
        job.place = evolve(job.place, target_id=handover.target_id)
        job.undo_temporary = handover.temporary and not (job.temporary or job.conversation)
        handover.temporary = job.temporary or (handover.temporary and not job.undo_temporary)
        job.holds_tab = True
        await job.save()
        await exchange(tab, self.site, job, partial(lease.pace, self.site.min_interval_s))

    @asynccontextmanager
    async def _tab(self, lease: Lease, job: Job) -> AsyncIterator[Tab]:
        async with self._connection(job, may_start=True) as connection:
            job.enter("opening")
            if lease.path and await Recovery(connection, self.store, self.site).sweep(lease, job):
                await job.reload_conversation()
            async with own_tab(connection, lease, self.site, job) as tab:
                yield tab

    async def _recover(self, job: Job, errand: Errand, *, may_start: bool) -> bool:
        losses = 0
        while True:
            began = trio.current_time()
            try:
                job.enter("recovering")
                async with self._connection(job, may_start=may_start, patient=True) as connection:
                    return await Recovery(connection, self.store, self.site).revisit(job, errand)
            except CdpError as error:
                losses = 1 if trio.current_time() - began > STEADY_S else losses + 1
                if losses >= MAX_LOSSES:
                    raise self._lost(error, job) from error
            except CdpUnavailable as error:
                raise CdpUnavailable(f"{error.message} {_collect(job)}") from error
            may_start = False  # Whoever closed it meant to.

    async def _stop_late(self, job: Job) -> None:
        """The stop came while we had no hold on the tab."""
        stopped, job.stopping = False, True
        with job.shielded(LATE_STOP_S), suppress(ChatError):
            await job.save()
            stopped = await self._recover(job, "stop", may_start=False)
        if stopped:
            job.transcript.warnings.pop("STOP_UNCONFIRMED", None)
        else:
            job.transcript.warn_of_unconfirmed_stop()

    async def _retire_tab(self, lease: Lease, job: Job) -> None:
        """A lost session may live on in the browser, and hold that tab's requests for ever."""
        target_id, url = lease.handover.target_id, job.place.url
        lease.handover.target_id = ""
        if not target_id or (job.sent != "no" and url is None):
            return
        job.holds_tab = False
        with suppress(CdpError, CdpUnavailable):
            async with self._connection(job, may_start=False) as connection:
                shown = await address_of(connection, target_id)
                if shown and (url is None or same_place(shown, url)):
                    await close_tab(connection, target_id)

    @asynccontextmanager
    async def _connection(
        self, job: Job, *, may_start: bool, patient: bool = False
    ) -> AsyncIterator[Connection]:
        if self.name == demo.NAME:
            yield (await self.browsers.demo(self.config)).connection
            return
        connection = await self.browsers.users(
            self.config,
            may_start=may_start,
            patient=patient and not may_start,
            on_approval=partial(job.enter, "awaiting-approval"),
        )
        async with self.browsers.watching(connection):
            yield connection

    async def _log(self, event: str, job: Job) -> None:
        entry = Entry(event=event, turn_id=job.turn_id, provider=self.name, sent=job.sent)
        await trio.to_thread.run_sync(Log(self.home.log_file).write, entry)

    def _lost(self, error: CdpError, job: Job) -> CdpUnavailable:
        advice = "Ask again." if job.sent == "no" else _collect(job)
        return CdpUnavailable(f"{self.name}: lost the browser: {error}. {advice}")


@frozen
class Workbench:
    _route: BrowserRoute
    _lease: Lease

    @property
    def site(self) -> Site:
        return self._route.site

    def tab(self, site: Site, job: Job) -> AbstractAsyncContextManager[Tab]:
        return evolve(self._route, site=site)._tab(self._lease, job)

    async def pace(self) -> None:
        await self._lease.pace(self.site.min_interval_s)


def _restart_demo(job: Job, site: Site) -> None:
    assert job.conversation and job.conversation.url
    if not job.conversation.url.startswith(site.url):
        job.conversation = None
        job.transcript.warn(
            "SESSION_RESTARTED", "The demo's chats end with their process, so this is a new one."
        )


def _collect(job: Job) -> str:
    return (
        f"Do not ask again: `cdpchat result {job.turn_id}`, or get_chat_result, reads the answer "
        "once the browser is back."
    )
