"""The first witness: the site's decoder, fed by the tap."""

import math
from collections.abc import Callable

import trio

from cdpchat.browser.responses import Response
from cdpchat.chat.job import Job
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
from cdpchat_drivers.wire import BodyReader, Decoder, WireError

_CONTENT = (TextDelta, TextReplace, ReasoningDelta, ReasoningReplace, SourcesUpdate)


class WireWitness:
    """Keeps its own account in `said`, and passes it on to the caller while it `leads`."""

    def __init__(self, decoder: Decoder, job: Job, wake: Callable[[], None]) -> None:
        self.said = Transcript()
        self.began_at = math.inf  # When its text began.
        self.leads = True
        self.unreadable = False
        self.continues = False
        self.end: Finished | Refused | None = None
        self._decoder = decoder
        self._job = job
        self._wake = wake
        self._readers: dict[Response, BodyReader] = {}

    @property
    def has_answered(self) -> bool:
        return isinstance(self.end, Finished) and bool(self.said.text or self.end.images)

    def opened(self, response: Response) -> None:
        self._readers[response] = self._decoder.open(response.request)

    def missed(self, response: Response) -> None:
        self.unreadable = True

    def received(self, response: Response, data: bytes) -> None:
        self._read(response, lambda reader: reader.feed(data))

    def closed(self, response: Response) -> None:
        self._read(response, lambda reader: reader.close())
        self._readers.pop(response, None)

    def socket_frame(self, data: bytes) -> None:
        for event in self._decoder.socket_frame(data):
            self._take(event)

    def _read(self, response: Response, step: Callable[[BodyReader], list[WireEvent]]) -> None:
        reader = self._readers.get(response)
        if reader is None:
            return
        try:
            events = step(reader)
        except WireError:
            del self._readers[response]
            self.unreadable |= not response.refused
            self._wake()
            return
        for event in events:
            # Only the send's own failure is the turn's: a page has other ways to resume.
            if not response.refused or (response.role == "send" and isinstance(event, Refused)):
                self._take(event)

    def _take(self, event: WireEvent) -> None:
        transcript = self._job.transcript
        if self._job.sent == "no":
            return  # It is about an earlier turn.
        if isinstance(event, _CONTENT):
            self.said.apply(event)
            if self.leads:
                transcript.apply(event)
            if self.began_at == math.inf and self.said.text:
                self.began_at = trio.current_time()
        elif isinstance(event, Finished | Refused):
            self.end = self.end or event
            self._wake()
        elif isinstance(event, Continues):
            self.continues = True
        else:
            transcript.apply(event)
            if isinstance(event, Located):
                self._wake()
