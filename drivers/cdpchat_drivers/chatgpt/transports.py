"""The ways in which one turn's frames arrive: responses, stored conversations and the socket."""

from collections import deque
from collections.abc import Iterable

from cdpchat_drivers.chatgpt import messages, refusals, research, topic
from cdpchat_drivers.chatgpt.answer_builder import ASYNC_DONE, DONE, AnswerBuilder
from cdpchat_drivers.chatgpt.patches import is_delta
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import array, at, parse, string
from cdpchat_drivers.sse import SseEvent, SseParser
from cdpchat_drivers.wire import WireError

_MOST_EARLY_ITEMS = 200


def frame_in(event: SseEvent) -> object:
    data = event.data.strip()
    return DONE if data == DONE else parse(data) if data and event.name != "ping" else None


def is_frame(value: object) -> bool:
    known = ("type", "message", "error")
    return value == DONE or is_delta(value) or any(at(value, key) for key in known)


class Transports:
    """Feeds an `AnswerBuilder` from whichever transport is carrying the turn."""

    def __init__(self, builder: AnswerBuilder, prompt_id: str | None) -> None:
        self.builder = builder
        self._prompt_id = prompt_id
        self._chain = topic.Chain()
        self._parser = SseParser()
        # The socket's items can be seen before the frame that names our topic.
        self._early: deque[topic.Item] = deque(maxlen=_MOST_EARLY_ITEMS)
        # The latest to send patches. Two at once would apply each patch twice.
        self._leader: object = None
        self._superseded: list[object] = []
        self._damaged = False

    def frame(self, frame: object, source: object) -> list[WireEvent]:
        if self._damaged or source in self._superseded:
            return []
        if source is not self._leader and is_delta(frame):
            self._superseded.append(self._leader)
            self._leader = source
        try:
            events = self.builder.read(frame)
        except WireError:
            self._damaged = True
            raise
        if self.builder.topic and self._early:
            early, self._early = self._early, deque()
            events += [event for item in early for event in self._item(item)]
        return events

    def stored(self, conversation: object) -> list[WireEvent]:
        if string(conversation, "status") == "FAILURE":
            return self.builder.refuse(refusals.FAILED)
        stored = messages.turn_in(conversation, self._prompt_id)
        if report := research.report_in(stored):
            stored = [report]  # The rest is a plan and an acknowledgement.
        # A copy taken while patches still come would be behind them.
        if self._leader is not None and not messages.hold_an_ending(stored):
            return []
        return self.builder.read_stored(stored, whole=True)

    def socket(self, frame: object) -> list[WireEvent]:
        events: list[WireEvent] = []
        for envelope in topic.envelopes(frame):
            if update := topic.update_in(envelope):
                events += self._update(update)
            elif item := topic.item_in(envelope):
                events += self._item(item)
        return events

    def flush(self) -> list[WireEvent]:
        return self._read_items(self._chain.flush())

    def _item(self, item: topic.Item) -> list[WireEvent]:
        if not self.builder.topic:
            self._early.append(item)
        if item.topic != self.builder.topic:
            return []
        return self._read_items(self._chain.add(item, under_way=bool(self.builder.slots)))

    def _read_items(self, items: Iterable[topic.Item]) -> list[WireEvent]:
        events: list[WireEvent] = []
        try:
            for item in items:
                self.builder.has_gaps |= self._chain.has_gaps
                # An item holds whole events, with or without the blank line after the last.
                for event in self._parser.feed(item.events.encode(errors="replace") + b"\n\n"):
                    events += self.frame(frame_in(event), self._chain)
                if item.last:
                    events += self.frame(DONE, self._chain)
        except WireError:
            self._damaged = True  # With no end signal from us, the page supplies the answer.
        return events

    def _update(self, update: object) -> list[WireEvent]:
        if (
            not self.builder.continues
            or string(update, "conversation_id") != self.builder.conversation
        ):
            return []
        content = at(update, "update_content") or update
        match string(update, "update_type"):
            case "add-messages":
                added = [m for m in array(content, "messages") if isinstance(m, dict)]
                return self.builder.read_stored(added, whole=False)
            case "set-conversation-async-status":
                if at(content, "conversation_async_status") in (None, ASYNC_DONE):
                    return self.builder.conclude_background()
        return []
