"""Following the answer with both witnesses, each checking the other, until the turn is over."""

from contextlib import suppress

import trio

from cdpchat.browser.page import LastLook, PageState
from cdpchat.browser.tab import Tab
from cdpchat.chat.exchange.delivery import Delivery, judge
from cdpchat.chat.exchange.ending import Outcome, Signs, ending
from cdpchat.chat.exchange.extras import complete_sources
from cdpchat.chat.exchange.failures import http_error, no_answer, raise_if_refused
from cdpchat.chat.exchange.page_witness import PageWitness
from cdpchat.chat.exchange.whereabouts import TabMoved, Whereabouts
from cdpchat.chat.exchange.wire_witness import WireWitness
from cdpchat.chat.job import Job
from cdpchat.chat.refusals import explain
from cdpchat.errors import SiteChanged, SiteError
from cdpchat_drivers.agreement import wire_lacks
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import Finished, Refused
from cdpchat_drivers.site import Site

DOUBT_S = 2.0
DRAWN_WITHIN_S = 5.0
STRAY_S = 1.5  # A page may change its address a moment before its thread.

_FALLBACKS = {
    "WIRE_UNREADABLE": "The site's stream held no answer that we could read",
    "WIRE_INCOMPLETE": "The page showed text that the site's stream lacked",
    "WIRE_NO_END": "The site's stream gave no end signal",
}


class Capture:
    def __init__(self, tab: Tab, site: Site, job: Job) -> None:
        self.whereabouts: Whereabouts | None = None
        self.last_look: LastLook | None = None  # Only if the page has no more to tell.
        self._tab, self._site, self._job = tab, site, job
        self._transcript = job.transcript
        self._page = PageWitness(tab.page)
        self._wire: WireWitness | None = None
        self._was_busy = False
        if hooks := site.tapped:
            self._wire = tab.tap.sink = WireWitness(
                new_decoder(hooks.format), job, tab.link.changed.notify
            )
        job.transcript.capture = "wire" if self._wire else "page"

    @property
    def announced_images(self) -> int:
        return self._wire.end.images if self._wire and isinstance(self._wire.end, Finished) else 0

    @property
    def strayed(self) -> bool:
        return self._job.sent != "no" and bool(self.whereabouts and self.whereabouts.strayed)

    async def run(self, whereabouts: Whereabouts) -> None:
        end_checked = False
        last_seen, since = None, 0.0
        sent = self._job.sent
        while True:
            self.weigh_evidence_of_sending()
            if whereabouts.note() or sent != self._job.sent:
                sent = self._job.sent
                await self._job.save()
                continue
            if self.strayed and await self._follow_wire_alone():
                return
            if self._wire and isinstance(self._wire.end, Finished) and not end_checked:
                end_checked = True
                if await self._accept_wire(self._wire, self._wire.end):
                    return
            self._follow_page()
            await raise_if_refused(self._tab, self._site, self._wire)
            if self._wire_has_stalled() and not self._tab.page.mirroring:
                await self._tab.page.mirror()
                continue
            signs = self._signs()
            seen = (signs, self._tab.page.revision, self._transcript.text.length)
            if seen != last_seen:
                last_seen, since = seen, trio.current_time()
            patience, outcome = ending(signs)
            patience = max(patience, self._site.quiet_s)
            if trio.current_time() < since + patience:
                await self._tab.link.next_change(since + patience)
            elif not self._tab.tap.adopt_unfinished():
                await self._conclude(outcome)
                return

    async def catch_up(self) -> None:
        """After a stop, take what the page has drawn by now, unless the answer was whole."""
        if self._tab.page.mirroring and not (self.strayed or self._job.is_over):
            await self._tab.page.refresh()
            self._follow_page()

    def weigh_evidence_of_sending(self) -> None:
        if self._job.sent == "no" and not self._tab.tap.gate.released:
            return
        tap = self._tab.tap
        state = PageState() if self.strayed else self._tab.page.state
        self._was_busy |= state.busy
        own = [response for response in tap.responses if response.role in ("send", "carrier")]
        if tap.gate.withheld and not tap.gate.released:
            self._job.not_sent()
        elif (
            any(r.status and (r.role == "send" or r.streamed or r.refused) for r in own)
            or state.sure
        ):
            self._job.sent = "yes"
        elif any(response.broken for response in own):
            self._job.sent = "unknown"
        elif tap.gate.released or self._was_busy or self._transcript.text or self._page.text:
            self._job.sent = "yes"

    def generation_is_over(self, *, pressed: bool = False, waited: bool = False) -> bool:
        """With no sign of work, that depends on whether the stop control has had its time."""
        self.weigh_evidence_of_sending()
        wire = self._wire
        if self._job.sent == "no" or (wire and wire.has_answered):
            return True
        self._follow_page()
        state, delivery = self._tab.page.state, self._delivery()
        if wire and isinstance(wire.end, Refused) and not state.busy:
            return True
        if state.busy or delivery is Delivery.OPEN:
            return False
        closed = delivery is Delivery.CLOSED and (self._was_busy or (waited and state.sure))
        return pressed or closed or state.done or delivery is Delivery.REFUSED

    async def _follow_wire_alone(self) -> bool:
        """While the page shows something else. False if it comes back before the answer ends."""
        wire, document = self._wire, self._job.place.document
        while not await self._tab.link.until(
            lambda: not self.strayed or (wire and wire.end), STRAY_S
        ):
            flowing = any(
                r.closed_at is None and r.role != "follower" for r in self._tab.tap.responses
            )
            if not (wire and wire.leads and flowing and self._tab.page.state.document == document):
                raise TabMoved(self._site)
        if not self.strayed:
            return False
        if wire and isinstance(wire.end, Refused):
            raise explain(self._site.name, wire.end)
        if not (wire and isinstance(wire.end, Finished) and wire.leads and wire.said.text):
            raise TabMoved(self._site)
        if wire.end.doubtful or wire.end.images:
            raise TabMoved(self._site)
        self._job.truncated = wire.end.truncated
        return True

    async def _accept_wire(self, wire: WireWitness, end: Finished) -> bool:
        """Take the wire's finished answer, unless it is empty or the page shows more."""
        page = self._tab.page
        text = str(wire.said.text)
        if not (text.strip() or end.images):
            return False
        if end.doubtful:
            await self._tab.link.until(lambda: page.state.done and not page.state.busy, DOUBT_S)
        look = None
        with suppress(SiteChanged):
            await self._tab.drawing.catch_up()
            look = await page.last_look()
        passages = look.passages if look else []
        if text.strip() and not self.strayed and wire_lacks(passages, text):
            self._let_page_lead("WIRE_INCOMPLETE")
            return False
        if text.strip() and not (passages or self.strayed):
            await self._suspect_answer_hook(wire)
        for code in _FALLBACKS:
            self._transcript.warnings.pop(code, None)
        self._transcript.capture = "wire"
        self._transcript.show(text, str(wire.said.reasoning), wire.said.sources)
        self._job.truncated = end.truncated
        self.last_look = look if passages and not end.images else None
        return True

    async def _suspect_answer_hook(self, wire: WireWitness) -> None:
        """The page may simply be behind, and a healthy turn must not wait to find out."""
        drifted = "SELECTOR_DRIFT" in self._transcript.warnings
        if drifted or trio.current_time() > wire.began_at + DRAWN_WITHIN_S:
            page = self._tab.page
            if not await self._tab.link.until(lambda: page.state.answered, DOUBT_S * drifted / 2):
                self._transcript.warn_of_drift(self._site.name, "page.answer")

    def _wire_has_stalled(self) -> bool:
        wire = self._wire
        if wire is None or wire.unreadable or wire.end or not wire.leads:
            return True
        if not wire.said.text:
            return self._tab.page.state.answered
        if wire.continues:
            return not self._tab.page.state.busy and self._was_busy
        return self._delivery() is not Delivery.OPEN

    def _follow_page(self) -> None:
        if self.strayed:
            return
        wire, state = self._wire, self._tab.page.state
        self._page.read(wire.said.sources if wire else [])
        if not state.sure or not (self._page.text or self._page.reasoning):
            return
        if wire and isinstance(wire.end, Refused):
            return  # The page shows the refusal as if it were an answer.
        if wire and wire.leads and self._wire_has_stalled() and self._page.text:
            if wire.unreadable or not wire.said.text:
                self._let_page_lead("WIRE_UNREADABLE")
            elif wire_lacks(str(self._page.text).split("\n\n"), str(wire.said.text)):
                self._let_page_lead("WIRE_INCOMPLETE")
        if not (wire and wire.leads):
            self._job.enter("answering")
            self._page.show_on(self._transcript)

    def _let_page_lead(self, code: str) -> None:
        assert self._wire is not None
        self._wire.leads = False
        self._transcript.capture = "page"
        self._transcript.warn(code, f"{_FALLBACKS[code]}, so the answer was read from the page.")

    def _delivery(self) -> Delivery:
        wire = self._wire
        if wire and wire.has_answered:
            return Delivery.CLOSED
        delivery = judge(self._tab.tap.responses, self._page)
        if wire and wire.continues and not wire.end and not wire.unreadable:
            return delivery if delivery is Delivery.OPEN else Delivery.FOLLOWING
        may_go_on = self._site.wire and self._site.wire.sockets and self._site.page.done
        if may_go_on and delivery is Delivery.CLOSED and not self._tab.page.state.done:
            return Delivery.NONE  # The rest may come over a socket.
        return delivery

    def _signs(self) -> Signs:
        state = self._tab.page.state
        from_wire = bool(self._wire and self._wire.said.text)
        return Signs(
            delivery=self._delivery(),
            sent=self._job.sent == "yes",
            answer=from_wire or self._page_has_answer(),
            sure=from_wire or state.sure or bool(state.images),
            covered=state.composer == "covered" or bool(state.notice),
            busy=state.busy,
            was_busy=self._was_busy,
            done=state.done if self._site.page.done else None,
        )

    def _page_has_answer(self) -> bool:
        state = self._tab.page.state
        return bool(state.images or (state.answered and self._page.text))

    async def _conclude(self, outcome: Outcome) -> None:
        name, wire = self._site.name, self._wire
        if outcome is Outcome.REFUSED:
            raise http_error(self._tab, self._site)
        if outcome is Outcome.NO_ANSWER:
            raise no_answer(self._tab, self._site, self._job)
        if outcome is Outcome.CUT and not self._transcript.text:
            raise SiteError(f"{name}: the connection broke before any answer. Look at the site.")
        await self._tab.page.mirror()
        self._follow_page()
        unended = wire is not None and wire.leads and bool(wire.said.text)
        if (
            outcome is Outcome.CUT
            or not self._page_has_answer()
            or (unended and outcome is Outcome.UNMARKED)
        ):
            self._job.truncated = True
            self._transcript.warn("STREAM_CUT", "The site's stream ended before the answer did.")
            return
        if wire and wire.leads:
            self._let_page_lead("WIRE_NO_END" if unended else "WIRE_UNREADABLE")
        self._page.show_on(self._transcript)
        if wire and isinstance(wire.end, Finished):
            self._job.truncated = wire.end.truncated
        if outcome is not Outcome.COMPLETE:
            self._transcript.warn_of_inferred_end()
        await complete_sources(self._tab, self._job, from_wire=bool(wire and wire.said.sources))
