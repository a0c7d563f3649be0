"""Chat completions in OpenAI's format, streamed in chunks or whole."""

from cdpchat_drivers import cards, wire
from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.cards import Card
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

MAX_CALL_CHARS = 16_000_000
# Fields of a message that hold what has no text form.
_MEDIA = {
    "images": "an image",
    "image": "an image",
    "audio": "audio",
    "video": "a video",
    "videos": "a video",
    "files": "a file",
    "attachments": "a file",
}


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
        self._cards: dict[Card, None] = {}
        self._after_card = False
        self._media: dict[str, None] = {}  # It comes beside the text, so its notes go last.
        self._calls: dict[str, tuple[list[str], list[str]]] = {}  # Names and arguments, in pieces.
        self._call_chars = 0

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
        self._write(
            raw_string(delta, "content")
            or raw_string(delta, "refusal")
            or raw_string(delta, "audio", "transcript")
        )
        content = at(delta, "content")
        for part in [content] if isinstance(content, dict) else array(content):
            self._read_part(part)
        for name, what in _MEDIA.items():
            if at(delta, name):
                self._media[what] = None
        for call in array(delta, "tool_calls"):
            key = at(call, "index") if at(call, "index") is not None else at(call, "id")
            self._read_call(str(key), at(call, "function") or at(call, "custom"))
        if call := at(delta, "function_call"):
            self._read_call("", call)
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

    def _read_part(self, part: object) -> None:
        kind = string(part, "type")
        if kind in ("", "text", "output_text", "refusal"):
            self._write(raw_string(part) or raw_string(part, "text") or raw_string(part, "refusal"))
        elif "thinking" in kind or "reasoning" in kind:
            thoughts = [part, *array(part, "thinking")]
            self._reasoning_chunks += [
                raw_string(each, "thinking") or raw_string(each, "text") for each in thoughts
            ]
        elif kind == "tool_use":
            self._show_call(string(part, "name"), at(part, "input"))
        elif kind not in ("reference", "citation", "tool_result"):
            self._show(cards.card_of(kind, part))

    def _read_call(self, key: str, function: object) -> None:
        name, arguments = self._calls.setdefault(key, ([], []))
        name.append(raw_string(function, "name"))
        arguments.append(raw_string(function, "arguments") or raw_string(function, "input"))
        self._call_chars += len(key) + len(name[-1]) + len(arguments[-1]) + 1
        if self._call_chars > MAX_CALL_CHARS:
            raise WireError(f"the tool calls are longer than {MAX_CALL_CHARS} characters")

    def _end_calls(self) -> None:
        calls, self._calls = self._calls, {}
        for name, arguments in calls.values():
            # Some servers repeat the name in every chunk.
            self._show_call("".join(dict.fromkeys(name)), parse_or_none("".join(arguments)))

    def _show_call(self, tool: str, arguments: object) -> None:
        if not cards.is_work(tool):
            self._show(cards.card_of(tool, arguments))

    def _show(self, card: Card) -> None:
        self._text_chunks.append("\n\n" * bool(self._text_chunks) + card.markdown)
        self._cards[card] = None
        self._after_card = True

    def _write(self, text: str) -> None:
        if text:
            self._end_calls()
            self._text_chunks.append("\n\n" + text.lstrip() if self._after_card else text)
            self._after_card = False

    def _release(self) -> list[WireEvent]:
        self._end_calls()
        for what in self._media:
            self._show(cards.missing(what))
        events = self._text.update([self._text_chunks])
        events += self._reasoning.release() + self._text.release()
        return events + [event for card in self._cards for event in card.events]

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
