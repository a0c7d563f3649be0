"""The first witness: the site's decoder, fed by the tap."""

from collections.abc import Callable

from cdpchat.browser.responses import Response
from cdpchat.chat.transcript import Transcript
from cdpchat_drivers.events import Finished, Located, Notice, Refused, Served, Status, WireEvent
from cdpchat_drivers.wire import BodyReader, Decoder, WireError


class WireWitness:
    """Keeps its own account in `said`, and passes it on to the caller while it `leads`."""

    def __init__(
        self, decoder: Decoder, prompt: str, transcript: Transcript, wake: Callable[[], None]
    ) -> None:
        self.said = Transcript()
        self.leads = True
        self.unreadable = False
        self.end: Finished | Refused | None = None
        self._decoder = decoder
        self._prompt = prompt
        self._transcript = transcript
        self._wake = wake
        self._readers: dict[Response, BodyReader] = {}

    def opened(self, response: Response) -> None:
        self._compare_prompt(response)
        self._readers[response] = self._decoder.open(response.request)

    def missed(self, response: Response) -> None:
        self._compare_prompt(response)
        self.unreadable = True

    def received(self, response: Response, data: bytes) -> None:
        self._read(response, lambda reader: reader.feed(data))

    def closed(self, response: Response) -> None:
        self._read(response, lambda reader: reader.close())
        self._readers.pop(response, None)

    def _read(self, response: Response, step: Callable[[BodyReader], list[WireEvent]]) -> None:
        reader = self._readers.get(response)
        if reader is None or response.refused:
            return
        try:
            events = step(reader)
        except WireError:
            del self._readers[response]
            self.unreadable = True
            self._wake()
            return
        for event in events:
            self._take(event)

    def _take(self, event: WireEvent) -> None:
        if isinstance(event, Finished | Refused):
            self.end = self.end or event
            self._wake()
        elif isinstance(event, Served | Located | Notice | Status):
            self._transcript.apply(event)
        else:
            self.said.apply(event)
            if self.leads:
                self._transcript.apply(event)

    def _compare_prompt(self, response: Response) -> None:
        asked = self._decoder.asked(response.request) if response.role == "send" else None
        went = asked.prompt if asked else None
        if went is not None and went.strip() != self._prompt.strip():
            self._transcript.warn(
                "PROMPT_ALTERED",
                f"The site changed the prompt as it sent it ({len(self._prompt):,} characters "
                f"became {len(went):,}).",
            )
