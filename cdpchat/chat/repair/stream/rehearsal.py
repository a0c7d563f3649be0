"""Playing a probe's traffic through the gate and the decoder that a site file would give it."""

from cdpchat._trace import Trace
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.sendgate import Intent, SendGate
from cdpchat.browser.traffic import Moment
from cdpchat.chat.repair.stream.probe import Probe
from cdpchat.chat.repair.stream.words import tokens
from cdpchat.chat.transcript import Transcript
from cdpchat_drivers.agreement import same_prose
from cdpchat_drivers.events import Finished, Refused, WireEvent
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import BodyReader, Decoder, Request, WireError


def rehearse(site: Site, probe: Probe) -> bool:
    """Whether the stream gives the page's answer and its end, with no request held back."""
    assert site.wire is not None
    rehearsal, said = _Rehearsal(site, probe), Transcript()
    try:
        events = GuardedDecoder(site.wire, rehearsal.trace).run(rehearsal.play)
    except WireError:
        return False
    for event in events:
        if isinstance(event, Finished | Refused):
            text = str(said.text)
            # A site's own decoder adds citations and cards, which the page draws in its own way.
            is_same = tokens(text) == tokens(probe.shown) or (
                not site.wire.is_partial and same_prose(probe.shown.split("\n\n"), text)
            )
            return is_same and isinstance(event, Finished) and not rehearsal.gate.withheld
        said.apply(event)
    return False


class _Rehearsal:
    def __init__(self, site: Site, probe: Probe) -> None:
        self.trace = Trace(site.name)
        self.gate = SendGate(site, self.trace)
        self._probe = probe
        self._readers: dict[str, BodyReader] = {}

    def play(self, decoder: Decoder) -> list[WireEvent]:
        moments, requests = self._probe.moments, self._probe.requests
        later = {moment.request_id for moment in moments if moment.kind == "request"}
        for key in {moment.request_id for moment in moments} & requests.keys() - later:
            if self.gate.role(requests[key]) == "standing":
                self._readers[key] = decoder.open(requests[key])
        self.gate.open(Intent(self._probe.prompt))
        decoder.pressed()
        return [event for moment in moments for event in self._take(moment, decoder)]

    def _take(self, moment: Moment, decoder: Decoder) -> list[WireEvent]:
        key, reader = moment.request_id, self._readers.get(moment.request_id)
        match moment.kind:
            case "request":
                self._open(key, self._probe.requests[key], decoder)
            case "data" if reader:
                return reader.feed(moment.data)
            case "closed" if reader:
                return [*reader.close(), *decoder.closed_in_order(self._probe.requests[key])]
            case "frame-sent":
                ours = self.gate.claim_frame(Request("", moment.data))
                decoder.socket_send(moment.data, ours=ours)
            case "frame":
                return decoder.socket_frame(moment.data)
        return []

    def _open(self, key: str, request: Request, decoder: Decoder) -> None:
        role = self.gate.role(request)
        if role in ("resume", "standing") or (role == "send" and self.gate.claim(key, request)):
            self._readers[key] = decoder.open(request)
        self.gate.withheld |= not self.gate.lets_out(key, role)
