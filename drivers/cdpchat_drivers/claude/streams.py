"""The responses of the timeline transport."""

from cdpchat_drivers.claude import refusals
from cdpchat_drivers.claude.connect import Frame, FrameParser
from cdpchat_drivers.claude.follower import Follower
from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.claude.timeline import conversation_of
from cdpchat_drivers.events import Continues, WireEvent
from cdpchat_drivers.loose_json import parse_or_none
from cdpchat_drivers.wire import WireError

MAX_RECEIPT_BYTES = 64 * 1024


class Stream:
    """One response of `StreamTimeline`. The page opens another when it ends."""

    def __init__(self, follower: Follower, number: int) -> None:
        self._follower = follower
        self._number = number
        self._frames = FrameParser()
        self._conversation = ""
        self._fault: WireError | None = None

    def feed(self, data: bytes) -> list[WireEvent]:
        """What precedes a fault is returned, and the next call raises."""
        events: list[WireEvent] = []
        if self._fault is None:
            try:
                for frame in self._frames.feed(data):
                    events += self._read(frame)
            except WireError as fault:
                self._fault = fault
        if self._fault and not events and not self._follower.over:
            raise self._fault
        return events

    def close(self) -> list[WireEvent]:
        return self.feed(b"")

    def _read(self, frame: Frame) -> list[WireEvent]:
        if frame.trailer:
            refusal = refusals.from_json(parse_or_none(frame.payload))
            # After any other failure the page reconnects, and the turn goes on.
            fatal = refusal and refusal.code in ("AUTH_REQUIRED", "RATE_LIMITED")
            return self._follower.refuse(refusal) if refusal and fatal and self._is_ours() else []
        event = Message(frame.payload).child(1)
        if 1 in event:
            self._conversation = conversation_of(event.child(1)) or self._conversation
        return self._follower.read(event, self._number) if self._is_ours() else []

    def _is_ours(self) -> bool:
        send = self._follower.send
        return not (send and send.conversation) or self._conversation in ("", send.conversation)


class Receipt:
    """The response to the send action: nothing that we need, unless it is an error in JSON."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._body = b""

    def feed(self, data: bytes) -> list[WireEvent]:
        first = data and not self._body
        self._body += data[: MAX_RECEIPT_BYTES - len(self._body)]
        return [Continues()] if first and not self._follower.over else []

    def close(self) -> list[WireEvent]:
        if refusal := refusals.from_json(parse_or_none(self._body)):
            return self._follower.refuse(refusal)
        return [] if self._body or self._follower.over else [Continues()]


class Unread:
    """The response to an action that is no send."""

    def feed(self, data: bytes) -> list[WireEvent]:
        return []

    def close(self) -> list[WireEvent]:
        return []
