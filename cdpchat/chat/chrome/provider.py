"""One provider in Chrome: taking its tab, running a turn there, and carrying on after a loss."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import trio
from attrs import evolve, frozen

from cdpchat.answer import Model
from cdpchat.browser.tab import Tab, open_tab
from cdpchat.browser.targets import address_of, close_tab
from cdpchat.cdp import CdpError, Connection
from cdpchat.chat.addresses import Kind, address_to_load, same_place
from cdpchat.chat.backend import OthersFirst, Runner
from cdpchat.chat.chrome.bars import heeding_bars
from cdpchat.chat.chrome.connections import Browser
from cdpchat.chat.chrome.lease import Lease
from cdpchat.chat.chrome.recovery import Recovery
from cdpchat.chat.chrome.research import follow_research, look_at_research
from cdpchat.chat.chrome.tabs import own_tab, spare_tab
from cdpchat.chat.context import TurnContext, TurnRequest
from cdpchat.chat.exchange.listing import check_listable, list_chats
from cdpchat.chat.exchange.location import TabMoved
from cdpchat.chat.exchange.opening import renamed_to
from cdpchat.chat.exchange.read_back import (
    LOCAL_TROUBLE,
    Errand,
    Visit,
    as_read_only,
    conclude_reading,
    show_past,
    unidentified,
)
from cdpchat.chat.exchange.reading import check_readable, find_turn, read_conversation
from cdpchat.chat.exchange.run import exchange, list_models
from cdpchat.chat.exchange.stopping import stop_site
from cdpchat.chat.exchange.switches import check_choices
from cdpchat.chat.state import Hold
from cdpchat.conversation import Conversation, RecentChat
from cdpchat.errors import CdpUnavailable, InvalidRequest, SiteChanged, SiteError
from cdpchat.outbound import check_address
from cdpchat.outbound.files import FileAccess
from cdpchat.settings.config import Config
from cdpchat.store.database import StoreError
from cdpchat.store.log import Entry, Log
from cdpchat.store.store import Store
from cdpchat_drivers.events import FileMade
from cdpchat_drivers.history import PastTurn
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Research

MAX_OPENINGS = 3
MAX_LOSSES = 5  # In a row. A link that has held for `STEADY_S` starts the count again.
STEADY_S = 60.0
LATE_STOP_S = 12.0


@frozen(kw_only=True)
class ChromeProvider:
    """One site in one browser, with the settings as they were when it was asked for."""

    site: Site
    config: Config
    access: FileAccess
    browser: Browser
    store: Store
    log: Log

    @property
    def name(self) -> str:
        return self.site.name

    def check(self, turn: TurnContext) -> None:
        check_choices(self.site, turn)

    def address(self, kind: Kind, url: str) -> str:
        self._check_keeps_chats()
        loaded = address_to_load(self.site, kind, url)
        check_address(loaded, self.access)
        return loaded

    @asynccontextmanager
    async def reserve(self, others_first: OthersFirst) -> AsyncIterator[Runner]:
        async with self.browser.lease(self.config, self.site, others_first) as (site, lease):
            yield LeasedTab(evolve(self, site=site), lease).run

    @asynccontextmanager
    async def workbench(self) -> AsyncIterator["LeasedTab"]:
        """The provider's tab, for work that is no turn."""
        async with self.browser.lease(self.config, self.site, _nobody_first) as (site, lease):
            try:
                yield LeasedTab(evolve(self, site=site), lease)
            except CdpError as error:
                raise CdpUnavailable(
                    f"{self.name}: lost the browser: {error}. Try again."
                ) from error
            finally:
                await lease.save()

    async def models(self) -> list[Model]:
        return await self._open_new_chat(with_models=True) if self.site.models else []

    async def try_opening(self) -> None:
        """Raise whatever keeps the site from being asked. Nothing is sent."""
        await self._open_new_chat(with_models=False)

    async def read_back(self, turn: TurnContext) -> None:
        if turn.place.research and self.site.research and self.site.wire:
            await follow_research(self.site, turn, partial(self._look_at_research, turn))
        else:
            conclude_reading(turn, await self._collect(turn))

    async def read(self, url: str) -> Conversation:
        self._check_keeps_chats()
        check_readable(self.site)
        async with self._spare(TurnContext(TurnRequest(self.name))) as tab:
            return await read_conversation(tab, self.site, url)

    async def history(self) -> list[RecentChat]:
        self._check_keeps_chats()
        check_listable(self.site)
        async with self._spare(TurnContext(TurnRequest(self.name))) as tab:
            return await list_chats(tab, self.site)

    async def stop(self, turn: TurnContext) -> bool:
        return not turn.place.research and (await self._revisit(turn, "stop")).over

    async def recover(self, turn: TurnContext, errand: Errand, *, may_start: bool) -> Visit:
        """Get back to a turn that was sent, and again if the link is lost on the way."""
        losses = 0
        while True:
            began = trio.current_time()
            try:
                turn.enter("recovering")
                async with self.connection(turn, may_start=may_start, patient=True) as connection:
                    return await Recovery(connection, self.store, self.site).revisit(turn, errand)
            except CdpError as error:
                turn.trace("lost the tab again (%s)", type(error).__name__)
                losses = 1 if trio.current_time() - began > STEADY_S else losses + 1
                if losses >= MAX_LOSSES:
                    raise _lost(error, turn) from error
            except CdpUnavailable as error:
                raise CdpUnavailable(f"{error.message} {_how_to_collect(turn)}") from error
            may_start = False  # Whoever closed it meant to.

    @asynccontextmanager
    async def connection(
        self, turn: TurnContext, *, may_start: bool, patient: bool = False
    ) -> AsyncIterator[Connection]:
        reaching = self.browser.connection(
            self.config,
            may_start=may_start,
            patient=patient and not may_start,
            on_approval=partial(turn.enter, "awaiting-approval"),
        )
        async with reaching as connection, heeding_bars(connection, turn):
            yield connection

    def _check_keeps_chats(self) -> None:
        if not self.browser.keeps_chats:
            raise InvalidRequest(f"The {self.name} keeps no chats to go back to. Name a real site.")

    @asynccontextmanager
    async def _spare(self, turn: TurnContext) -> AsyncIterator[Tab]:
        """A tab in which to read. It needs no lease, since nothing is sent."""
        try:
            async with (
                self.browser.readers,
                self.connection(turn, may_start=True) as connection,
                spare_tab(connection, self.store, turn.scopes) as target_id,
                open_tab(connection, target_id, as_read_only(self.site), turn.trace) as tab,
            ):
                yield tab
        except CdpError as error:
            raise CdpUnavailable(f"{self.name}: lost the browser: {error}. Try again.") from error

    async def _collect(self, turn: TurnContext) -> Visit:
        """The history has the exact text. Only the page can follow an answer, or get its files."""
        was_over = turn.state.is_over
        past = await self._look_up(turn) if was_over else None
        if past is None or past.images or any(isinstance(r, FileMade) for r in past.remarks):
            try:
                visit = await self._revisit(turn, "read")
            except LOCAL_TROUBLE:
                if was_over or (past := await self._look_up(turn)) is None:
                    raise
                return show_past(turn, past)
            past = await self._look_up(turn) if visit.over and not was_over else past
            if past is None:
                return visit
        return show_past(turn, past)

    async def _look_up(self, turn: TurnContext) -> PastTurn | None:
        """The turn in the site's history, by the id that its stream gave, if it has ended there."""
        url, message_id, wire = turn.place.url, turn.place.message_id, self.site.tapped
        if not (url and message_id and wire and wire.history and self.browser.keeps_chats):
            return None
        turn.enter("recovering")
        with suppress(*LOCAL_TROUBLE, CdpUnavailable, InvalidRequest):  # The page may do better.
            async with self._spare(turn) as tab:
                past = await find_turn(tab, self.site, url, message_id)
            if past and past.end != "open" and not past.doubtful and (past.text or past.images):
                return past
        return None

    async def _revisit(self, turn: TurnContext, errand: Errand) -> Visit:
        """It needs no lease, since nothing is sent."""
        if not self.browser.keeps_chats:
            raise unidentified(self.site, "its chats end with their process")
        async with self.browser.readers:
            return await self.recover(turn, errand, may_start=errand == "read")

    async def _look_at_research(self, turn: TurnContext) -> Research | None:
        """One look that fails proves nothing: the research goes on without us."""
        site = as_read_only(self.site)
        try:
            async with (
                self.browser.readers,
                self.connection(turn, may_start=turn.sent_at is None, patient=True) as connection,
                spare_tab(connection, self.store, turn.scopes) as target_id,
                open_tab(connection, target_id, site, turn.trace) as tab,
            ):
                return await look_at_research(tab, self.site, turn)
        except (CdpError, SiteChanged, SiteError):
            return None
        except CdpUnavailable as error:
            raise CdpUnavailable(f"{error.message} {_how_to_collect(turn)}") from error

    async def _open_new_chat(self, *, with_models: bool) -> list[Model]:
        turn = TurnContext(TurnRequest(self.name))
        async with self.workbench() as bench:
            site = bench.site if with_models else evolve(bench.site, models=None)
            async with bench.open(site, turn) as tab:
                return await list_models(tab, site, turn)


@frozen
class LeasedTab:
    """A provider's tab, for as long as its lease is ours."""

    _provider: ChromeProvider
    _lease: Lease

    @property
    def site(self) -> Site:
        return self._provider.site

    @asynccontextmanager
    async def open(self, site: Site, turn: TurnContext) -> AsyncIterator[Tab]:
        """Attach to the tab, which is watched as `site` describes it."""
        provider, lease = self._provider, self._lease
        async with provider.connection(turn, may_start=True) as connection:
            turn.enter("opening")
            recovery = Recovery(connection, provider.store, site)
            if provider.browser.keeps_chats and await recovery.sweep(lease, turn):
                await turn.load()  # One of those tabs may have shown where our session went.
            async with own_tab(connection, lease, site, turn) as tab:
                yield tab

    async def pace(self) -> None:
        """Wait out the site's least time between two sends."""
        await self._lease.pace(self.site.min_interval_s)

    async def run(self, turn: TurnContext) -> None:
        """Carry out a turn, and get back to it if the tab is lost after the send."""
        lost = False
        try:
            if (lost := not await self._exchange(turn)) and not turn.place.research:
                await self._recover(turn)
        except trio.Cancelled:
            state = turn.state
            if (lost or Hold.HELD in state) and state.may_be_sent and not state.is_over:
                await self._stop_late(turn)
            raise
        finally:
            if self.site.min_interval_s and turn.sent_at is not None:
                self._lease.handover.last_send = turn.sent_at
            await self._lease.save()

    async def _exchange(self, turn: TurnContext) -> bool:
        """False if the tab was lost after the send. Before it, we start again in another."""
        for openings_left in reversed(range(MAX_OPENINGS)):
            try:
                async with self.open(self.site, turn) as tab:
                    await self._take_over(tab, turn)
                return True
            except (CdpError, TabMoved) as loss:
                turn.trace("lost the tab (%s)", type(loss).__name__)
                if isinstance(loss, TabMoved):  # It is the user's now.
                    self._lease.handover.target_id = ""
                    turn.state.tab_released()
                if turn.state.may_be_sent:
                    return False
                if not openings_left:
                    raise loss if isinstance(loss, TabMoved) else _lost(loss, turn) from None
                await self._retire(turn)
        raise AssertionError

    async def _take_over(self, tab: Tab, turn: TurnContext) -> None:
        await self._note_last_address(tab, turn)
        handover, url = self._lease.handover, turn.conversation and turn.conversation.url
        if url and not (self._provider.browser.keeps_chats or url.startswith(self.site.url)):
            turn.conversation = None
            turn.transcript.warn(
                "SESSION_RESTARTED",
                f"The {self.site.name}'s chats end with their process, so this is a new one.",
            )
        handover.turn_id = turn.request.id
        turn.place = evolve(turn.place, target_id=handover.target_id)
        # An earlier turn may have left the site's toggle on.
        undo_temporary = handover.temporary and not (turn.temporary or turn.conversation)
        handover.temporary = turn.temporary or (handover.temporary and not undo_temporary)
        turn.state.tab_taken()
        await turn.save()
        await exchange(tab, self.site, turn, self.pace, undo_temporary=undo_temporary)

    async def _note_last_address(self, tab: Tab, turn: TurnContext) -> None:
        """A site may give a chat its lasting address late, and we may be about to leave it."""
        handover, store = self._lease.handover, self._provider.store
        if not (handover.turn_id and self._lease.tab_has_moved):
            return
        with suppress(StoreError):
            last = await trio.to_thread.run_sync(store.turn, handover.turn_id)
            if last and (url := await renamed_to(tab, self.site, last)):
                turn.trace("page: the last turn's conversation has been renamed")
                place = evolve(last.place, url=url)
                await trio.to_thread.run_sync(store.amend_tab, evolve(last, place=place))
                if turn.conversation and last.session == turn.request.session:
                    await turn.load()

    async def _recover(self, turn: TurnContext) -> None:
        turn.transcript.warn(
            "RECOVERED",
            "The tab was lost or taken elsewhere, so the answer was read from the conversation.",
        )
        entry = Entry(
            event="recovery", turn_id=turn.request.id, provider=self.site.name, sent=turn.state.sent
        )
        await trio.to_thread.run_sync(self._provider.log.write, entry)
        conclude_reading(turn, await self._provider.recover(turn, "read", may_start=False))
        await self._retire(turn)

    async def _stop_late(self, turn: TurnContext) -> None:
        """Stop the site, though the stop came while we had no hold on the tab."""

        async def press() -> bool:
            return (await self._provider.recover(turn, "stop", may_start=False)).over

        await stop_site(turn, press, LATE_STOP_S)

    async def _retire(self, turn: TurnContext) -> None:
        """Close a tab that we lost. Our session may live on in it, holding its requests."""
        handover, url = self._lease.handover, turn.place.url
        target_id, handover.target_id = handover.target_id, ""
        if turn.state.may_be_sent and url is None:
            return  # It is the only way back to the answer.
        turn.state.tab_released()
        if target_id:
            with suppress(CdpError, CdpUnavailable):
                async with self._provider.connection(turn, may_start=False) as connection:
                    shown = await address_of(connection, target_id)
                    if shown and (url is None or same_place(shown, url)):
                        await close_tab(connection, target_id)


async def _nobody_first() -> bool:
    return False


def _lost(error: CdpError, turn: TurnContext) -> CdpUnavailable:
    advice = _how_to_collect(turn) if turn.state.may_be_sent else "Ask again."
    return CdpUnavailable(f"{turn.request.provider}: lost the browser: {error}. {advice}")


def _how_to_collect(turn: TurnContext) -> str:
    return (
        f"Do not ask again: `cdpchat result {turn.request.id}`, or get_chat_result, reads the "
        "answer once the browser is back."
    )
