"""Following a running turn until it is over."""

from contextlib import suppress

import trio

from cdpchat.browser.page import PageState
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import LastLook
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.delivery import Delivery, judge, lacks, says_cut, says_whole
from cdpchat.chat.exchange.ended import Closing, judge_end, lies_elsewhere
from cdpchat.chat.exchange.ending import Outcome, Signs
from cdpchat.chat.exchange.failures import http_error, no_answer, raise_if_refused
from cdpchat.chat.exchange.following import follow
from cdpchat.chat.exchange.limits import limit_shown, only_repeats
from cdpchat.chat.exchange.location import Location, TabMoved
from cdpchat.chat.exchange.notices import complete_sources
from cdpchat.chat.exchange.refusals import explain, refusal_for_wall
from cdpchat.chat.exchange.stopping import Stage, press_stop
from cdpchat.chat.exchange.wire_witness import WireWitness
from cdpchat.chat.exchange.witnesses import Witnesses
from cdpchat.chat.state import End, Send, SendEvidence, Sending, judge_sending
from cdpchat.errors import SiteChanged, SiteError
from cdpchat_drivers.events import Finished, Refused
from cdpchat_drivers.findings import Findings
from cdpchat_drivers.site import Site

STRAY_S = 1.5  # A page may change its address a moment before its thread.
DRAWN_LATE_S = 1.0  # A page may draw the last of a socket's text after it has closed.


class Capture:
    """Tells whether a running turn was sent, when it is over, and how it ended."""

    def __init__(
        self, tab: Tab, site: Site, turn: TurnContext, location: Location, wire: WireWitness | None
    ) -> None:
        self._tab, self._site, self._turn, self._location = tab, site, turn, location
        self._transcript = turn.transcript
        self._witnesses = Witnesses(tab, site, turn, location, wire)
        self._wire, self._page = wire, self._witnesses.page
        self._limit: str | None = None  # The words of a usage limit that the page has shown.
        self._heard = 0  # How much of the answer had come before the page loaded again.
        self._stopped_in: dict[float | None, bool] = {}  # By the user, in each document.
        self._was_sure = self._end_checked = self._likely_sent = False

    @property
    def announced_images(self) -> int:
        end = self._witnesses.signalled_end
        return end.images if end else 0

    @property
    def findings(self) -> Findings:
        return self._witnesses.findings

    @property
    def last_look(self) -> LastLook | None:
        return self._witnesses.last_look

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
            await self._witnesses.follow_page()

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
    def _seems_sent(self) -> bool:
        return self._likely_sent or Send.YES in self._turn.state

    def _evidence_of_sending(self) -> SendEvidence:
        gate, responses = self._tab.tap.gate, self._tab.tap.responses
        page = PageState() if self._location.strayed else self._tab.page.state
        self._note_users_stop()
        self._witnesses.seemed_busy |= page.seems_busy
        self._witnesses.was_busy |= page.busy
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
                gate.released
                or self._witnesses.was_busy
                or self._transcript.text
                or self._page.text
            ),
        )

    def _note_users_stop(self) -> None:
        """A press that only may be a stop is disproved if the answer goes on."""
        state = self._tab.page.state
        if state.user_stopped or not self._location.strayed:
            self._stopped_in[state.document] = state.user_stopped
        self._turn.user_stopped = any(self._stopped_in.values())

    async def _look(self) -> tuple[Signs, object] | None:
        while not await self._wire_has_settled_it():
            if self._witnesses.wire_has_stalled() and not self._tab.page.mirroring:
                await self._tab.page.mirror()
            await self._witnesses.follow_page()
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
        if self._wire and (end := self._witnesses.signalled_end) and not self._end_checked:
            is_accepted = await self._witnesses.accept_wire(self._wire, end)
            self._end_checked = self._witnesses.signalled_end is not None
            return is_accepted
        return False

    async def _is_over(self, stage: Stage) -> bool:
        """Whether the site has finished.

        The stop control can appear late, so an idle page counts only after we have waited for it.
        """
        self.weigh_sending()
        wire = self._wire
        if not self._turn.state.may_be_sent or (wire and wire.has_answered):
            return True
        await self._witnesses.follow_page()
        state, delivery = self._tab.page.state, self._witnesses.delivery()
        if wire and isinstance(wire.end, Refused) and not state.busy:
            return True
        if state.busy or delivery is Delivery.OPEN:
            return False
        idle = self._witnesses.was_busy or (stage == "no-control" and state.sure)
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
        delivery, stand_in = self._witnesses.delivery(), state.stand_in
        if delivery is not Delivery.LOST:
            self._heard = self._transcript.text.length
        # The stream may bring the whole answer, though the page has crashed.
        heard = self._wire and self._wire.leads and delivery is Delivery.OPEN
        at_work = state.busy or state.seems_busy
        in_doubt = state.user_stopped and not state.stop_is_sure and at_work
        return Signs(
            delivery=delivery,
            sent=self._seems_sent,
            answer=bool(state.images)
            or (state.elsewhere and self._lies_elsewhere())
            or ((from_wire or self._page_has_answer()) and not is_notice),
            sure=from_wire or state.sure or bool(state.images) or state.elsewhere,
            covered=state.composer == "covered" or bool(state.notice),
            busy=state.busy,
            was_busy=self._witnesses.was_busy,
            done=state.done if self._site.page.done else None,
            failed=delivery is Delivery.CLOSED and says_cut(self._tab.tap.responses, self._page),
            limited=self._limit is not None,
            seems_busy=state.seems_busy,
            interrupted=self._turn.user_stopped and not in_doubt,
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
        if not state.sure and lacks(self._tab.tap.responses, self._page, str(self._page.text)):
            return bool(state.images)  # Nothing ties that text to our prompt.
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
            look = await tab.page.last_look()
            self._witnesses.unfinished, self._witnesses.alarm = look.unfinished, look.alarm
            if look.last_line and lacks(tab.tap.responses, self._page, look.last_line):
                self._witnesses.alarm = look.last_line  # The page's words, and not the model's.
        await self._witnesses.follow_page()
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
            self._witnesses.let_page_lead("WIRE_NO_END" if unended else "WIRE_UNREADABLE")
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
        tap, signalled, state = self._tab.tap, self._witnesses.signalled_end, self._tab.page.state
        page = PageState() if self._location.strayed else state
        said_cut = tap.sockets.at_limit or says_cut(tap.responses, self._page)
        # Only a decoder that knows the stream's failures can vouch that there was none.
        vouched = None if self._witnesses.is_partial else signalled
        is_whole = vouched or (not signalled and says_whole(tap.responses, self._page))
        self._note_users_stop()
        verdict = judge_end(
            Closing(
                outcome=outcome,
                unsignalled=unsignalled,
                cut_short=bool(signalled and signalled.truncated) or (said_cut and not vouched),
                broke_off=self._broke_off(),
                user_stopped=self._turn.user_stopped,
                user_sent=page.followed,
                mark=self._witnesses.unfinished,
                alarm="" if is_whole else self._witnesses.alarm,
                code_has_gap=outcome is not None and self._page.findings.code_has_gap,
                awaits_approval=page.stand_in is not None and page.stand_in.kind == "approval",
            )
        )
        if verdict.why:
            self._transcript.warn("STREAM_CUT", verdict.why)
        return verdict.end

    def _broke_off(self) -> bool:
        if (
            self._witnesses.is_partial
            and self._wire
            and self._wire.said.text
            and not self._wire.end
        ):
            return True  # The page may have put an error of its own into the answer.
        delivery, sockets = self._witnesses.delivery(), self._tab.tap.sockets
        broke_at = sockets.broke_at or sockets.failed_at
        if delivery is Delivery.NONE and broke_at:
            return self._page.changed_at < broke_at + DRAWN_LATE_S
        return delivery is Delivery.LOST and len(self._page.text) <= self._heard
