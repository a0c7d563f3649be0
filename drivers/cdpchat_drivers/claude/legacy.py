"""The legacy transport: server-sent events in the response to the send."""

import re

from attrs import define, field

from cdpchat_drivers import cards
from cdpchat_drivers.claude import refusals
from cdpchat_drivers.claude.passage import Passage, read_citation
from cdpchat_drivers.claude.report import Report, Track
from cdpchat_drivers.claude.sends import Send
from cdpchat_drivers.claude.tools import Outputs, is_step
from cdpchat_drivers.events import Continues, Finished, Refused, Served, Status, WireEvent
from cdpchat_drivers.loose_json import at, parse, parse_or_none, raw_string, string
from cdpchat_drivers.sse import SseEvent
from cdpchat_drivers.wire import WireError

MAX_BLOCKS = 10_000
MAX_INPUT_CHARS = 16_000_000
_STRANGERS_BEFORE_GIVING_UP = 8
_WHOLE = ("", "end_turn", "stop_sequence")
# Blocks that the model writes for itself or reads, and the site's own bookkeeping.
_UNSHOWN = re.compile(r"(\w+_)?(thinking|tool_result)|token_budget|compaction|flag|knowledge|")


@define
class _Call:
    """A block that is not prose, while its input arrives."""

    key: str
    block: object
    pieces: list[str] = field(factory=list)
    size: int = 0


class Completion:
    """A `BodyHandler` that tells a `Report` of the answer in one legacy response."""

    def __init__(self, report: Report, send: Send) -> None:
        self._report = report
        self._send = send
        self._begun = False
        self._strangers = 0
        self._doubtful = False
        self._stop_reason = ""
        self._limit: Refused | None = None
        self._texts: dict[str, Passage] = {}
        self._thoughts: dict[str, Passage] = {}
        self._outputs = Outputs()
        self._call: _Call | None = None
        self._call_count = 0
        self._places: dict[str, str] = {}  # From a call's id to the key of its card.

    def event(self, event: SseEvent) -> list[WireEvent]:
        if event.name == "ping" or event.data.strip() in ("", "[DONE]"):
            return []
        data = parse(event.data)
        return self.read(string(data, "type") or event.name, data)

    def read(self, kind: str, data: object) -> list[WireEvent]:
        report = self._report
        if not report.heeds(self):
            return []
        if kind.startswith(("message_start", "content_block")):
            self._begun = report.claim(self)
        block = str(at(data, "index") or 0)
        match kind:
            case "message_start":
                return self._identify(at(data, "message"))
            case "content_block_start":
                return self._end_call() + self._start_block(block, at(data, "content_block"))
            case "content_block_stop":
                return self._end_call()
            case "content_block_delta":
                return self._extend_block(block, at(data, "delta"))
            case "message_delta":
                self._stop_reason = string(data, "delta", "stop_reason") or self._stop_reason
            case "message_limit":
                return self._note_limit(at(data, "message_limit"))
            case "message_stop":
                return self._end_calls() + report.end(self._verdict())
            case "error":
                refusal = refusals.from_json(data) or refusals.FAILED
                vague = refusal.code == "RATE_LIMITED" and refusal.retry_after_s is None
                return report.end(self._limit if vague and self._limit else refusal)
            case "ping" | "conversation_ready":
                pass
            case _:
                self._strangers += 1
                if not self._begun and self._strangers >= _STRANGERS_BEFORE_GIVING_UP:
                    raise WireError("the stream's events are of unknown types")
        return []

    def document(self, document: object) -> list[WireEvent]:
        if refusal := refusals.from_json(document):
            return self._report.end(refusal) if self._report.heeds(self) else []
        raise WireError("the JSON is no answer and no refusal")

    def end(self) -> list[WireEvent]:
        if self._report.over:
            return []
        if not self._report.heeds(self):
            return [Continues()]
        if self._begun:
            return self._end_calls() + self._report.text.release()
        if self._limit:
            return self._report.end(self._limit)
        if self._strangers:
            raise WireError("the stream's events are of unknown types")
        return []

    def _identify(self, message: object) -> list[WireEvent]:
        send, uuid = self._send, string(message, "uuid")
        events = self._report.locate(send.conversation, uuid, temporary=send.temporary)
        if model := string(message, "model"):
            events += self._report.tell(Served(model, send.model))
        return events

    def _start_block(self, key: str, block: object) -> list[WireEvent]:
        report, kind = self._report, string(block, "type")
        if kind == "text":
            return self._add_text(key, raw_string(block, "text"))
        events = report.step(string(block, "name"))
        if not _UNSHOWN.fullmatch(kind):
            self._call = None if is_step(block) else _Call(key, block)
        elif at(block, "is_error") is True:
            events += self._take_back(string(block, "tool_use_id"))
        return events + self._add_thought(key, raw_string(block, "thinking"))

    def _extend_block(self, key: str, delta: object) -> list[WireEvent]:
        report = self._report
        match string(delta, "type"):
            case "text_delta":
                return self._add_text(key, raw_string(delta, "text"))
            case "input_json_delta" if self._call and self._call.key == key:
                self._call.pieces.append(raw_string(delta, "partial_json"))
                self._call.size += len(self._call.pieces[-1])
                if self._call.size > MAX_INPUT_CHARS:
                    raise WireError(f"a tool's input is longer than {MAX_INPUT_CHARS} characters")
            case "thinking_delta":
                return self._add_thought(key, raw_string(delta, "thinking"))
            case "thinking_summary_delta" if key not in self._thoughts:
                # Summaries stand in for thoughts that are withheld.
                summary = string(delta, "summary", "summary")
                return self._add_thought(f"{key} summaries", summary and f"{summary}\n\n")
            case "citation_start_delta":
                citation = at(delta, "citation")
                events = self._add_text(key, "")
                self._texts[key].start_citation(string(citation, "uuid"), read_citation(citation))
                return events
            case "citation_end_delta" if key in self._texts:
                uuid = string(delta, "citation_uuid")
                return report.with_sources(report.text.end_citation(self._texts[key], uuid))
        self._doubtful |= bool(string(delta, "text"))
        return []

    def _end_call(self) -> list[WireEvent]:
        call, self._call = self._call, None
        if call is None:
            return []
        self._call_count += 1
        _make_room(self._call_count)
        kind, place = string(call.block, "type"), Passage()
        written = "".join(call.pieces)
        if kind.endswith("tool_use"):
            arguments = parse_or_none(written) if written else at(call.block, "input")
            self._outputs.take(call.block, arguments, place)
        elif call.key not in self._texts:  # Or else it was prose under another name.
            place.show(cards.card_of(kind, parse_or_none(written) or call.block))
        if place.length:
            self._texts[call.key] = place
            self._places[string(call.block, "id")] = call.key
        elif string(call.block, "name") != "artifacts":  # Which may have changed an earlier one.
            return []
        return self._show_texts()

    def _end_calls(self) -> list[WireEvent]:
        events = self._end_call()
        for number, card in enumerate(self._outputs.left_over()):
            self._texts.setdefault(f"left over {number}", Passage()).show(card)
        return events + self._show_texts()

    def _take_back(self, call_id: str) -> list[WireEvent]:
        """A call that failed drew nothing."""
        return self._show_texts() if self._texts.pop(self._places.pop(call_id, ""), None) else []

    def _show_texts(self) -> list[WireEvent]:
        return self._report.with_sources(self._report.text.show(list(self._texts.values())))

    def _add_text(self, key: str, text: str) -> list[WireEvent]:
        events = self._report.tell(Status("answering")) if text else []
        return events + _add(self._report.text, self._texts, key, text)

    def _add_thought(self, key: str, text: str) -> list[WireEvent]:
        return _add(self._report.reasoning, self._thoughts, key, text) if text else []

    def _note_limit(self, limit: object) -> list[WireEvent]:
        """The message that uses up the allowance is still answered."""
        state = string(limit, "type")
        if state == "exceeded_limit":
            self._limit = refusals.worded(refusals.LIMITED, "", refusals.reset_in_json(limit))
        if at(limit, "overageInUse") is True:
            return self._report.tell(refusals.PAID)
        low = state in ("approaching_limit", "exceeded_limit")
        return self._report.tell(refusals.near_limit()) if low else []

    def _verdict(self) -> Finished | Refused:
        empty = not self._report.text.writer.chunks
        if empty and self._limit:
            return self._limit
        if empty and self._stop_reason == "refusal":
            return refusals.DECLINED
        return Finished(truncated=self._stop_reason not in _WHOLE, doubtful=empty or self._doubtful)


def _make_room(blocks: int) -> None:
    if blocks >= MAX_BLOCKS:
        raise WireError(f"the answer has over {MAX_BLOCKS} blocks")


def _add(track: Track, passages: dict[str, Passage], key: str, text: str) -> list[WireEvent]:
    events = []
    if key not in passages:
        _make_room(len(passages))
        passages[key] = Passage()
        events = track.show(list(passages.values()))
    passages[key].append(text)
    return events + track.grew(passages[key], text)
