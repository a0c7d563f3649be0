"""One probe's traffic, and the channels in it by which an answer may have come."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal
from urllib.parse import urlsplit

from attrs import field, frozen

from cdpchat.browser.responses import carries
from cdpchat.browser.traffic import Moment
from cdpchat.chat.repair.stream.words import is_plain_name
from cdpchat_drivers.described.records import Events, Lines, Record, read_record
from cdpchat_drivers.wire import Request, WireError

_EVENT_STREAM = re.compile(rb"^data:", re.MULTILINE)


@frozen(repr=False)
class Probe:
    """A prompt, the answer that the page showed as Markdown, and what happened from the press."""

    prompt: str
    shown: str
    moments: Sequence[Moment]
    requests: Mapping[str, Request]

    def send(self) -> Request | None:
        """The first request or frame that holds the prompt."""
        for moment in self.moments:
            if moment.kind in ("request", "frame-sent"):
                request = self.requests.get(moment.request_id, Request("", moment.data))
                if carries(request, self.prompt):
                    return request
        return None


@frozen
class Channel:
    """The records that came over a page's sockets, or in the responses from one `path`."""

    framing: Literal["sse", "json-lines", "websocket"]
    path: str
    records: Sequence[Record] = field(repr=False)
    stands: bool = False  # It was open before the press.
    ends_with_the_answer: bool = False  # It is the one response to the send, and has closed.


def channels_of(probes: Sequence[Probe]) -> Iterator[list[Channel]]:
    """Each way that the answers may have taken, as one channel for each probe."""
    first, *others = [list(_channels(probe)) for probe in probes]
    for channel in first:
        # A follow-up may be sent to another path than a new chat.
        alike = [
            [each for each in theirs if each.path == channel.path]
            or [each for each in theirs if each.ends_with_the_answer]
            for theirs in others
        ]
        if all(found and found[0].framing == channel.framing for found in alike):
            yield [channel, *(found[0] for found in alike)]


def glob_of(url: str) -> str:
    """Its path, with a star for each part that may be an id."""
    parts = urlsplit(url).path.split("/")
    return "/".join(part if not part or is_plain_name(part) else "*" for part in parts)


def _channels(probe: Probe) -> Iterator[Channel]:
    bodies: dict[str, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    seen = {(moment.kind, moment.request_id) for moment in probe.moments}
    for moment in probe.moments:
        if moment.kind == "data":
            bodies[glob_of(probe.requests[moment.request_id].url)][moment.request_id] += moment.data
    found = []
    for path, responses in bodies.items():
        is_sse = any(map(_EVENT_STREAM.search, responses.values()))
        records = [r for body in responses.values() for r in _records(bytes(body), is_sse)]
        key = next(iter(responses))
        is_own = carries(probe.requests[key], probe.prompt) and ("closed", key) in seen
        stands = ("request", key) not in seen
        found.append(Channel("sse" if is_sse else "json-lines", path, records, stands, is_own))
    frames = [each.data.decode(errors="replace") for each in probe.moments if each.kind == "frame"]
    found.append(Channel("websocket", "", list(map(read_record, frames))))
    # An app may also save the finished answer, and be sent it back.
    return iter(sorted(found, key=lambda channel: -len(channel.records)))


def _records(body: bytes, is_sse: bool) -> list[Record]:
    framing = Events() if is_sse else Lines()
    try:
        return [*framing.feed(body), *framing.close()]
    except WireError:
        return []
