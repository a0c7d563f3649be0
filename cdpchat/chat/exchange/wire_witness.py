"""The first witness: the site's decoder, fed by the tap."""

import math
from collections.abc import Callable
from typing import Self

import trio

from cdpchat._trace import describe_bug
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.responses import Response
from cdpchat.browser.tab import Tab
from cdpchat.chat.context import TurnContext
from cdpchat.chat.transcript import Transcript
from cdpchat_drivers.events import (
    Continues,
    Finished,
    Located,
    ReasoningDelta,
    ReasoningReplace,
    Refused,
    SourcesUpdate,
    TextDelta,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import BodyReader, Decoder, WireError

_CONTENT = (TextDelta, TextReplace, ReasoningDelta, ReasoningReplace, SourcesUpdate)


class WireWitness:
    """The answer as the site's stream tells it.

    It keeps its own account in `said`, and passes it on to the caller while it `leads`. If the
    decoder fails in any way, the stream is `unreadable`, and the page has to take the lead.
    """

    def __init__(
        self, decoder: GuardedDecoder, turn: TurnContext, wake: Callable[[], None]
    ) -> None:
        self.said = Transcript()
        self.began_at = math.inf  # When its text began.
        self.leads = True
        self.unreadable = False
        self.continues = False
        self.end: Finished | Refused | None = None
        self._decoder = decoder
        self._turn = turn
        self._wake = wake
        self._has_told_of_press = False
        self._readers: dict[Response, BodyReader] = {}

    @classmethod
    def listen(cls, tab: Tab, site: Site, turn: TurnContext) -> Self | None:
        """Start on the tab's traffic, unless the site is read from its page."""
        turn.transcript.capture = "wire" if site.tapped else "page"
        if site.tapped is None:
            return None
        decoder = GuardedDecoder(site.tapped, turn.trace)
        tab.tap.sink = witness = cls(decoder, turn, tab.link.changed.notify)
        return witness

    @property
    def has_answered(self) -> bool:
        return isinstance(self.end, Finished) and bool(self.said.text or self.end.images)

    def opened(self, response: Response) -> None:
        def open_reader(decoder: Decoder) -> list[WireEvent]:
            self._readers[response] = decoder.open(response.request)
            return []

        self._decode(response, open_reader)

    def missed(self, response: Response) -> None:
        self.unreadable = True

    def received(self, response: Response, data: bytes) -> None:
        if (reader := self._readers.get(response)) is not None:
            self._decode(response, lambda _: reader.feed(data))

    def closed(self, response: Response) -> None:
        if (reader := self._readers.pop(response, None)) is not None:
            self._decode(response, lambda _: reader.close())
            if response.closed_in_order:
                self._decode(response, lambda decoder: decoder.closed_in_order(response.request))

    def socket_send(self, data: bytes, *, ours: bool) -> None:
        def tell(decoder: Decoder) -> list[WireEvent]:
            decoder.socket_send(data, ours=ours)
            return [Continues()] * ours

        if not self._decoder.crashed:
            self._decode(None, tell)

    def socket_frame(self, data: bytes) -> None:
        if not self._decoder.crashed:
            self._decode(None, lambda decoder: decoder.socket_frame(data))

    def _decode(
        self, response: Response | None, step: Callable[[Decoder], list[WireEvent]]
    ) -> None:
        refused = response is not None and response.refused
        # Only the send's own failure is the turn's: a page has other ways to resume.
        is_send = response is not None and response.role == "send"

        def take_all(decoder: Decoder) -> None:  # A malformed event is the decoder's fault too.
            if self._turn.state.may_be_sent and not self._has_told_of_press:
                self._has_told_of_press = True
                decoder.pressed()
            for event in step(decoder):
                if not refused or (is_send and isinstance(event, Refused)):
                    self._take(event)

        try:
            self._decoder.run(take_all)
        except WireError as error:
            self._turn.trace("wire: unreadable, at %s", describe_bug(error)[1][-1])
            if response:
                self._readers.pop(response, None)
            self.unreadable |= self._decoder.crashed or not refused
            self._wake()

    def _take(self, event: WireEvent) -> None:
        turn = self._turn
        if not turn.state.may_be_sent:
            return  # It is about an earlier turn.
        if isinstance(event, _CONTENT):
            self.said.apply(event)
            if self.leads:
                turn.transcript.apply(event)
            if self.began_at == math.inf and self.said.text:
                self.began_at = trio.current_time()
                turn.trace("wire: the first text")
        elif isinstance(event, Finished | Refused):
            turn.trace(
                "wire: %s", event if isinstance(event, Finished) else f"refused, {event.code}"
            )
            self.end = self.end or event
            self._wake()
        elif isinstance(event, Continues):
            self.continues = True
        else:
            turn.transcript.apply(event)
            if isinstance(event, Located):
                self._wake()
