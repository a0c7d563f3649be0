"""From the fragments of the site's message to text, reasoning, sources and phases."""

from cdpchat_drivers import cards
from cdpchat_drivers.cards import Card
from cdpchat_drivers.conventions import Chunks
from cdpchat_drivers.deepseek.citations import CitedText, Sources
from cdpchat_drivers.deepseek.patches import Document, chunks_at
from cdpchat_drivers.events import (
    ReasoningDelta,
    ReasoningReplace,
    Source,
    SourcesUpdate,
    Status,
    TextDelta,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.live_text import LiveText, Part, join
from cdpchat_drivers.loose_json import Object, array, string
from cdpchat_drivers.unmarked_text import UnmarkedText, tags

_PHASES = {"RESPONSE": "answering", "THINK": "thinking"} | dict.fromkeys(
    ("SEARCH", "TOOL_SEARCH", "TOOL_OPEN", "TOOL_FIND", "READ_LINK"), "searching"
)
_KNOWN = {*_PHASES, "TIP", "TEMPLATE_RESPONSE", "REQUEST"}
_BOOKKEEPING = ("id", "type", "status", "stage_id", "elapsed_secs", "references")
_CITING = frozenset({"cite", "ref", "source", "webpage"})
_PARAGRAPH = "\n\n"


def fragments_of(response: object) -> list[Object]:
    return [fragment for fragment in array(response, "fragments") if isinstance(fragment, dict)]


def content_of(fragment: Object) -> str:
    return join([chunks_at(fragment, "content")])


def _card_of(fragment: Object) -> Card:
    """A fragment of an unknown type is part of the answer, unless its name says that it is work."""
    kind = string(fragment, "type")
    if kind in _KNOWN or cards.is_work(kind.removeprefix("TOOL_")):
        return Card()
    data = {
        key: join([value]) if isinstance(value, Chunks) else value
        for key, value in fragment.items()
        if key not in _BOOKKEEPING
    }
    if not any(data.values()):
        return Card()
    # The content of a tool's fragment is a status line.
    return cards.card_of(kind, None if kind.startswith("TOOL_") else data)


class _Strand:
    """The fragments of one type, as one text."""

    def __init__(self, kind: str, live: LiveText | UnmarkedText, sources: Sources) -> None:
        self.live = live
        self._kind = kind
        self._sources = sources
        self._texts: list[CitedText] = []
        self._parts: list[Part] = []
        self._others: list[tuple[int, Object]] = []  # Each with the number of parts before it.

    def arrange(self, fragments: list[Object]) -> None:
        kept = {id(text.raw): text for text in self._texts if not text.is_stale()}
        self._texts, self._parts, self._others = [], [], []
        interrupted = False
        for fragment in fragments:
            if string(fragment, "type") != self._kind:
                interrupted = True
                self._others.append((len(self._parts), fragment))
                continue
            if interrupted and any(any(text.raw) for text in self._texts[-1:]):
                self._parts.append(_PARAGRAPH)
            interrupted = False
            if fragment.get("content") is None:
                fragment["content"] = ""
            raw = chunks_at(fragment, "content")
            self._texts.append(kept.get(id(raw)) or CitedText(fragment, raw, self._sources))
            self._parts.append(self._texts[-1].chunks)

    def advance(self) -> list[WireEvent]:
        for text in self._texts:
            text.advance()
        return self.live.update(self._parts) if self._parts else []

    def finish(self, *, cut_short: bool) -> list[WireEvent]:
        for text in self._texts:
            text.finish(cut_short=cut_short)
        found = [(place, _card_of(other)) for place, other in self._others]
        found = [pair for pair in found if pair[1].markdown and self._kind == "RESPONSE"]
        if not found:
            return self.live.settle(self._parts)
        pieces, start = [], 0
        for place, card in found:
            pieces += [join(self._parts[start:place]), card.markdown]
            start = place
        pieces.append(join(self._parts[start:]))
        whole = _PARAGRAPH.join(filter(None, (piece.strip("\n") for piece in pieces)))
        return self.live.settle([whole]) + [event for _, card in found for event in card.events]


class ShownAnswer:
    """The text, reasoning, sources and phase that the caller has been shown.

    It outlives a `Document`, which each response starts anew.
    """

    def __init__(self) -> None:
        self._sources = Sources()
        self._listed: list[Source] = []
        self._text = _Strand(
            "RESPONSE", UnmarkedText(LiveText(TextDelta, TextReplace), tags(_CITING)), self._sources
        )
        self._reasoning = _Strand(
            "THINK", LiveText(ReasoningDelta, ReasoningReplace), self._sources
        )
        self._arranged: tuple[Document, int] | None = None
        self._phase = ""

    @property
    def has_text(self) -> bool:
        return self._text.live.started

    @property
    def has_reasoning(self) -> bool:
        return self._reasoning.live.started

    def show(self, document: Document) -> list[WireEvent]:
        events = []
        if self._arranged != (document, document.revision):
            self._arranged = (document, document.revision)
            events = self._arrange(fragments_of(document.response))
        return events + self._reasoning.advance() + self._text.advance()

    def finish(self, *, cut_short: bool) -> list[WireEvent]:
        return self._reasoning.finish(cut_short=cut_short) + self._text.finish(cut_short=cut_short)

    def retraction(self) -> list[WireEvent]:
        """The events that take back all that was shown."""
        undo: list[tuple[bool, WireEvent]] = [
            (self.has_text, TextReplace("")),
            (self.has_reasoning, ReasoningReplace("")),
            (bool(self._listed), SourcesUpdate([])),
        ]
        return [event for shown, event in undo if shown]

    def _arrange(self, fragments: list[Object]) -> list[WireEvent]:
        events: list[WireEvent] = []
        phases = (_PHASES.get(string(fragment, "type")) for fragment in reversed(fragments))
        if (phase := next(filter(None, phases), self._phase)) != self._phase:
            self._phase = phase
            events.append(Status(phase))
        self._sources.read(fragments)
        if (sources := self._sources.all()) != self._listed:
            self._listed = sources
            events.append(SourcesUpdate(sources))
        self._text.arrange(fragments)
        self._reasoning.arrange(fragments)
        return events
