"""The account decides which transport a turn takes, so both are listened to."""

import json
from itertools import count
from urllib.parse import urlsplit

from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.claude.connect import GZIPPED, TRAILER, FrameParser
from cdpchat_drivers.claude.follower import Follower
from cdpchat_drivers.claude.history import ClaudeHistory
from cdpchat_drivers.claude.legacy import Completion
from cdpchat_drivers.claude.protobuf import to_tree
from cdpchat_drivers.claude.recording import read_recording
from cdpchat_drivers.claude.report import Report
from cdpchat_drivers.claude.sends import Send, read_action, read_completion
from cdpchat_drivers.claude.streams import Receipt, Stream, Unread
from cdpchat_drivers.recorded import Recording
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request


class ClaudeDecoder(Decoder):
    """Decodes one Claude turn, from the timeline or from a legacy completion."""

    def __init__(self) -> None:
        self._report = Report()
        self._follower = Follower(self._report)
        self._stream_numbers = count()

    def asked(self, request: Request) -> Asked | None:
        send = _read_send(request)
        return Asked(send.prompt, send.temporary, send.files) if send else None

    def open(self, request: Request) -> BodyReader:
        if _method(request) == "StreamTimeline":
            return Stream(self._follower, next(self._stream_numbers))
        send = _read_send(request)
        if send is None or self._follower.send is not None:
            return Unread()
        self._follower.follow(send)
        if _method(request) == "PerformAction":
            return Receipt(self._follower)
        return SseOrJsonReader(Completion(self._report, send))

    def history(self, conversation: str) -> ClaudeHistory:
        return ClaudeHistory(conversation)

    def open_recording(self) -> BodyReader:
        return Recording(read_recording)

    def as_text(self, bodies: list[bytes]) -> str:
        streams = [body for body in bodies if body and body[0] <= GZIPPED | TRAILER]
        frames = [frame for body in streams for frame in FrameParser().feed(body)]
        trees = [json.dumps(to_tree(frame.payload)) for frame in frames if not frame.trailer]
        others = [body for body in bodies if body not in streams]
        if not trees or any(b"data:" in body for body in others):
            return super().as_text(others)
        return "[\n" + ",\n".join(trees) + "\n]\n"


def _method(request: Request) -> str:
    return urlsplit(request.url).path.rpartition("/")[2]


def _read_send(request: Request) -> Send | None:
    is_action = _method(request) == "PerformAction"
    return read_action(request) if is_action else read_completion(request)
