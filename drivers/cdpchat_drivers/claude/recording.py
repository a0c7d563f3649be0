"""A recording of either transport, raw or wrapped in JSON. Its last turn counts."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cdpchat_drivers.claude import refusals
from cdpchat_drivers.claude.connect import GZIPPED, TRAILER, Frame, FrameParser
from cdpchat_drivers.claude.follower import Follower
from cdpchat_drivers.claude.legacy import Completion
from cdpchat_drivers.claude.protobuf import Message, from_tree
from cdpchat_drivers.claude.report import Report
from cdpchat_drivers.claude.sends import Send
from cdpchat_drivers.claude.timeline import Role, Timeline
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import array, at, parse, parse_or_none, string
from cdpchat_drivers.sse import SseParser
from cdpchat_drivers.wire import WireError

Typed = tuple[str, object]
"""A legacy event's type, and its data."""


def read_recording(data: bytes) -> list[WireEvent]:
    data = data.removeprefix(codecs.BOM_UTF8)
    if data and data[0] <= GZIPPED | TRAILER:
        return _timeline(FrameParser().feed(data))
    if not data.lstrip().startswith((b"{", b"[")):
        return _legacy(_sse_events(data))
    try:
        return _document(parse(data))
    except RecursionError:
        raise WireError("the JSON is nested too deeply") from None


def _document(document: object) -> list[WireEvent]:
    if refusal := refusals.from_json(document):
        return [refusal]
    if messages := array(document, "chat_messages"):
        return _legacy(_stored_events(messages[-1], document), string(document, "uuid"))
    items = array(document, "frames") or array(document, "events") or array(document)
    if items and all(isinstance(item, list) for item in items):
        return _timeline(Frame(from_tree(item)) for item in items)
    if items and all(string(item, "type") for item in items):
        return _legacy((string(item, "type"), item) for item in items)
    raise WireError("the JSON holds no part of an answer")


def _timeline(frames: Iterable[Frame]) -> list[WireEvent]:
    follower = Follower(Report())
    response = 0
    prompt = ""
    for frame in frames:
        if frame.trailer:
            response += 1
            if refusal := refusals.from_json(parse_or_none(frame.payload)):
                follower.trouble = follower.trouble or refusal
            continue
        event = Message(frame.payload).child(1)
        follower.read(event, response)
        if 1 in event and prompt != (prompt := _last_prompt(follower.timeline)):
            follower.forget_turn()
    if not (follower.timeline.posts or follower.trouble):
        raise WireError("the frames hold no message")
    follower.send = Send(prompt_id=prompt, answer_id=_last_answer(follower.timeline, prompt))
    events = follower.review()
    return events + (follower.refuse(follower.trouble) if follower.trouble else [])


def _last_prompt(timeline: Timeline) -> str:
    posts = sorted(timeline.posts.values(), key=lambda post: post.index)
    return next((post.id for post in reversed(posts) if post.role == Role.USER), "")


def _last_answer(timeline: Timeline, prompt: str) -> str:
    """Not the empty message that follows an answer when the site compacts a long chat."""
    posts = sorted(timeline.posts.values(), key=lambda post: post.index)
    start = posts.index(timeline.posts[prompt]) + 1 if prompt else 0
    later = list(timeline.replies_to(prompt)) or [
        post for post in posts[start:] if post.id not in timeline.challengers
    ]
    written = [post for post in later if timeline.text_of(post)]
    return written[-1].id if written else later[0].id if later else ""


def _sse_events(data: bytes) -> Iterator[Typed]:
    parser = SseParser()
    for event in parser.feed(data):
        if isinstance(body := parse_or_none(event.data), dict):
            yield string(body, "type") or event.name, body
    if last := parser.close():
        with suppress(WireError):  # The recording was cut inside it.
            body = parse(last.data)
            yield string(body, "type") or last.name, body


def read_stored(messages: list[object]) -> list[WireEvent]:
    """One answer of the legacy page's history, which may go on over several messages."""
    blocks = [block for message in messages for block in _blocks_of(message)]
    reason = at(messages[-1], "stop_reason")
    return _legacy(_stored_events({"content": blocks, "stop_reason": reason}, None))


def _blocks_of(message: object) -> list[object]:
    return array(message, "content") or [{"type": "text", "text": at(message, "text")}]


def _stored_events(message: object, conversation: object) -> Iterator[Typed]:
    """A message of the conversation that the legacy page reads back, as the stream told it."""
    if string(message, "sender") == "human":
        raise WireError("the conversation's last message has no answer")
    identity = {"uuid": at(message, "uuid"), "model": at(conversation, "model")}
    yield "message_start", {"message": identity}
    for index, block in enumerate(_blocks_of(message)):
        yield "content_block_start", {"index": index, "content_block": block}
        deltas: list[object] = [
            {"type": "thinking_summary_delta", "summary": s} for s in array(block, "summaries")
        ]
        for citation in array(block, "citations"):
            deltas.append({"type": "citation_start_delta", "citation": citation})
            deltas.append({"type": "citation_end_delta", "citation_uuid": at(citation, "uuid")})
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
    yield "message_delta", {"delta": message}
    yield "message_stop", {}


def _legacy(recorded: Iterable[Typed], conversation: str = "") -> list[WireEvent]:
    turn: list[Typed] = []
    for kind, data in recorded:
        if kind == "message_start":
            turn.clear()
        turn.append((kind, data))
    if not turn:
        raise WireError("expected Connect frames, an event stream or JSON")
    completion = Completion(Report(), Send(conversation=conversation))
    return [
        event for kind, data in turn for event in completion.read(kind, data)
    ] + completion.end()
