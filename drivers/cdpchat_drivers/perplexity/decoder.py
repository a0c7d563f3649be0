"""Which responses, and which of their frames, belong to the turn."""

import re

from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import array, at, parse, parse_or_none, string
from cdpchat_drivers.perplexity.answer_builder import AnswerBuilder
from cdpchat_drivers.perplexity.history import PerplexityHistory
from cdpchat_drivers.recorded import Recording, read_whole
from cdpchat_drivers.sse import SseEvent, SseParser
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request, Upload, WireError

_RECONNECT = re.compile(r"/reconnect/([^/?#]*)")
_ENVELOPE = frozenset(
    {"backend_uuid", "blocks", "final_sse_message", "error_code", "error_message"}
    | {"upsell_information"}
)
_STRANGERS_BEFORE_GIVING_UP = 3


class PerplexityDecoder(Decoder):
    """Decodes one Perplexity turn: the response to the send, and any that reconnect to it."""

    def __init__(self) -> None:
        self._shared = _Shared()

    def asked(self, request: Request) -> Asked:
        body = parse_or_none(request.body)
        incognito, files = at(body, "params", "is_incognito"), at(body, "params", "attachments")
        return Asked(
            prompt=string(body, "query_str") or string(body, "params", "query_str") or None,
            temporary=incognito if isinstance(incognito, bool) else None,
            files=len(files) if isinstance(files, list) else None,
            in_project=bool(at(body, "params", "target_collection_uuid")) if body else None,
        )

    def open(self, request: Request) -> BodyReader:
        reconnect = _RECONNECT.search(request.url)
        return SseOrJsonReader(_Response(self._shared, reconnect[1] if reconnect else None))

    def history(self, conversation: str) -> PerplexityHistory:
        return PerplexityHistory(conversation)

    def open_recording(self) -> BodyReader:
        return Recording(lambda body: read_whole(PerplexityDecoder().open(Request("")), body))

    def uploads_in(self, body: bytes) -> list[Upload]:
        reports = [parse_or_none(event.data) for event in SseParser().feed(body)]
        return [
            Upload(file_id, accepted=success)
            for report in reports
            if (file_id := string(report, "file_uuid"))
            and isinstance(success := at(report, "success"), bool)
        ]


class _Shared:
    """What the responses of one turn know together."""

    def __init__(self) -> None:
        self.builder = AnswerBuilder()
        self.sending = False
        # The response that joined last. Two at once would apply each patch twice.
        self.leader: _Response | None = None


class _Response:
    """A `BodyHandler` for one response. If it is a reconnection, `resumes` is the turn's id."""

    def __init__(self, shared: _Shared, resumes: str | None) -> None:
        self._shared = shared
        self._builder = shared.builder
        self._resumes = resumes
        self._joined = False
        self._strangers = 0
        self._completed = False
        shared.sending |= resumes is None

    def event(self, event: SseEvent) -> list[WireEvent]:
        if not self._is_ours(self._resumes or ""):
            return []
        if event.name == "end_of_stream":
            return self._builder.read({}, last=True) if self._completed else []
        if event.name == "message" and event.data.strip():
            frame = parse(event.data)
        else:
            frame = parse_or_none(event.data)
        if _is_frame(frame):
            return self._read(frame, final=at(frame, "final_sse_message") is True)
        self._builder.pass_over(frame)
        self._strangers += bool(frame) and event.name != "ping"
        if not self._joined and self._strangers >= _STRANGERS_BEFORE_GIVING_UP:
            raise WireError("the stream's frames have an unknown shape")
        return []

    def document(self, document: object) -> list[WireEvent]:
        """A whole thread, a single frame, or frames gathered in an array or an object."""
        if not self._is_ours(self._resumes or ""):
            return []
        if entries := [entry for entry in array(document, "entries") if _is_frame(entry)]:
            ours = [e for e in entries if self._builder.id in ("", string(e, "backend_uuid"))]
            return self._read(ours[-1], final=True) if ours else []
        members = document.values() if isinstance(document, dict) else array(document)
        frames = [document] if _is_frame(document) else [m for m in members if _is_frame(m)]
        if not frames:
            raise WireError("the JSON holds no part of an answer")
        return [
            event
            for frame in frames
            for event in self._read(frame, final=at(frame, "final_sse_message") is not False)
        ]

    def end(self) -> list[WireEvent]:
        if self._resumes is None:
            self._shared.sending = False
        if self._strangers and not self._joined:
            raise WireError("the stream's frames have an unknown shape")
        return self._builder.release() if self._shared.leader is self else []

    def _read(self, frame: object, *, final: bool) -> list[WireEvent]:
        if not self._is_ours(string(frame, "backend_uuid")):
            return []
        if not self._joined:
            self._joined = True
            self._shared.leader = self
        self._completed = string(frame, "status").upper() == "COMPLETED"
        last = final and self._completed
        # The last frame repeats every block in full, so it is good from any response.
        return self._builder.read(frame, last=last) if last or self._shared.leader is self else []

    def _is_ours(self, turn_id: str) -> bool:
        """The page also reconnects to other threads that are still running."""
        if self._resumes is None:
            return True
        if self._builder.id:
            return turn_id in ("", self._builder.id)
        return not self._shared.sending


def _is_frame(value: object) -> bool:
    return isinstance(value, dict) and (
        not _ENVELOPE.isdisjoint(value)
        or string(value, "status").upper() in ("PENDING", "COMPLETED", "FAILED")
    )
