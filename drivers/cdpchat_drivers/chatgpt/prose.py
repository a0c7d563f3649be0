"""The answer, or the reasoning, as the caller sees it grow."""

import html
from collections.abc import Callable, Iterable, Sequence

from attrs import frozen

from cdpchat_drivers.chatgpt.layout import Marker, Piece
from cdpchat_drivers.chatgpt.markup import Rewriter
from cdpchat_drivers.chatgpt.references import Numbering, References
from cdpchat_drivers.events import TextDelta, TextReplace, WireEvent
from cdpchat_drivers.live_text import LiveText, Part


@frozen
class Passage:
    """One message's text, and the site's own version of it without components."""

    text: str
    fallback: str = ""


@frozen
class Rendering:
    text: str
    numbering: Numbering
    lossy: bool
    unresolved: bool


def render(passages: Iterable[Passage], references: References) -> Rendering:
    numbering, texts, lossy, unresolved = Numbering(), [], False, False
    for passage in passages:
        rewriter = Rewriter()
        pieces = rewriter.feed(passage.text, final=True)
        # A tag that the site's own version lacks is a component, and not a word about tags.
        plain = html.unescape(passage.fallback).replace("\\", "")
        unknown = any(opening not in plain for opening in rewriter.strangers)
        if passage.fallback and (rewriter.lossy or unknown or not pieces):
            rewriter = Rewriter(escaped=True)
            pieces = rewriter.feed(passage.fallback, final=True)
        written = [p if isinstance(p, str) else numbering.write(p, references) for p in pieces]
        texts.append("".join(filter(None, written)))
        lossy |= rewriter.lossy
        unresolved |= None in written
    return Rendering("\n\n".join(filter(None, texts)), numbering, lossy, unresolved)


class LiveMarkdown:
    """Turns the model's growing text into Markdown, as deltas and replacements.

    A citation whose page is still unknown when more text comes is left for `settle` to add.
    """

    def __init__(
        self,
        delta: Callable[[str], WireEvent],
        replace: Callable[[str], WireEvent],
        references: Callable[[], References],
    ) -> None:
        self._references = references
        self._raw = LiveText(TextDelta, TextReplace)
        self._shown = LiveText(delta, replace)
        self._start_over()

    def _start_over(self) -> None:
        self.numbering = Numbering()
        self._rewriter = Rewriter()
        self._written: list[object] = []
        self._waiting: list[Piece] = []

    @property
    def started(self) -> bool:
        return self._shown.started

    def update(self, parts: Sequence[Part]) -> list[WireEvent]:
        pieces, self._waiting = self._waiting, []
        for change in self._raw.update(parts):
            assert isinstance(change, TextDelta | TextReplace)
            if isinstance(change, TextReplace):
                self._start_over()
                pieces = []
            pieces += self._rewriter.feed(change.text)
        for index, piece in enumerate(pieces, 1):
            if not isinstance(piece, Marker):
                self._written.append(piece)
            elif (written := self.numbering.write(piece, self._references())) is not None:
                self._written.append(written)
            elif index == len(pieces):
                self._waiting = [piece]
        return self._shown.update([self._written])

    def settle(self, rendering: Rendering) -> list[WireEvent]:
        self._raw = LiveText(TextDelta, TextReplace)  # Should more come, read it all afresh.
        self._start_over()
        self.numbering = rendering.numbering
        return self._shown.settle([rendering.text])
