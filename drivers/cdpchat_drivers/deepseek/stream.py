"""One response of a turn: what its events mean, and when they end the turn."""

from cdpchat_drivers.deepseek import refusals
from cdpchat_drivers.deepseek.message import (
    ShownAnswer,
    content_of,
    fragments_of,
)
from cdpchat_drivers.deepseek.patches import Document
from cdpchat_drivers.events import Continues, Finished, Located, Refused, Served, WireEvent
from cdpchat_drivers.loose_json import array, at, parse, parse_or_none, string
from cdpchat_drivers.sse import SseEvent
from cdpchat_drivers.wire import WireError

_CUT_SHORT = ("INCOMPLETE", "TIMEOUT", "CONTEXT_LENGTH_EXCEEDED")
_STRANGERS_BEFORE_GIVING_UP = 3


class AnswerBuilder:
    """Holds one answer while the responses of its turn, each a `Stream`, add to it.

    `conversation` and `requested`, the kind of model asked for, come from the send request.
    """

    def __init__(self, conversation: str = "", requested: str = "") -> None:
        self.conversation = conversation
        self.requested = requested
        self.message_id: int | None = None
        self.model_type = ""
        self.shown = ShownAnswer()
        # The response with the latest snapshot. One that was given up on may still trickle in.
        self.leader: Stream | None = None

    def identify(self, message_id: object, model: str) -> list[WireEvent]:
        """The events that say where the answer is and which model writes it."""
        if isinstance(message_id, int):
            self.message_id = message_id
        events: list[WireEvent] = []
        if self.conversation:
            known = None if self.message_id is None else str(self.message_id)
            events.append(Located(f"/a/chat/s/{self.conversation}", known))
        if model:
            requested = self.requested if self.model_type else ""
            events.append(Served(model, requested or None, self.model_type or None))
        elif self.model_type:
            events.append(Served(self.model_type, self.requested or None))
        return events

    def retract(self) -> list[WireEvent]:
        """Take back all that was shown, and start afresh."""
        shown, self.shown = self.shown, ShownAnswer()
        return shown.retraction()


class Stream:
    """A `BodyHandler` that applies one response's patches to the turn's answer."""

    def __init__(self, builder: AnswerBuilder) -> None:
        self._builder = builder
        self._document = Document()
        self._strangers = 0
        self._closed = False

    @property
    def status(self) -> str:
        return string(self._document.response, "status")

    @property
    def _model(self) -> str:
        return string(self._document.response, "model")

    def event(self, event: SseEvent) -> list[WireEvent]:
        if event.name == "message" and event.data.strip() not in ("", "[DONE]"):
            return self.read(event.name, parse(event.data))
        return self.read(event.name, parse_or_none(event.data))

    def read(self, name: str, data: object) -> list[WireEvent]:
        if self._document.response is not None and self._builder.leader is not self:
            return []
        match name:
            case "ready":
                self._builder.model_type = string(data, "model_type") or self._builder.model_type
                return self._builder.identify(at(data, "response_message_id"), self._model)
            case "hint" | "toast":
                return self._hint(data)
            case "close":
                self._closed = at(data, "auto_resume") is not True
                return self._conclude() if self._closed else [Continues()]
            case "message" if isinstance(data, dict) and not {"p", "o", "v"}.isdisjoint(data):
                return self._patch(data)
            case "message" if data:
                return self._stranger(data)
        return []

    def document(self, document: object) -> list[WireEvent]:
        """A refusal, or the whole message where there was nothing left to resume."""
        if message := _message_in(at(document, "data", "biz_data")):
            return self.read_saved(message)
        if refusal := refusals.in_reply(document):
            return [refusal]
        raise WireError("the JSON holds neither an answer nor a refusal")

    def read_saved(self, message: object) -> list[WireEvent]:
        """A whole message, as the site keeps it."""
        events = self._patch({"v": {"response": message}})
        return events if self.status == "FINISHED" else events + self._conclude()

    def end(self) -> list[WireEvent]:
        if self._strangers and self._document.response is None:
            raise WireError("the stream's events have an unknown shape")
        if self._closed or self._builder.leader not in (self, None):
            return []
        if self._builder.leader is None and self._builder.message_id is None:
            return []
        return [Continues()]  # The page resumes a stream that was dropped.

    def _patch(self, patch: object) -> list[WireEvent]:
        before = self._document.response
        self._document.apply(patch)
        response = self._document.response
        if response is None:
            return []
        events = []
        if response is not before:
            self._builder.leader = self
            events = self._builder.identify(response.get("message_id"), self._model)
        if self.status == "CONTENT_FILTER":
            return events + self._withdraw()
        events += self._builder.shown.show(self._document)
        # Any other last status waits for `close`, which says whether the page will go on.
        return events + self._conclude() if self.status == "FINISHED" else events

    def _hint(self, hint: object) -> list[WireEvent]:
        events = []
        if at(hint, "clear_response") is True:
            events = self._builder.retract()
            for fragment in fragments_of(self._document.response):
                fragment["content"] = ""
        verdict = refusals.in_hint(hint)
        return [*events, verdict] if verdict else events

    def _stranger(self, data: object) -> list[WireEvent]:
        if refusal := refusals.in_reply(data):
            return [refusal]
        self._strangers += 1
        if self._strangers >= _STRANGERS_BEFORE_GIVING_UP and self._document.response is None:
            raise WireError("the stream's events have an unknown shape")
        return []

    def _withdraw(self) -> list[WireEvent]:
        fragments = fragments_of(self._document.response)
        words = (content_of(f) for f in fragments if string(f, "type") == "TEMPLATE_RESPONSE")
        return [*self._builder.retract(), refusals.for_withdrawal(" ".join(words))]

    def _conclude(self) -> list[WireEvent]:
        """With a status that we do not know there is no verdict, and the page decides."""
        cut_short = self.status in _CUT_SHORT
        if not (cut_short or self.status == "FINISHED"):
            return []
        shown = self._builder.shown
        events = shown.finish(cut_short=cut_short)
        doubtful = self._strangers > 0 or self._document.lost_prose
        verdict: Finished | Refused
        if shown.has_text or doubtful:
            verdict = Finished(truncated=cut_short, doubtful=doubtful)
        elif cut_short or shown.has_reasoning:
            verdict = refusals.for_no_answer(self.status)
        else:
            verdict = Finished(doubtful=True)
        return [*events, verdict]


def _message_in(details: object) -> object:
    """The last answer in a reply. No recording shows under which key a resume puts it."""
    places = [details, at(details, "response"), at(details, "message")]
    places += reversed(array(details, "chat_messages"))
    return next((p for p in places if fragments_of(p) and string(p, "role") != "USER"), None)
