"""Reading an earlier turn's answer from its conversation. Nothing is typed or sent."""

from contextlib import suppress

import trio
from attrs import evolve

from cdpchat.browser.tab import Tab
from cdpchat.cdp import CdpError
from cdpchat.chat.exchange.delivery import Delivery
from cdpchat.chat.exchange.ending import Outcome, Signs, ending
from cdpchat.chat.exchange.extras import collect_images, complete_sources, remark_on_page
from cdpchat.chat.exchange.opening import raise_at_wall, wait_for_history
from cdpchat.chat.exchange.page_witness import PageWitness
from cdpchat.chat.exchange.stopping import CONTROL_APPEARS_S, SITE_REACTS_S
from cdpchat.chat.exchange.whereabouts import TabMoved, is_own_address, same_place
from cdpchat.chat.job import Errand, Job
from cdpchat.errors import ChatError, NotFound, SiteChanged, SiteError
from cdpchat.store.records import digest
from cdpchat_drivers.site import Site

APPEARS_S = 3.0
SEARCH_LIMIT_S = 60.0
SETTLE_S = 0.5
TIDY_LIMIT_S = 2.0


def as_read_only(site: Site) -> Site:
    """With no wire, no request is held. Another turn may be using the same tab."""
    return evolve(site, wire=None, upload=None)


class Recall:
    def __init__(self, tab: Tab, site: Site, job: Job) -> None:
        self._tab, self._site, self._job = tab, site, job
        self._witness = PageWitness(tab.page)
        self._heard = str(job.transcript.text)
        self._known_sources = job.transcript.sources
        tab.page.look_for((job.place.anchor or {}) | {"message_id": job.place.message_id})

    async def in_its_tab(self, errand: Errand) -> bool:
        """Work in the tab that the turn ran in. Returns whether the generation is over."""
        try:
            await self._tab.page.join()
            place, state = self._job.place, self._tab.page.state
            if place.url is None and state.document != place.document:
                raise TabMoved(self._site)
            return await self._run(errand)
        finally:
            with self._job.shielded(TIDY_LIMIT_S), suppress(ChatError, CdpError):
                await self._tab.page.call("rest")

    async def at_its_address(self, errand: Errand) -> bool:
        assert self._job.place.url is not None
        await self._tab.page.load(self._job.place.url)
        await wait_for_history(self._tab, self._site, self._job.place.url)
        return await self._run(errand)

    async def _run(self, errand: Errand) -> bool:
        await self._find(scrolling=errand == "read")
        self._job.sent = "yes"
        self._note_address()
        if errand == "read":
            return await self._read()
        return await self._stop() if errand == "stop" else self._is_over()

    async def _find(self, *, scrolling: bool) -> None:
        page, until = self._tab.page, self._tab.link.until
        with trio.move_on_after(SEARCH_LIMIT_S):
            await until(lambda: page.state.sure or self._has_moved(), SETTLE_S)
            while scrolling and not (page.state.sure or self._has_moved()):
                if not await page.call("scrollBack"):
                    break
                await page.refresh()
            await until(lambda: page.state.sure or self._has_moved(), APPEARS_S)
        self._check_page()
        if not page.state.sure:
            raise unidentified(self._site, "the conversation shows no message that is surely it")

    async def _read(self) -> bool:
        job, page = self._job, self._tab.page
        job.enter("answering")
        outcome = await self._follow()
        if outcome is Outcome.NO_ANSWER and not job.stopping:
            raise SiteError(f"{self._site.name}: the conversation shows no answer to this prompt.")
        # The page's own stream may have broken along with our link.
        whole = outcome is Outcome.COMPLETE or not self._site.page.done
        job.truncated = not self._has_caught_up() or not whole
        if job.truncated and not job.stopping:
            job.transcript.warn("STREAM_CUT", "The page does not show this answer as finished.")
        elif outcome is Outcome.INFERRED:
            job.transcript.warn_of_inferred_end()
        if page.state.sure:
            await complete_sources(self._tab, job, from_wire=bool(self._known_sources))
            job.transcript.images.clear()
            await collect_images(self._tab, self._site, job, 0)
            remark_on_page(self._tab, job)
        self._note_address()
        return not job.truncated or job.stopping

    async def _follow(self) -> Outcome:
        page, transcript = self._tab.page, self._job.transcript
        last_seen, since, was_busy = None, 0.0, False
        while True:
            self._check_page()
            self._witness.read(self._known_sources)
            if self._has_caught_up():
                self._witness.show_on(transcript)
                transcript.capture = "page"
            was_busy |= page.state.busy
            signs = Signs(
                delivery=Delivery.NONE,
                sent=True,
                answer=bool(self._witness.text or page.state.images),
                sure=True,
                covered=False,
                busy=page.state.busy,
                was_busy=was_busy,
                done=page.state.done if self._site.page.done or page.state.done else None,
            )
            if (signs, page.revision) != last_seen:
                last_seen, since = (signs, page.revision), trio.current_time()
            patience, outcome = ending(signs)
            if self._job.is_over and not signs.busy and (signs.answer or self._job.stopping):
                patience, outcome = SETTLE_S, Outcome.COMPLETE
            deadline = since + max(patience, self._site.quiet_s)
            if trio.current_time() >= deadline:
                if not page.state.sure:  # It has left the page, and may have grown since.
                    raise unidentified(self._site, "its message left the page as we read it")
                return outcome
            await self._tab.link.next_change(deadline)

    async def _stop(self) -> bool:
        page, until = self._tab.page, self._tab.link.until
        await page.refresh("stop")
        await until(lambda: page.state.stop_pressed or self._is_over(), CONTROL_APPEARS_S)
        self._job.stopping |= page.state.stop_pressed or not self._is_over()
        if page.state.stop_pressed:
            return await until(lambda: not page.state.busy, SITE_REACTS_S)
        return self._is_over()

    def _is_over(self) -> bool:
        state = self._tab.page.state
        return state.done if self._site.page.done else state.answered and not state.busy

    def _has_caught_up(self) -> bool:
        """The page's Markdown is not the wire's, so only a gross difference counts."""
        return 2 * len(self._witness.text) >= len(self._heard)

    def _has_moved(self) -> bool:
        url, here = self._job.place.url, self._tab.page.state.url
        return bool(url and here and not same_place(here, url))

    def _check_page(self) -> None:
        wall = self._tab.page.state.wall
        if self._has_moved() and not (wall and wall.kind in ("sign-in", "challenge")):
            raise TabMoved(self._site)
        if wall and wall.kind != "limit":  # A limit keeps nobody from reading.
            raise_at_wall(self._tab, self._site)

    def _note_address(self) -> None:
        job, state = self._job, self._tab.page.state
        url = job.place.url
        if not (url or job.temporary) and is_own_address(state.url, self._site, job.place.blank):
            url = state.url
        job.place = evolve(job.place, url=url, page=digest(state.url))


def unidentified(site: Site, why: str) -> ChatError:
    return NotFound(
        f"{site.name}: this turn's answer cannot be identified: {why}. Look at the site."
    )


# What may be different in a tab that opens the conversation afresh.
LOCAL_TROUBLE = (TabMoved, NotFound, SiteError, SiteChanged)
