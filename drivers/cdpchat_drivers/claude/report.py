"""What the caller is told of one answer, whichever transport brings it."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

from cdpchat_drivers import cards
from cdpchat_drivers.claude.passage import Passage
from cdpchat_drivers.claude.writer import Writer
from cdpchat_drivers.events import (
    Finished,
    Located,
    Notice,
    ReasoningDelta,
    ReasoningReplace,
    Refused,
    SourcesUpdate,
    Status,
    TextDelta,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.live_text import LiveText
from cdpchat_drivers.unmarked_text import UnmarkedText, links

_FILE_LINKS = links("computer", lambda link: cards.files([unquote(link["target"])]))


class Track:
    """The answer or the reasoning: a row of passages, of which the last usually grows."""

    def __init__(self, live: LiveText | UnmarkedText) -> None:
        self.live = live
        self.writer = Writer()
        self._passages: Sequence[Passage] = ()
        self._members: set[Passage] = set()

    def show(self, passages: Sequence[Passage]) -> list[WireEvent]:
        self._passages, self._members = passages, set(passages)
        self.writer = Writer(passages)
        return self._update()

    def grew(self, passage: Passage, text: str) -> list[WireEvent]:
        if not self._ends_with(passage):
            return self._show_again(passage)
        self.writer.write(text)
        return self._update()

    def end_citation(self, passage: Passage, key: str) -> list[WireEvent]:
        if not (citation := passage.end_citation(key)):
            return []
        if not self._ends_with(passage) or citation.end != passage.length:
            return self._show_again(passage)
        self.writer.cite(citation)
        return self._update()

    def settle(self) -> list[WireEvent]:
        self.writer = Writer(self._passages, final=True)
        return self.live.settle([self.writer.chunks]) + self._about_cards()

    def release(self) -> list[WireEvent]:
        return self.live.release() + self._about_cards()

    def _about_cards(self) -> list[WireEvent]:
        """This waits for the end, as a card may be taken back and a warning cannot."""
        return list(dict.fromkeys(e for passage in self._passages for e in passage.card.events))

    def _ends_with(self, passage: Passage) -> bool:
        return bool(self._passages) and self._passages[-1] is passage

    def _show_again(self, passage: Passage) -> list[WireEvent]:
        return self.show(self._passages) if passage in self._members else []

    def _update(self) -> list[WireEvent]:
        return self.live.update([self.writer.chunks])


class Report:
    """Turns what either transport learns of one answer into events.

    It tells each fact when it changes. Its callers must say nothing more once it is `over`.
    """

    def __init__(self) -> None:
        self.text = Track(UnmarkedText(LiveText(TextDelta, TextReplace), _FILE_LINKS))
        self.reasoning = Track(LiveText(ReasoningDelta, ReasoningReplace))
        self.over = False
        self._teller: object = None
        self._told: dict[object, WireEvent] = {SourcesUpdate: SourcesUpdate([])}
        self._sources_told: tuple[Writer, int] | None = None

    def claim(self, teller: object) -> bool:
        """Should both transports bring the answer, the first to begin it tells all of it."""
        self._teller = self._teller or teller
        return self.heeds(teller)

    def heeds(self, teller: object) -> bool:
        return not self.over and self._teller in (None, teller)

    def tell(self, event: WireEvent) -> list[WireEvent]:
        subject = event.code if isinstance(event, Notice) else type(event)
        if self._told.get(subject) == event:
            return []
        self._told[subject] = event
        return [event]

    def locate(self, conversation: str, message: str, *, temporary: bool | None) -> list[WireEvent]:
        """An incognito chat has an id, but no address that leads back to it."""
        if temporary or not conversation.strip("."):
            return []
        return self.tell(Located(f"/chat/{quote(conversation, safe='')}", message or None))

    def step(self, tool: str) -> list[WireEvent]:
        searches = "search" in tool or "fetch" in tool
        return self.tell(Status("searching" if searches else "thinking"))

    def with_sources(self, text: list[WireEvent]) -> list[WireEvent]:
        """Changes to the text, after the sources that they may refer to."""
        writer = self.text.writer
        if self._sources_told == (writer, len(writer.sources)):
            return text
        self._sources_told = writer, len(writer.sources)
        return self.tell(SourcesUpdate(list(writer.sources.values()))) + text

    def end(self, verdict: Finished | Refused) -> list[WireEvent]:
        self.over = True
        return [*self.reasoning.settle(), *self.with_sources(self.text.settle()), verdict]
