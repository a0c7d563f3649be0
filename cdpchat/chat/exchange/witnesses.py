"""The two witnesses together: each checks the other, and one of them supplies the answer."""

from contextlib import suppress

import trio

from cdpchat.browser.bodies import TOO_OLD
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import LastLook
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.delivery import Delivery, judge
from cdpchat.chat.exchange.location import Location
from cdpchat.chat.exchange.page_witness import PageWitness, beyond_the_wire
from cdpchat.chat.exchange.wire_witness import WireWitness
from cdpchat.errors import SiteChanged
from cdpchat_drivers.agreement import opens_with_more, wire_lacks
from cdpchat_drivers.events import Finished, Refused, WarningCode
from cdpchat_drivers.findings import Findings
from cdpchat_drivers.omissions import without_notes
from cdpchat_drivers.site import Site

DOUBT_S = 2.0
DRAWN_WITHIN_S = 5.0

_FALLBACKS: dict[WarningCode, str] = {
    "WIRE_UNREADABLE": "The site's stream held no answer that we could read",
    "WIRE_INCOMPLETE": "The page showed text that the site's stream lacked",
    "WIRE_NO_END": "The site's stream gave no end signal",
}


class Witnesses:
    """Gets a running turn's answer into its transcript, from whichever witness leads.

    The wire leads while it makes sense, since it has the exact Markdown and an end signal. The page
    checks it, and takes the lead if the wire fails, stalls, or lacks what the page shows.
    """

    def __init__(
        self, tab: Tab, site: Site, turn: TurnContext, location: Location, wire: WireWitness | None
    ) -> None:
        self.wire, self.page = wire, PageWitness(tab.page)
        self.last_look: LastLook | None = None  # Only if the page has no more to tell.
        self.unfinished = ""  # The page's words on an answer that was stopped, or can be continued.
        self.alarm = ""  # Its words on a failure during the turn.
        self.was_busy = self.seemed_busy = False
        self._tab, self._site, self._turn, self._location = tab, site, turn, location
        self._transcript = turn.transcript
        self._beyond_wire = Findings()

    @property
    def findings(self) -> Findings:
        """What the page shows that the answer lacks, whichever witness gave that."""
        return self.page.findings if self._transcript.capture == "page" else self._beyond_wire

    @property
    def signalled_end(self) -> Finished | None:
        """What a partial description takes for the end may be that of a step. The page knows."""
        state = self._tab.page.state
        if self.is_partial and (state.busy or state.seems_busy) and not self._location.strayed:
            return None
        return self.wire.end if self.wire and isinstance(self.wire.end, Finished) else None

    @property
    def is_partial(self) -> bool:
        return self._site.tapped is not None and self._site.tapped.is_partial

    async def accept_wire(self, wire: WireWitness, end: Finished) -> bool:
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
        if self.signalled_end is None:
            return False
        if look and not strayed:
            self.unfinished, self.alarm = look.unfinished, look.alarm
            self._beyond_wire = await beyond_the_wire(look.blocks, text, page.state)
        # A page in doubt never outranks an answer that came by our own request.
        if text.strip() and page.state.sure and not strayed and wire_lacks(passages, text):
            self.let_page_lead("WIRE_INCOMPLETE")
            return False
        if look and self.is_partial and not strayed and _is_misread(wire, look):
            self.let_page_lead("WIRE_INCOMPLETE")
            return False
        if text.strip() and not (passages or strayed):
            await self._suspect_answer_selector(wire)
        self._transcript.withdraw(*_FALLBACKS)
        self._transcript.capture = "wire"
        self._transcript.show(text, str(wire.said.reasoning), wire.said.sources)
        self.last_look = look if passages and not end.images else None
        return True

    async def follow_page(self) -> None:
        if self._location.strayed:
            return
        wire, state = self.wire, self._tab.page.state  # The state that goes with what is read.
        await self.page.read(wire.said.sources if wire else [])
        if not state.sure or not (self.page.text or self.page.reasoning):
            return
        if wire and isinstance(wire.end, Refused):
            return  # The page shows the refusal as if it were an answer.
        if wire and wire.leads and self.wire_has_stalled() and self.page.text:
            if wire.unreadable or not wire.said.text:
                self.let_page_lead("WIRE_UNREADABLE")
            elif wire_lacks(without_notes(str(self.page.text)).split("\n\n"), str(wire.said.text)):
                self.let_page_lead("WIRE_INCOMPLETE")
        if not (wire and wire.leads):
            self._turn.enter("answering")
            self.page.show_on(self._transcript)

    def let_page_lead(self, code: WarningCode) -> None:
        assert self.wire is not None
        self.wire.leads = False
        self._transcript.capture = "page"
        why = f"{_FALLBACKS[code]}, so the answer was read from the page."
        self._transcript.warn(code, TOO_OLD if self._tab.tap.bodies.browser_is_too_old else why)

    def delivery(self) -> Delivery:
        wire = self.wire
        if wire and wire.has_answered:
            return Delivery.CLOSED
        state = self._tab.page.state
        worked = self.was_busy or self.seemed_busy
        settled = state.done or (worked and not (state.busy or state.seems_busy))
        responses, acts = self._tab.tap.responses, self._tab.page.acts
        delivery = judge(responses, self.page, settled=settled, acts=acts)
        if wire and wire.continues and not wire.end and not wire.unreadable:
            return delivery if delivery is Delivery.OPEN else Delivery.FOLLOWING
        is_over = delivery in (Delivery.NONE, Delivery.CLOSED) and not self.page.text
        if is_over and wire and wire.said.reasoning and not wire.said.text:
            return Delivery.CLOSED  # It had no text by which to know the response.
        may_go_on = self._site.wire and self._site.wire.uses_sockets and self._site.page.done
        if may_go_on and delivery is Delivery.CLOSED and not state.done:
            return Delivery.NONE  # The rest may come over a socket.
        return delivery

    def wire_has_stalled(self) -> bool:
        wire = self.wire
        if wire is None or wire.unreadable or wire.end or not wire.leads:
            return True
        if not wire.said.text:
            return self._tab.page.state.answered
        if wire.continues:
            return not self._tab.page.state.busy and self.was_busy
        return self.delivery() is not Delivery.OPEN

    async def _suspect_answer_selector(self, wire: WireWitness) -> None:
        """The page may simply be behind, and a healthy turn must not wait to find out."""
        drifted = bool(self._turn.drifted)
        if drifted or trio.current_time() > wire.began_at + DRAWN_WITHIN_S:
            page = self._tab.page
            if not await self._tab.link.until(lambda: page.state.answered, DOUBT_S * drifted / 2):
                self._turn.do_without("page.answer")


def _is_misread(wire: WireWitness, look: LastLook) -> bool:
    """Whether the page tells apart citations or reasoning that a description knows nothing of."""
    if look.cites or (look.reasons and not wire.said.reasoning):
        return True
    return opens_with_more(look.passages, str(wire.said.text))
