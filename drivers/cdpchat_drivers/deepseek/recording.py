"""A saved body, which may be several responses one after another. The last one counts."""

from cdpchat_drivers.deepseek.patches import is_snapshot
from cdpchat_drivers.deepseek.refusals import for_no_answer
from cdpchat_drivers.deepseek.stream import AnswerBuilder, Stream
from cdpchat_drivers.events import Finished, Refused, WireEvent
from cdpchat_drivers.loose_json import at, parse_or_none
from cdpchat_drivers.sse import SseEvent

_NAMES_BY_KEY = {
    "v": "message",
    "response_message_id": "ready",
    "finish_reason": "hint",
    "click_behavior": "close",
}


class LastResponse:
    """A `BodyHandler` that reads saved responses and reports only the last.

    It reports nothing before the end, since any verdict may be overtaken.
    """

    def __init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self._builder = AnswerBuilder()
        self._stream = Stream(self._builder)
        self._events: list[WireEvent] = []
        self._over = False

    def event(self, event: SseEvent) -> list[WireEvent]:
        for each in _unglued(event):
            if self._starts_again(each):
                self._begin()
            if not self._over:
                self._keep(self._stream.event(each))
        return []

    def document(self, document: object) -> list[WireEvent]:
        self._keep(self._stream.document(document))
        return []

    def end(self) -> list[WireEvent]:
        if not self._over:
            self._stream.end()
            self._keep(self._stream.read("close", None))
        # Reasoning that broke off is worth reading, and nobody is waiting for a reason.
        return [event for event in self._events if event != for_no_answer("INCOMPLETE")]

    def _starts_again(self, event: SseEvent) -> bool:
        if event.name == "ready":
            # The same message goes on with a snapshot; until that comes, what we have stands.
            return at(parse_or_none(event.data), "response_message_id") != self._builder.message_id
        return self._over and is_snapshot(parse_or_none(event.data))

    def _keep(self, events: list[WireEvent]) -> None:
        self._events += events
        self._over = any(isinstance(event, Finished | Refused) for event in events)


def _unglued(event: SseEvent) -> list[SseEvent]:
    """Text that was pasted can lose its blank lines, and with them the events' names."""
    if "\n" not in event.data or parse_or_none(event.data) is not None:
        return [event]
    lines = [(line, parse_or_none(line)) for line in event.data.split("\n")]
    return [
        SseEvent(name, line)
        for line, data in lines
        for key, name in _NAMES_BY_KEY.items()
        if isinstance(data, dict) and key in data
    ]
