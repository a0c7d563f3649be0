"""Reading an earlier turn's answer from its conversation. Nothing is typed or sent."""

from contextlib import suppress
from typing import Literal

import trio
from attrs import evolve, frozen

from cdpchat.browser.tab import Tab
from cdpchat.cdp import CdpError
from cdpchat.chat.addresses import same_place
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.delivery import Delivery
from cdpchat.chat.exchange.downloads import collect_files
from cdpchat.chat.exchange.ended import Closing, judge_end
from cdpchat.chat.exchange.ending import SETTLE_S, Outcome, Signs
from cdpchat.chat.exchange.following import follow
from cdpchat.chat.exchange.images import collect_images
from cdpchat.chat.exchange.location import TabMoved, is_own_address
from cdpchat.chat.exchange.notices import complete_sources, remark_on_page
from cdpchat.chat.exchange.opening import raise_at_wall, wait_for_history
from cdpchat.chat.exchange.page_witness import PageWitness
from cdpchat.chat.exchange.stopping import Stage, press_stop
from cdpchat.chat.state import End
from cdpchat.errors import ChatError, NotFound, SiteChanged, SiteError
from cdpchat.store.records import digest
from cdpchat_drivers.history import PastTurn
from cdpchat_drivers.site import Site

APPEARS_S = 3.0
SEARCH_LIMIT_S = 60.0
TIDY_LIMIT_S = 2.0

# What may be different in a tab that opens the conversation afresh.
LOCAL_TROUBLE = (TabMoved, NotFound, SiteError, SiteChanged)

Errand = Literal["read", "stop", "glance"]
"""Why we go back to a turn: to read its answer, to stop it, or only to see whether it is over."""


@frozen
class Visit:
    """What came of an errand: whether the generation is `over` and, if it was read, its `end`."""

    over: bool
    end: End = End.OPEN


def as_read_only(site: Site) -> Site:
    """The site with no wire, so that no request is held. Another turn may be using the same tab."""
    return evolve(site, wire=None, upload=None)


def conclude_reading(turn: TurnContext, visit: Visit) -> None:
    """Finish a turn by the last of the visits that it took to read it."""
    if visit.end is End.CUT and not turn.state.stopping:
        turn.transcript.warn("STREAM_CUT", "The site does not show this answer as finished.")
    elif visit.end is End.INFERRED:
        turn.transcript.warn_of_inferred_end()
    turn.state.finished(visit.end)


def show_past(turn: TurnContext, past: PastTurn) -> Visit:
    """Take a turn's answer from the site's history, in place of whatever the page gave."""
    transcript = turn.transcript
    turn.state.confirmed()
    transcript.capture = "wire"
    transcript.withdraw("SOURCES_INCOMPLETE")
    transcript.show(past.text, past.reasoning or str(transcript.reasoning), list(past.sources))
    for remark in past.remarks:
        transcript.apply(remark)
    transcript.point_out_omissions(turn.place.url)
    return Visit(over=True, end=End.WHOLE if past.end == "whole" else End.CUT)


def unidentified(site: Site, why: str) -> ChatError:
    return NotFound(
        f"{site.name}: this turn's answer cannot be identified: {why}. Look at the site."
    )


class ReadBack:
    """One visit to an earlier turn, which the page finds by its anchor, never by position."""

    def __init__(self, tab: Tab, site: Site, turn: TurnContext) -> None:
        self._tab, self._site, self._turn = tab, site, turn
        self._witness = PageWitness(tab.page)
        self._heard = turn.transcript.text.length
        self._known_sources = turn.transcript.sources
        self._was_busy = False
        tab.page.look_for((turn.place.anchor or {}) | {"message_id": turn.place.message_id})

    async def in_its_tab(self, errand: Errand) -> Visit:
        """Work in the tab that the turn ran in."""
        try:
            await self._tab.page.join()
            place, state = self._turn.place, self._tab.page.state
            if place.url is None and state.document != place.document:
                raise TabMoved(self._site)
            return await self._run(errand)
        finally:
            with self._turn.scopes.shielded(TIDY_LIMIT_S), suppress(ChatError, CdpError):
                await self._tab.page.watcher.rest()

    async def at(self, url: str, errand: Errand) -> Visit:
        """Load the conversation in a tab that is ours to spare."""
        await self._tab.page.load(url)
        await wait_for_history(self._tab, self._site, url)
        return await self._run(errand)

    async def _run(self, errand: Errand) -> Visit:
        await self._find(scrolling=errand == "read")
        self._turn.state.confirmed()
        self._note_address()
        if errand == "read":
            return await self._read()
        return Visit(await (self._stop() if errand == "stop" else self._is_over("looking")))

    async def _find(self, *, scrolling: bool) -> None:
        page, until = self._tab.page, self._tab.link.until
        with trio.move_on_after(SEARCH_LIMIT_S):
            await until(lambda: page.state.sure or self._has_moved(), SETTLE_S)
            while scrolling and not (page.state.sure or self._has_moved()):
                if not await page.watcher.scroll_back():
                    break
                await page.refresh()
            await until(lambda: page.state.sure or self._has_moved(), APPEARS_S)
        self._check_page()
        if not page.state.sure:
            raise unidentified(self._site, "the conversation shows no message that is surely it")

    async def _read(self) -> Visit:
        tab, turn = self._tab, self._turn
        turn.enter("answering")
        outcome = await follow(tab, self._site, self._look)
        if not tab.page.state.sure:  # It has left the page, and may have grown since.
            raise unidentified(self._site, "its message left the page as we read it")
        if outcome is Outcome.NO_ANSWER and not turn.state.stopping:
            raise SiteError(f"{self._site.name}: the conversation shows no answer to this prompt.")
        # The page's own stream may have broken along with our link.
        unmarked = outcome is not Outcome.COMPLETE and self._site.page.done
        if unmarked or not self._has_caught_up():
            outcome = Outcome.CUT
        mark = (await tab.page.last_look()).unfinished
        found = self._witness.findings
        closing = Closing(outcome=outcome, mark=mark, user_stopped=turn.user_stopped)
        is_over = judge_end(closing).end is not End.CUT or bool(mark) or turn.user_stopped
        verdict = judge_end(evolve(closing, code_has_gap=found.code_has_gap))
        await complete_sources(tab, turn.transcript, from_wire=bool(self._known_sources))
        turn.transcript.images.clear()
        await collect_images(tab, self._site, turn.transcript, 0)
        remark_on_page(turn.transcript, tab.page.state, found, turn.conversation_url)
        turn.transcript.files.clear()
        await collect_files(tab, self._site, turn.transcript)
        self._note_address()
        return Visit(is_over or turn.state.stopping, verdict.end)

    async def _look(self) -> tuple[Signs, object]:
        page, turn = self._tab.page, self._turn
        self._check_page()
        await self._witness.read(self._known_sources)
        if self._has_caught_up():
            self._witness.show_on(turn.transcript)
            turn.transcript.capture = "page"
        self._was_busy |= page.state.busy
        answer = bool(self._witness.text or page.state.images)
        signs = Signs(
            delivery=Delivery.NONE,
            sent=True,
            answer=answer,
            sure=True,
            covered=False,
            busy=page.state.busy,
            was_busy=self._was_busy,
            done=page.state.done if self._site.page.done or page.state.done else None,
            # A turn that was stopped may have no answer at all.
            known_over=turn.state.is_over and (answer or turn.state.stopping),
            interrupted=turn.user_stopped,
        )
        return signs, page.revision

    async def _stop(self) -> bool:
        over = await press_stop(self._tab, self._site, self._is_over)
        if self._tab.page.state.stop_pressed or not over:
            self._turn.state.stop_requested()
        return over

    async def _is_over(self, stage: Stage) -> bool:
        await trio.lowlevel.checkpoint()
        state = self._tab.page.state
        finished = state.done if self._site.page.done else state.answered
        return not state.busy and (finished or stage == "pressed")

    def _has_caught_up(self) -> bool:
        """Whether the page shows what we had heard. Its Markdown differs, so this is rough."""
        return 2 * len(self._witness.text) >= self._heard

    def _has_moved(self) -> bool:
        url, here = self._turn.place.url, self._tab.page.state.url
        return bool(url and here and not same_place(here, url))

    def _check_page(self) -> None:
        wall = self._tab.page.state.wall
        if self._has_moved() and not (wall and wall.kind in ("sign-in", "challenge")):
            raise TabMoved(self._site)
        if wall and wall.kind != "limit":  # A limit keeps nobody from reading.
            raise_at_wall(self._tab, self._site)

    def _note_address(self) -> None:
        turn, state = self._turn, self._tab.page.state
        url = turn.place.url
        if not (url or turn.temporary) and is_own_address(state.url, self._site, turn.place.blank):
            url = state.url
        turn.place = evolve(turn.place, url=url, page=digest(state.url))
