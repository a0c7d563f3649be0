"""Chat completions in OpenAI's format, streamed in chunks or whole."""

from cdpchat_drivers import wire
from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.conventions import quote
from cdpchat_drivers.events import (
    Finished,
    ReasoningDelta,
    ReasoningReplace,
    Refused,
    Served,
    Source,
    SourcesUpdate,
    TextDelta,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.live_text import LiveText
from cdpchat_drivers.loose_json import array, at, parse, parse_or_none, raw_string, string
from cdpchat_drivers.sse import SseEvent
from cdpchat_drivers.wire import Asked, BodyReader, Request, WireError


class Decoder(wire.Decoder):
    """Decodes one chat completion, all of which is in the response to the send."""

    def asked(self, request: Request) -> Asked:
        for message in reversed(array(parse_or_none(request.body), "messages")):
            if at(message, "role") == "user":
                parts = [string(part, "text") for part in array(message, "content")]
                return Asked(string(message, "content") or "\n".join(filter(None, parts)) or None)
        return Asked()

    def open(self, request: Request) -> BodyReader:
        return SseOrJsonReader(_Completion())


class _Completion:
    """A `BodyHandler` that builds the answer from a completion's chunks."""

    def __init__(self) -> None:
        self._text = LiveText(TextDelta, TextReplace)
        self._reasoning = LiveText(ReasoningDelta, ReasoningReplace)
        self._text_chunks: list[object] = []
        self._reasoning_chunks: list[object] = []
        self._sources: dict[str, Source] = {}
        self._model = ""
        self._understood = False
        self._finish_reason = ""

    def event(self, event: SseEvent) -> list[WireEvent]:
        if event.data.strip() == "[DONE]":
            return self._finish()
        if event.name == "error":
            error = parse_or_none(event.data) or event.data
            return [_refusal(at(error, "error") or error)]
        if event.name != "message" or not event.data.strip():
            return []
        return self.document(parse(event.data))

    def document(self, document: object) -> list[WireEvent]:
        if error := at(document, "error"):
            return [_refusal(error)]
        if not isinstance(at(document, "choices"), list):
            if self._understood:  # Servers add frames of their own, such as usage.
                return []
            raise WireError("expected a chat completion")
        self._understood = True
        events: list[WireEvent] = []
        if (model := string(document, "model")) and model != self._model:
            self._model = model
            events.append(Served(model))
        for choice in array(document, "choices"):
            if not at(choice, "index"):
                events += self._read(at(choice, "delta") or at(choice, "message"))
                self._finish_reason = string(choice, "finish_reason") or self._finish_reason
        return events

    def end(self) -> list[WireEvent]:
        # Not every server sends [DONE].
        return self._finish() if self._finish_reason else self._release()

    def _read(self, delta: object) -> list[WireEvent]:
        if thought := raw_string(delta, "reasoning_content") or raw_string(delta, "reasoning"):
            self._reasoning_chunks.append(thought)
        if text := raw_string(delta, "content") or raw_string(delta, "refusal"):
            self._text_chunks.append(text)
        events = self._reasoning.update([self._reasoning_chunks])
        events += self._text.update([self._text_chunks])

        known = len(self._sources)
        for note in array(delta, "annotations"):
            cited = at(note, "url_citation") or note
            url = string(cited, "url")
            if at(note, "type") == "url_citation" and url and url not in self._sources:
                title = string(cited, "title") or url
                self._sources[url] = Source(len(self._sources) + 1, title, url)
        if len(self._sources) > known:
            events.append(SourcesUpdate(list(self._sources.values())))
        return events

    def _release(self) -> list[WireEvent]:
        return self._reasoning.release() + self._text.release()

    def _finish(self) -> list[WireEvent]:
        truncated = self._finish_reason in ("length", "content_filter")
        return [*self._release(), Finished(truncated, doubtful=not self._text_chunks)]


def _refusal(error: object) -> Refused:
    reason = quote(string(error) or string(error, "message") or "the site reported an error")
    code = at(error, "code")
    kind = f"{string(error, 'type')} {string(code)}".lower()
    if code in (429, "429") or "rate_limit" in kind or "quota" in kind:
        return Refused("RATE_LIMITED", reason)
    if code in (401, "401") or "authentication" in kind or "invalid_api_key" in kind:
        return Refused("AUTH_REQUIRED", reason)
    if "model_not_found" in kind:
        return Refused("MODEL_UNAVAILABLE", reason)
    return Refused("SITE_ERROR", reason)
