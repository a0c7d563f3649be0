"""The answer, or the reasoning, as the caller sees it grow."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from attrs import frozen

from cdpchat_drivers.chatgpt.blocks import Remark, Writer
from cdpchat_drivers.chatgpt.layout import Marker, Piece
from cdpchat_drivers.chatgpt.markup import Rewriter
from cdpchat_drivers.chatgpt.patches import text
from cdpchat_drivers.chatgpt.references import Numbering, References
from cdpchat_drivers.events import Source, TextDelta, TextReplace, WireEvent
from cdpchat_drivers.live_text import LiveText, Part, join
from cdpchat_drivers.loose_json import well_formed

_VISUAL = ("Chart", "chart", "AsyncImage", "svg")


@frozen
class Passage:
    """One message's text, and the site's own version of it without components."""

    text: str
    fallback: str = ""

    @classmethod
    def of(cls, message: object, parts: Sequence[Part]) -> Self:
        fallback = text(message, "metadata", "model_dil_v2", "fallbackMarkdown")
        return cls(well_formed(join(parts)), fallback)


@frozen
class Rendering:
    text: str
    numbering: Numbering
    sources: list[Source]  # Those cited, and then the others that the site lists.
    remarks: list[Remark]
    lossy: bool
    unresolved: bool


def render(passages: Iterable[Passage], references: References) -> Rendering:
    numbering, writer, lossy, unresolved = Numbering(), Writer(), False, False
    for passage in passages:
        rewriter, pieces = _read(passage)
        if writer.chunks and pieces:
            writer.write("\n\n")
        for piece in pieces:
            written = piece if isinstance(piece, str) else numbering.write(piece, references)
            unresolved |= written is None or not (
                isinstance(piece, str) or references.explains(piece)
            )
            writer.write(written or "")
        lossy |= rewriter.lossy
    for block in references.unplaced:
        writer.write(block)
    sources = numbering.sources_with(references.footnotes)
    return Rendering(join([writer.chunks]), numbering, sources, writer.remarks, lossy, unresolved)


def _read(passage: Passage) -> tuple[Rewriter, list[Piece]]:
    """Take the model's text, unless the site's own version has what its components hold."""
    rewriter = Rewriter(components=() if passage.fallback else None)
    pieces = rewriter.feed(passage.text, final=True)
    if not passage.fallback:
        return rewriter, pieces
    # A tag that the site's own version lacks is a component, and not a word about tags.
    plain = html.unescape(passage.fallback).replace("\\", "")
    if unknown := {name for name in rewriter.strangers if f"<{name}" not in plain}:
        rewriter = Rewriter(components=unknown)
        pieces = rewriter.feed(passage.text, final=True)
    if rewriter.lossy or unknown or not pieces:
        other = Rewriter(escaped=True, components=())
        others = other.feed(passage.fallback, final=True)
        if _substance(others) > _substance(pieces):
            return other, others + _dropped(pieces, others, passage.fallback)
    return rewriter, pieces


def _dropped(pieces: list[Piece], others: list[Piece], fallback: str) -> list[Piece]:
    """The charts and pictures, if the site's own version has nothing that could stand for them."""
    if (
        "|" in fallback
        or "![" in fallback
        or any(isinstance(p, Marker) and p.alone for p in others)
    ):
        return []
    return [p for p in pieces if isinstance(p, Marker) and p.name in _VISUAL]


def _substance(pieces: list[Piece]) -> int:
    """How much they say. A widget that the site has a reference for counts for more than none."""
    letters = sum(sum(map(str.isalnum, piece)) for piece in pieces if isinstance(piece, str))
    return letters + sum(len(p.source) for p in pieces if isinstance(p, Marker) and p.alone)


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
        self._writer = Writer()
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
                self._writer.write(piece)
                continue
            references = self._references()
            written = self.numbering.write(piece, references)
            if index == len(pieces) and not (written and references.explains(piece)):
                self._waiting = [piece]
            else:
                self._writer.write(written or "")
        return self._shown.update([self._writer.chunks])

    def settle(self, rendering: Rendering) -> list[WireEvent]:
        self._raw = LiveText(TextDelta, TextReplace)  # Should more come, read it all afresh.
        self._start_over()
        self.numbering = rendering.numbering
        return self._shown.settle([rendering.text])
