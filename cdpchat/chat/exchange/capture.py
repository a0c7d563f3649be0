"""Following the answer with both witnesses, each checking the other, until the turn is over."""

from contextlib import suppress

import trio

from cdpchat.browser.page import PageState
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import LastLook
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.delivery import Delivery, judge
from cdpchat.chat.exchange.ended import Closing, judge_end, lies_elsewhere
from cdpchat.chat.exchange.ending import Outcome, Signs
from cdpchat.chat.exchange.failures import http_error, no_answer, raise_if_refused
from cdpchat.chat.exchange.following import follow
from cdpchat.chat.exchange.limits import limit_shown, only_repeats
from cdpchat.chat.exchange.location import Location, TabMoved
from cdpchat.chat.exchange.notices import complete_sources
from cdpchat.chat.exchange.page_witness import PageWitness, beyond_the_wire
from cdpchat.chat.exchange.refusals import explain, refusal_for_wall
from cdpchat.chat.exchange.stopping import Stage, press_stop
from cdpchat.chat.exchange.wire_witness import WireWitness
from cdpchat.chat.state import End, Send, SendEvidence, Sending, judge_sending
from cdpchat.errors import SiteChanged, SiteError
from cdpchat_drivers.agreement import wire_lacks
from cdpchat_drivers.events import Finished, Refused, WarningCode
from cdpchat_drivers.markdown import Findings
from cdpchat_drivers.omissions import without_notes
from cdpchat_drivers.site import Site

DOUBT_S = 2.0
DRAWN_WITHIN_S = 5.0
STRAY_S = 1.5  # A page may change its address a moment before its thread.
DRAWN_LATE_S = 1.0  # And draw the last of a socket's text after it has closed.

_FALLBACKS: dict[WarningCode, str] = {
    "WIRE_UNREADABLE": "The site's stream held no answer that we could read",
    "WIRE_INCOMPLETE": "The page showed text that the site's stream lacked",
    "WIRE_NO_END": "The site's stream gave no end signal",
}


class Capture:
    """Gets a running turn's answer into its transcript, and tells how it ended.

    The wire leads while it makes sense, since it has the exact Markdown and an end signal. The page
    checks it, and takes the lead if the wire fails, stalls, or lacks what the page shows.
    """

    def __init__(
        self, tab: Tab, site: Site, turn: TurnContext, location: Location, wire: WireWitness | None
    ) -> None:
        self.last_look: LastLook | None = None  # Only if the page has no more to tell.
        self._tab, self._site, self._turn, self._location = tab, site, turn, location
        self._transcript = turn.transcript
        self._wire = wire
        self._page = PageWitness(tab.page)
        self._limit: str | None = None  # The words of a usage limit that the page has shown.
        self._unfinished = ""
        self._beyond_wire = Findings()
        self._heard = 0  # How much of the answer had come before the page loaded again.
        self._was_busy = self._was_sure = self._end_checked = self._likely_sent = False

    @property
    def announced_images(self) -> int:
        end = self._signalled_end
        return end.images if end else 0

    @property
    def findings(self) -> Findings:
        """What the page shows that the answer lacks, whichever witness gave that."""
        return self._page.findings if self._transcript.capture == "page" else self._beyond_wire

    async def run(self) -> End:
        """Call after the press. Raises if the site refuses, or gives no answer."""
        if outcome := await follow(self._tab, self._site, self._look):
            return await self._conclude(outcome)
        return self._judge_end(None)

    async def stop(self) -> bool:
        """Stop the generation, and say whether it is over."""
        return not self._location.strayed and await press_stop(self._tab, self._site, self._is_over)

    async def catch_up(self) -> None:
        """After a stop, take what the page has drawn by now, unless the answer was whole."""
        page = self._tab.page
        if page.mirroring and not (self._location.strayed or self._turn.state.is_finished):
            await page.refresh()
            await self._follow_page()

    def weigh_sending(self, *, final: bool = False) -> None:
        """Move the turn's state on, if there is now proof that the press did or did not send."""
        state = self._turn.state
        if not state.may_be_sent:
            return
        verdict = judge_sending(self._evidence_of_sending())
        self._likely_sent = verdict is Sending.LIKELY
        if Send.UNKNOWN in state and verdict is Sending.DISPROVED:
            self._turn.not_sent()
        elif verdict is Sending.PROVED or (final and self._likely_sent):
            state.confirmed()

    @property
    def _signalled_end(self) -> Finished | None:
        return self._wire.end if self._wire and isinstance(self._wire.end, Finished) else None

    @property
    def _seems_sent(self) -> bool:
        return self._likely_sent or Send.YES in self._turn.state

    def _evidence_of_sending(self) -> SendEvidence:
        gate, responses = self._tab.tap.gate, self._tab.tap.responses
        page = PageState() if self._location.strayed else self._tab.page.state
        self._turn.user_stopped |= self._tab.page.state.user_stopped
        self._was_busy |= page.busy
        self._was_sure |= page.sure
        sends, carriers = ([r for r in responses if r.role == role] for role in ("send", "carrier"))
        return SendEvidence(
            kept_back=gate.kept_back,
            may_withhold=gate.may_withhold,
            acknowledged=any(r.status for r in sends),
            answered=self._was_sure
            or any(r.status and (r.streamed or r.refused) for r in carriers),
            broken=any(r.broken for r in (*sends, *carriers)),
            active=bool(
                gate.released or self._was_busy or self._transcript.text or self._page.text
            ),
        )

    async def _look(self) -> tuple[Signs, object] | None:
        while not await self._wire_has_settled_it():
            if self._wire_has_stalled() and not self._tab.page.mirroring:
                await self._tab.page.mirror()
            await self._follow_page()
            # The tab may have strayed meanwhile, and another page's walls are not ours.
            if not self._location.strayed:
                if not self._turn.user_stopped:  # A site may report that as a failure of its own.
                    await raise_if_refused(self._tab, self._site, self._wire)
                return self._signs(), (self._tab.page.revision, self._transcript.text.length)
        return None

    async def _wire_has_settled_it(self) -> bool:
        """Store what is new of the turn, and say whether the wire's finished answer stands."""
        turn, sent = self._turn, self._turn.state.sent
        self.weigh_sending()
        if self._location.note() or sent != turn.state.sent:
            await turn.save()
        if self._location.strayed and await self._follow_wire_alone():
            return True
        if self._wire and (end := self._signalled_end) and not self._end_checked:
            self._end_checked = True
            return await self._accept_wire(self._wire, end)
        return False

    async def _is_over(self, stage: Stage) -> bool:
        """Whether the site has finished.

        The stop control can appear late, so an idle page counts only after we have waited for it.
        """
        self.weigh_sending()
        wire = self._wire
        if not self._turn.state.may_be_sent or (wire and wire.has_answered):
            return True
        await self._follow_page()
        state, delivery = self._tab.page.state, self._delivery()
        if wire and isinstance(wire.end, Refused) and not state.busy:
            return True
        if state.busy or delivery is Delivery.OPEN:
            return False
        idle = self._was_busy or (stage == "no-control" and state.sure)
        closed = delivery is Delivery.CLOSED and idle
        return stage == "pressed" or closed or state.done or delivery is Delivery.REFUSED

    async def _follow_wire_alone(self) -> bool:
        """While the page shows something else. False if it comes back before the answer ends."""
        wire, location, document = self._wire, self._location, self._turn.place.document
        self._turn.trace("page: it no longer shows our conversation")
        size = sum(response.size for response in self._tab.tap.responses)
        while not await self._tab.link.until(
            lambda: not location.strayed or (wire and wire.end), STRAY_S
        ):
            responses = self._tab.tap.responses
            flowing = any(r.closed_at is None and r.role != "follower" for r in responses)
            flowing &= self._tab.page.state.document == document
            before, size = size, sum(response.size for response in responses)
            # An app that keeps its chats in the browser stores an answer only once it has ended.
            if not ((wire and wire.leads and not wire.unreadable and flowing) or size > before):
                await self._give_up_tab(flowing=flowing)
        if not location.strayed:
            return False
        if wire and isinstance(wire.end, Refused):
            raise explain(self._site.name, wire.end)
        if not (wire and isinstance(wire.end, Finished) and wire.leads and wire.said.text):
            raise TabMoved(self._site)
        if wire.end.doubtful or wire.end.images:
            raise TabMoved(self._site)
        return True

    async def _give_up_tab(self, *, flowing: bool) -> None:
        """Raise, unless the page may yet tell the address of a conversation that has none."""
        self.weigh_sending()
        if self._turn.place.url or self._turn.temporary or await self._location.look_for_leads():
            raise TabMoved(self._site)
        if not (flowing and judge(self._tab.tap.responses, self._page) is Delivery.OPEN):
            await trio.sleep(STRAY_S)  # A site lists a new chat when its reply has ended.
            await self._location.look_for_leads()
            raise TabMoved(self._site)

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
        passages, strayed = look.passages if look else [], self._location.strayed
        if look and not strayed:
            self._unfinished = look.unfinished
            self._beyond_wire = await beyond_the_wire(look.blocks, text, page.state)
        # A page in doubt never outranks an answer that came by our own request.
        if text.strip() and page.state.sure and not strayed and wire_lacks(passages, text):
            self._let_page_lead("WIRE_INCOMPLETE")
            return False
        if text.strip() and not (passages or strayed):
            await self._suspect_answer_selector(wire)
        self._transcript.withdraw(*_FALLBACKS)
        self._transcript.capture = "wire"
        self._transcript.show(text, str(wire.said.reasoning), wire.said.sources)
        self.last_look = look if passages and not end.images else None
        return True

    async def _suspect_answer_selector(self, wire: WireWitness) -> None:
        """The page may simply be behind, and a healthy turn must not wait to find out."""
        drifted = bool(self._turn.drifted)
        if drifted or trio.current_time() > wire.began_at + DRAWN_WITHIN_S:
            page = self._tab.page
            if not await self._tab.link.until(lambda: page.state.answered, DOUBT_S * drifted / 2):
                self._turn.do_without("page.answer")

    def _wire_has_stalled(self) -> bool:
        wire = self._wire
        if wire is None or wire.unreadable or wire.end or not wire.leads:
            return True
        if not wire.said.text:
            return self._tab.page.state.answered
        if wire.continues:
            return not self._tab.page.state.busy and self._was_busy
        return self._delivery() is not Delivery.OPEN

    async def _follow_page(self) -> None:
        if self._location.strayed:
            return
        wire, state = self._wire, self._tab.page.state  # The state that goes with what is read.
        await self._page.read(wire.said.sources if wire else [])
        if not state.sure or not (self._page.text or self._page.reasoning):
            return
        if wire and isinstance(wire.end, Refused):
            return  # The page shows the refusal as if it were an answer.
        if wire and wire.leads and self._wire_has_stalled() and self._page.text:
            if wire.unreadable or not wire.said.text:
                self._let_page_lead("WIRE_UNREADABLE")
            elif wire_lacks(without_notes(str(self._page.text)).split("\n\n"), str(wire.said.text)):
                self._let_page_lead("WIRE_INCOMPLETE")
        if not (wire and wire.leads):
            self._turn.enter("answering")
            self._page.show_on(self._transcript)

    def _let_page_lead(self, code: WarningCode) -> None:
        assert self._wire is not None
        self._wire.leads = False
        self._transcript.capture = "page"
        self._transcript.warn(code, f"{_FALLBACKS[code]}, so the answer was read from the page.")

    def _delivery(self) -> Delivery:
        wire = self._wire
        if wire and wire.has_answered:
            return Delivery.CLOSED
        state = self._tab.page.state
        settled = state.done or (self._was_busy and not state.busy)
        delivery = judge(self._tab.tap.responses, self._page, settled=settled)
        if wire and wire.continues and not wire.end and not wire.unreadable:
            return delivery if delivery is Delivery.OPEN else Delivery.FOLLOWING
        is_over = delivery in (Delivery.NONE, Delivery.CLOSED) and not self._page.text
        if is_over and wire and wire.said.reasoning and not wire.said.text:
            return Delivery.CLOSED  # It had no text by which to know the response.
        may_go_on = self._site.wire and self._site.wire.sockets and self._site.page.done
        if may_go_on and delivery is Delivery.CLOSED and not state.done:
            return Delivery.NONE  # The rest may come over a socket.
        return delivery

    def _signs(self) -> Signs:
        state = self._tab.page.state
        from_wire = bool(self._wire and self._wire.said.text)
        shown = limit_shown(state)
        if shown is not None or state.busy:  # A toast may go before we have done waiting.
            self._limit = shown
        # A site may draw its notice as if it were the answer.
        is_notice = self._limit is not None and only_repeats(
            str(self._transcript.text), self._limit
        )
        delivery, stand_in = self._delivery(), state.stand_in
        if delivery is not Delivery.LOST:
            self._heard = self._transcript.text.length
        # The stream may bring the whole answer, though the page has crashed.
        heard = self._wire and self._wire.leads and delivery is Delivery.OPEN
        return Signs(
            delivery=delivery,
            sent=self._seems_sent,
            answer=bool(state.images)
            or (state.elsewhere and self._lies_elsewhere())
            or ((from_wire or self._page_has_answer()) and not is_notice),
            sure=from_wire or state.sure or bool(state.images) or state.elsewhere,
            covered=state.composer == "covered" or bool(state.notice),
            busy=state.busy,
            was_busy=self._was_busy,
            done=state.done if self._site.page.done else None,
            limited=self._limit is not None,
            interrupted=self._turn.user_stopped,
            gave_up=(stand_in is not None and stand_in.kind != "other")
            or (delivery is Delivery.CLOSED and self._only_thought()),
            empty_page=state.empty_page.sign if state.empty_page and not heard else None,
        )

    def _lies_elsewhere(self) -> bool:
        """Whether all of the answer is in a card that we cannot read."""
        told = str(self._transcript.text) or str(self._page.text)
        return lies_elsewhere(told) if told else self._tab.page.state.elsewhere

    def _page_has_answer(self) -> bool:
        state = self._tab.page.state
        return bool(state.images or (state.answered and self._page.text))

    async def _conclude(self, outcome: Outcome) -> End:
        tab, name, wire = self._tab, self._site.name, self._wire
        if outcome is Outcome.REFUSED:
            raise http_error(tab, self._site)
        if outcome is Outcome.LIMITED:
            raise explain(name, refusal_for_wall("limit", self._limit or ""))
        if outcome is Outcome.NO_ANSWER:
            raise no_answer(
                tab.page.state, self._site, sent=self._seems_sent, only_thought=self._only_thought()
            )
        if outcome is Outcome.CUT and not self._transcript.text:
            what = (
                "it was stopped in the browser"
                if self._turn.user_stopped
                else "the connection broke"
            )
            raise SiteError(f"{name}: {what} before any answer. Look at the site.")
        await tab.page.mirror()
        with suppress(SiteChanged):
            self._unfinished = (await tab.page.last_look()).unfinished
        await self._follow_page()
        if self._lies_elsewhere() and not tab.page.state.images:
            if not self._transcript.text:
                self._transcript.capture = "page"
                self._page.show_on(self._transcript)
            return End.CUT  # The warning on that card says what is missing.
        if not self._page_has_answer():
            outcome = Outcome.CUT
        unended = wire is not None and wire.leads and bool(wire.said.text)
        end = self._judge_end(outcome, unsignalled=unended)
        if end is End.CUT and (unended or outcome is Outcome.CUT):
            return end
        if wire and wire.leads:
            self._let_page_lead("WIRE_NO_END" if unended else "WIRE_UNREADABLE")
        self._page.show_on(self._transcript)
        if end is End.INFERRED:
            self._transcript.warn_of_inferred_end()
        await complete_sources(tab, self._transcript, from_wire=bool(wire and wire.said.sources))
        return end

    def _only_thought(self) -> bool:
        """Whether the turn is known to have had no answer, and not merely none that we found."""
        wire = self._wire
        heard = wire is not None and not wire.unreadable and bool(wire.said.reasoning)
        return heard or bool(self._page.reasoning)

    def _judge_end(self, outcome: Outcome | None, *, unsignalled: bool = False) -> End:
        tap, signalled, state = self._tab.tap, self._signalled_end, self._tab.page.state
        page = PageState() if self._location.strayed else state
        at_limit = tap.sockets.at_limit or any(response.at_limit for response in tap.responses)
        verdict = judge_end(
            Closing(
                outcome=outcome,
                unsignalled=unsignalled,
                cut_short=signalled.truncated if signalled else at_limit,
                broke_off=self._broke_off(),
                user_stopped=self._turn.user_stopped or state.user_stopped,
                user_sent=page.followed,
                mark=self._unfinished,
                code_has_gap=outcome is not None and self._page.findings.code_has_gap,
                awaits_approval=page.stand_in is not None and page.stand_in.kind == "approval",
            )
        )
        if verdict.why:
            self._transcript.warn("STREAM_CUT", verdict.why)
        return verdict.end

    def _broke_off(self) -> bool:
        delivery, broke_at = self._delivery(), self._tab.tap.sockets.broke_at
        if delivery is Delivery.NONE and broke_at:
            return self._page.changed_at < broke_at + DRAWN_LATE_S
        return delivery is Delivery.LOST and len(self._page.text) <= self._heard
