"""What a description cannot say of Grok's answer: citations, remarks, cards and limits."""

from urllib.parse import urlsplit

from attrs import evolve

from cdpchat_drivers import cards
from cdpchat_drivers.cards import Card
from cdpchat_drivers.data_markdown import words_of
from cdpchat_drivers.described.extended import AnswerWithCards
from cdpchat_drivers.described.paths import find
from cdpchat_drivers.described.records import Record
from cdpchat_drivers.events import (
    Refused,
    Served,
    Source,
    SourcesUpdate,
    Status,
    WireEvent,
    warning,
)
from cdpchat_drivers.live_text import join
from cdpchat_drivers.loose_json import Object, array, at, string
from cdpchat_drivers.site import WireHooks

_FURNITURE = ("metadata", "ui_layout", "follow_up_suggestions")
_KNOWN_CHANNELS = ("_RESPONSE", "_THINKING", "_NOTETAKER_SUMMARY", "_NOTETAKER_HEADER")
_PHASES = {"KIND_THINKING_START": "thinking", "KIND_RESPONSE_START": "answering"}
_NAMED_MODELS = {"fast", "expert", "heavy"}  # Auto leaves the choice to the site.
_LIMITED = Refused("RATE_LIMITED", "Grok's usage limit is reached")
_FAILED = Refused("SITE_ERROR", "Grok failed to answer")


class GrokAnswer(AnswerWithCards):
    """One response. It is given only its own frames, and those of its session."""

    def __init__(self, wire: WireHooks, requested: str) -> None:
        super().__init__(wire)
        self._requested = requested
        self._titles: dict[str, str] = {}  # Of all that the searches found, by address.
        self._cited: dict[str, Source] = {}

    def take(self, record: Record) -> list[WireEvent]:
        if self.is_over:
            return []
        event = at(record.value, "event")
        if failure := _failure_in(event, has_text=bool(self.text.pieces)):
            kind = " ".join(string(failure, key) for key in ("kind", "code", "reason"))
            is_limit = "usage_limit" in kind or "rate_limit" in kind
            words = string(failure, "message") or words_of(kind)
            return self.refuse(_LIMITED if is_limit else _FAILED, words)
        events: list[WireEvent] = []
        if not (find(self._wire.text, record) or find(self._wire.reasoning, record)):
            events = self._beside_the_text(event)
        return events + [self._with_request(each) for each in super().take(record)]

    def _with_request(self, event: WireEvent) -> WireEvent:
        if isinstance(event, Served) and {event.model, self._requested} <= _NAMED_MODELS:
            return evolve(event, requested=self._requested)
        return event

    def _beside_the_text(self, event: object) -> list[WireEvent]:
        kind = string(event, "type")
        # A healthy turn has events that no recording shows, so only a name can give one away.
        if kind.startswith("response.") and cards.names_content(kind):
            self.add_card(cards.missing(cards.describe(kind)))
        parts = _members(event, "chunk") | _members(event, "output")
        return [each for name, part in parts.items() for each in self._take_part(name, part)]

    def _take_part(self, name: str, part: object) -> list[WireEvent]:
        match name:
            case "phase_marker":
                return self._begin(string(part, "kind"))
            case "render_citation":
                return self._cite(string(part, "url"))
            case "tool_usage_card":
                return [Status("searching")]
            case "tool_result":
                for tool, result in _members(part).items():
                    self._take_result(tool, result)
            case "card_attachment":
                self.add_card(cards.missing("an image"))
            case "text":
                channel = string(part, "channel")
                if string(part, "text").strip() and not channel.endswith(_KNOWN_CHANNELS):
                    self.add_card(cards.missing(f"text of an unknown kind ({words_of(channel)})"))
            case _ if name not in _FURNITURE and _has_substance(name, part):
                self.add_card(cards.card_of(name, part))
        return []

    def _begin(self, marker: str) -> list[WireEvent]:
        """What came on the answer's channel before its last start was a remark between searches."""
        if marker == "KIND_RESPONSE_START" and (remark := join([self.text.pieces]).strip()):
            self.reasoning.pieces.append("\n\n" * bool(self.reasoning.pieces) + remark)
            self.text.pieces = [piece for piece in self.text.pieces if isinstance(piece, Card)]
        return [Status(_PHASES[marker])] if marker in _PHASES else []

    def _take_result(self, tool: str, result: object) -> None:
        for page in array(result, "webpages"):
            self._titles[string(page, "url")] = string(page, "title")
        for post in array(result, "posts"):
            handle = string(post, "userhandle")
            self._titles[f"https://x.com/{handle}/status/{at(post, 'post_id')}"] = f"@{handle}"
        if tool != "x_post" and not cards.is_work(tool) and _has_substance(tool, result):
            self.add_card(cards.missing(cards.describe(tool)))

    def _cite(self, url: str) -> list[WireEvent]:
        if not url:
            return [warning("SOURCES_INCOMPLETE", "A citation has no address, and is left out.")]
        is_new = url not in self._cited
        if is_new:
            title = self._titles.get(url) or _host(url)
            self._cited[url] = Source(len(self._cited) + 1, title, url)
        self.text.pieces.append(f"[{self._cited[url].index}]")
        return [SourcesUpdate(list(self._cited.values()))] if is_new else []


def _failure_in(event: object, *, has_text: bool) -> object:
    """The details of a failure. A response that fails in mid-answer is merely cut short."""
    match string(event, "type"):
        case "error" | "session.ended" as kind:
            return at(event, "error") or {"reason": string(event, "reason") or kind}
        case "response.done" if string(event, "response", "status") == "failed" and not has_text:
            return at(event, "response", "status_details") or {"reason": ""}
    return at(event, "output", "stream_error")


def _members(value: object, *keys: str) -> Object:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def _has_substance(name: str, part: object) -> bool:
    """Flags, counts and ids have nothing to show."""
    if isinstance(part, str):
        return bool(part.strip()) and not words_of(name).endswith(("id", "type", "kind", "status"))
    return isinstance(part, dict | list) and bool(part)


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url
