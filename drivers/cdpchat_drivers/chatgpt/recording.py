"""A recording of any transport, or of several, bare or inside a JSON wrapper."""

import re
from collections.abc import Iterator
from typing import Literal

from cdpchat_drivers.chatgpt import refusals, topic
from cdpchat_drivers.chatgpt.answer_builder import DONE, AnswerBuilder
from cdpchat_drivers.chatgpt.patches import is_delta
from cdpchat_drivers.chatgpt.transports import Transports
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import array, at, parse_or_none, string
from cdpchat_drivers.wire import WireError

_Entry = tuple[Literal["frame", "socket", "stored", "guest"], object]

_DEEPEST = 12
_EVENT_STREAM = re.compile(r"^data:", re.MULTILINE)
_TYPED_FRAME = re.compile(
    r"stream_handoff|input_message|message_stream_complete|content_references_patch|moderation"
    r"|resume_conversation_token|conversation_(async_status|detail_metadata)"
)


def read_recording(data: bytes) -> list[WireEvent]:
    entries = _last_turn(list(_in_text(data.decode("utf-8-sig", "replace"), 0)))
    if not entries:
        raise WireError("it holds no part of an answer")
    builder = AnswerBuilder()
    if not any(string(value, "type") == "stream_handoff" for _, value in entries):
        items = (topic.item_in(value) for kind, value in entries if kind == "socket")
        builder.topic = [*dict.fromkeys(["", *(i.topic for i in items if i and i.events)])][-1]
    transports = Transports(builder, None)
    events: list[WireEvent] = []
    for kind, value in entries:
        match kind:
            case "frame":
                events += transports.frame(value, "recording")
            case "socket":
                events += transports.socket(value)
            case "stored":
                builder.conversation = builder.conversation or string(value, "conversation_id")
                events += transports.stored(value)
            case "guest":
                events += builder.refuse(refusals.SIGNED_OUT)
    return events + transports.flush() + builder.break_off()


def _last_turn(entries: list[_Entry]) -> list[_Entry]:
    start, ended = 0, False
    for index, (kind, value) in enumerate(entries):
        opens = string(value, "type") in ("resume_conversation_token", "input_message")
        opens |= bool(at(value, "v", "message") or at(value, "message"))
        if ended and kind == "frame" and opens:
            start, ended = index, False
        ended |= string(value, "type") == "message_stream_complete"
    return entries[start:]


def _in_text(text: str, depth: int) -> Iterator[_Entry]:
    if (document := parse_or_none(text)) is not None:
        yield from _in_value(document, depth + 1)
        return
    for line in text.split("\n"):
        data = line.removeprefix("data:").strip()
        if data == DONE:
            yield "frame", DONE
        elif data.startswith(("{", "[")):
            yield from _in_value(parse_or_none(data), depth + 1)


def _in_value(value: object, depth: int) -> Iterator[_Entry]:
    if depth > _DEEPEST:
        return
    if isinstance(value, str):
        if _EVENT_STREAM.search(value) or value.lstrip().startswith(("{", "[")):
            yield from _in_text(value, depth)
    elif isinstance(value, list):
        # Reads as they came off the network, which cut lines anywhere.
        reads = all(isinstance(read, str) for read in value) and "".join(value)
        for member in [reads] if reads and "\n\n" in reads.replace("\r", "") else value:
            yield from _in_value(member, depth + 1)
    elif isinstance(value, dict):
        yield from _in_object(value, depth)


def _in_object(value: dict[str, object], depth: int) -> Iterator[_Entry]:
    kind = string(value, "type")
    if at(value, "reply") or (at(value, "topic_id") and at(value, "payload")):
        yield from (("socket", envelope) for envelope in topic.envelopes(value))
    elif topic.update_in(value):
        yield "socket", value
    elif at(value, "mapping") or any(at(m, "author") for m in array(value, "messages")):
        if "action" not in value:  # Which only a send's request has.
            yield "stored", value
    elif kind == "content" and "markdown" in value:
        yield "guest", value
    elif _is_streamed(value) or (depth == 1 and at(value, "detail")):
        yield "frame", value
    else:
        for member in value.values():
            yield from _in_value(member, depth + 1)


def _is_streamed(value: object) -> bool:
    typed = _TYPED_FRAME.fullmatch(string(value, "type"))
    return bool(typed or is_delta(value) or at(value, "message", "author") or at(value, "error"))
