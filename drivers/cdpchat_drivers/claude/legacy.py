"""The legacy transport: server-sent events in the response to the send."""

from cdpchat_drivers.claude import refusals
from cdpchat_drivers.claude.passage import Citation, Passage, web_links
from cdpchat_drivers.claude.report import Report, Track
from cdpchat_drivers.claude.sends import Send
from cdpchat_drivers.events import Continues, Finished, Refused, Served, Status, WireEvent
from cdpchat_drivers.loose_json import array, at, parse, raw_string, string
from cdpchat_drivers.sse import SseEvent
from cdpchat_drivers.wire import WireError

MAX_BLOCKS = 10_000
_STRANGERS_BEFORE_GIVING_UP = 8
_WHOLE = ("", "end_turn", "stop_sequence")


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
                return self._start_block(block, at(data, "content_block"))
            case "content_block_delta":
                return self._extend_block(block, at(data, "delta"))
            case "message_delta":
                self._stop_reason = string(data, "delta", "stop_reason") or self._stop_reason
            case "message_limit":
                return self._note_limit(at(data, "message_limit"))
            case "message_stop":
                return report.end(self._verdict())
            case "error":
                refusal = refusals.from_json(data) or refusals.FAILED
                vague = refusal.code == "RATE_LIMITED" and refusal.retry_after_s is None
                return report.end(self._limit if vague and self._limit else refusal)
            case "ping" | "conversation_ready" | "content_block_stop":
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
            return self._report.text.live.release()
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
        self._doubtful |= bool(string(block, "text"))
        tool = string(block, "name")
        events = report.step(tool) + report.note_tools([tool])
        return events + self._add_thought(key, raw_string(block, "thinking"))

    def _extend_block(self, key: str, delta: object) -> list[WireEvent]:
        report = self._report
        match string(delta, "type"):
            case "text_delta":
                return self._add_text(key, raw_string(delta, "text"))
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


def read_citation(citation: object) -> Citation:
    pages = [citation, *array(citation, "sources")]
    end = at(citation, "end_index")
    return Citation(
        web_links((string(page, "title"), string(page, "url")) for page in pages),
        offset=max(0, end) if isinstance(end, int) else 0,
    )


def _add(track: Track, passages: dict[str, Passage], key: str, text: str) -> list[WireEvent]:
    events = []
    if key not in passages:
        if len(passages) >= MAX_BLOCKS:
            raise WireError(f"the answer has over {MAX_BLOCKS} blocks")
        passages[key] = Passage()
        events = track.show(list(passages.values()))
    passages[key].append(text)
    return events + track.grew(passages[key], text)
