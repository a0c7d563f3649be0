"""What a page does on its WebSockets. Chrome cannot hold a frame back, so we can only take note."""

import base64
import math

import trio

from cdpchat.browser.last_words import last_words, tells_of_limit
from cdpchat.browser.responses import carries, shape_of
from cdpchat.cdp import network
from cdpchat_drivers.wire import Request

MAX_NOTES = 500
REPEAT_S = 3.0  # A heartbeat that happens to hold the prompt's word comes less often.
_BINARY_FRAME = 2


class Sockets:
    """The sockets of one turn, from the press on."""

    def __init__(self) -> None:
        self.sent_twice = self.at_limit = False
        self.failed_at: float | None = None  # When one that had taken the prompt told of an error.
        self._shapes: dict[int, float] = {}
        self._fresh: set[str] = set()  # A socket that was opened for one answer closes after it.
        self._carriers: set[str] = set()
        self._closed: dict[str, float] = {}

    @property
    def broke_at(self) -> float | None:
        """When the standing socket closed that had taken the prompt or, if none had, any other."""
        suspects = (self._carriers or self._closed.keys()) - self._fresh
        return max((self._closed[key] for key in suspects & self._closed.keys()), default=None)

    def skim(self, socket: str, frame: bytes) -> None:
        self.at_limit |= tells_of_limit(frame)
        if socket in self._carriers and last_words(frame) == "failure":
            self.failed_at = trio.current_time()

    def note(self, event: object, prompt: str) -> None:
        if sum(map(len, (self._fresh, self._carriers, self._closed, self._shapes))) >= MAX_NOTES:
            return
        match event:
            case network.WebSocketCreated():
                self._fresh.add(event.request_id)
            case network.WebSocketClosed():
                self._closed[event.request_id] = trio.current_time()
            case network.WebSocketFrameSent():
                frame = Request("", frame_bytes(event.response))
                if carries(frame, prompt):
                    self._carriers.add(event.request_id)
                    shape, now = shape_of(frame), trio.current_time()
                    self.sent_twice |= now < self._shapes.get(shape, -math.inf) + REPEAT_S
                    self._shapes[shape] = now


def frame_bytes(frame: network.WebSocketFrame) -> bytes:
    text = frame.payload_data
    return (
        base64.b64decode(text) if frame.opcode == _BINARY_FRAME else text.encode(errors="replace")
    )
