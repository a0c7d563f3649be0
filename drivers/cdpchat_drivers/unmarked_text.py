"""A live text from which the site's own markers are taken, except in code."""

import re
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from cdpchat_drivers.cards import Card, describe, is_work, missing, names_content
from cdpchat_drivers.conventions import fence_after
from cdpchat_drivers.events import TextDelta, TextReplace, WireEvent
from cdpchat_drivers.live_text import LiveText, Part

_LONGEST_MARKER = 1000
# Code and formulas, in which brackets are the model's own. One that is still open runs to the end.
_LITERAL = r"(?P<ticks>`++).*?(?:(?<!`)(?P=ticks)(?!`)|$)|\\\(.*?(?:\\\)|$)|\\\[.*?(?:\\\]|$)"
_UNBREAKABLE = re.compile(r"\s*(\||[-*+] |\d+[.)] )")  # A paragraph would end a table or a list.


@frozen
class Markup:
    """One kind of marker.

    `whole` finds a marker within a line, and `half` an ending that more text could make one.
    `replace` gives plain text for a match, or a card, which gets a paragraph of its own.
    """

    whole: str
    half: str
    replace: Callable[[re.Match[str]], str | Card]


def tags(citing: frozenset[str] = frozenset()) -> Markup:
    """`[chart:2]` and the like. One of an unknown kind is prose, unless it has a line to itself.

    Those of the kinds in `citing`, or of a tool that only does work, go without a note.
    """

    def replace(tag: re.Match[str]) -> str | Card:
        kind, line = tag["kind"], tag.string
        is_tool = "_" in kind and is_work(kind)
        if line.strip() == tag[0] and not (kind in citing or is_tool):
            return missing(describe(kind))
        if kind in citing or is_tool or kind.endswith("_file"):
            return ""
        is_slice = re.match(r"[\w)]", line[: tag.start()][-1:], re.ASCII)
        return missing(describe(kind)) if names_content(kind) and not is_slice else tag[0]

    return Markup(
        r"\[(?P<kind>[a-z][a-z_]{2,30}):\d{1,3}\](?!\()",
        r"\[(?:[a-z_]{1,31}(?::(?:\d{1,3}(?:\] {0,9})?)?)?)?",
        replace,
    )


def links(scheme: str, replace: Callable[[re.Match[str]], str | Card]) -> Markup:
    """Links that lead nowhere outside the site. A match has the groups `label` and `target`."""
    start = f"{scheme}://"
    openings = "|".join(start[:length] for length in range(len(start)))
    return Markup(
        rf"\[(?P<label>[^\[\]]{{0,300}})\]\({start}(?P<target>[^()]{{0,600}})\)",
        rf"(?<=\])\((?:{openings}|{start}[^()\n]*)",
        replace,
    )


class UnmarkedText:
    """Does the job of the `LiveText` that it is given, less the markers."""

    def __init__(self, raw: LiveText, *markups: Markup) -> None:
        self._raw = raw
        self._markups = markups
        self._any = re.compile("|".join(markup.whole for markup in markups))
        self._half = re.compile(rf"(?:{'|'.join(markup.half for markup in markups)})\Z")
        self._live = LiveText(TextDelta, TextReplace)
        self._taken: list[str] = []  # The raw text, of which `_chunks` is the clean form.
        self._chunks: list[object] = []
        self._recent = self._held = ""
        self._cards: list[Card] = []
        self._marked = False

    @property
    def started(self) -> bool:
        return self._raw.started

    def update(self, parts: Sequence[Part]) -> list[WireEvent]:
        return self._follow(self._raw.update(parts))

    def release(self) -> list[WireEvent]:
        return self._finish(self._raw.release())

    def settle(self, parts: Sequence[Part]) -> list[WireEvent]:
        return self._finish(self._raw.settle(parts))

    def _follow(self, changes: list[WireEvent]) -> list[WireEvent]:
        for change in changes:
            if isinstance(change, TextReplace):
                self._taken, self._chunks, self._recent, self._held = [], [], "", ""
            if isinstance(change, TextDelta | TextReplace):
                self._take(self._held + change.text)
        if any(isinstance(change, TextReplace) for change in changes):
            return self._live.settle([self._chunks])
        return self._live.update([self._chunks]) if changes else []

    def _take(self, text: str) -> None:
        window, start = self._recent + text, len(self._recent)
        half = self._half.search(window, max(start, len(window) - _LONGEST_MARKER))
        cut = half.start() if half else len(window)
        self._taken.append(window[start:cut])
        self._recent, self._held = window[:cut][-_LONGEST_MARKER:], window[cut:]
        # Markers are rare, so the whole text is read again when one is near its end.
        near = self._any.finditer(window, 0, cut) if "]" in window else ()
        if any(marker.end() >= len(window[:start].rstrip()) for marker in near):
            self._chunks = [self._clean("".join(self._taken))]
        else:
            self._chunks.append(window[start:cut])

    def _finish(self, changes: list[WireEvent]) -> list[WireEvent]:
        events = self._follow(changes)
        if self._held or self._marked:
            events += self._live.settle([self._clean("".join(self._taken) + self._held)])
        return events + list(dict.fromkeys(e for card in self._cards for e in card.events))

    def _clean(self, text: str) -> str:
        self._marked = True
        token = re.compile(f"{_LITERAL}|{self._any.pattern}")
        pieces: list[str | Card] = []
        fence = ""
        for line in text.splitlines(keepends=True):
            done = 0
            in_code, fence = bool(fence), fence_after(line, fence)
            for found in () if in_code or fence else token.finditer(line):
                for markup in self._markups:
                    if re.fullmatch(markup.whole, found[0]):
                        piece = markup.replace(found)
                        if isinstance(piece, Card) and _UNBREAKABLE.match(line):
                            piece = evolve(piece, inline=True)
                        pieces += [line[done : found.start()], piece]
                        done = found.end()
            pieces.append(line[done:])
        self._cards = [piece for piece in pieces if isinstance(piece, Card)]
        return in_paragraphs(pieces)


def in_paragraphs(pieces: list[str | Card]) -> str:
    """The pieces joined, with each card that is not inline as a paragraph of its own."""
    runs: list[list[str]] = [[]]
    for piece in pieces:
        if isinstance(piece, Card) and not piece.inline:
            runs += [[piece.markdown], []]
        else:
            runs[-1].append(piece if isinstance(piece, str) else piece.markdown)
    texts = ["".join(run) for run in runs]
    texts[:-1] = [text.rstrip() for text in texts[:-1]]
    texts[1:] = [text.lstrip() for text in texts[1:]]
    return "\n\n".join(filter(None, texts))
