"""Texts derived from another, each able to say where a span of it came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Protocol

from cdpchat_policy.rulebook import Span

_GAP = "\n\n\0\n\n"  # Keeps a name in one excerpt from a value in the next.


class View(Protocol):
    text: str

    def origin(self, start: int, end: int) -> Span:
        """The span of the original text that this span stands for."""


class Original:
    def __init__(self, text: str) -> None:
        self.text = text

    def origin(self, start: int, end: int) -> Span:
        return start, end


class Rewritten:
    """The parent with each match of a pattern replaced, everywhere or only `within` some spans."""

    def __init__(
        self,
        parent: View,
        pattern: re.Pattern[str],
        replace: Callable[[re.Match[str]], str],
        within: Sequence[Span] | None = None,
    ) -> None:
        self._parent, self._pattern, self._replace = parent, pattern, replace
        self._within = [(0, len(parent.text))] if within is None else within
        pieces, position = [], 0
        for start, end in self._within:
            pieces += [parent.text[position:start], pattern.sub(replace, parent.text[start:end])]
            position = end
        self.text = "".join([*pieces, parent.text[position:]])

    def origin(self, start: int, end: int) -> Span:
        return self._parent.origin(self._source(start)[0], self._source(end - 1)[1])

    def _source(self, index: int) -> Span:
        starts, edits = self._edits
        if (latest := bisect_right(starts, index) - 1) < 0:
            return index, index + 1
        new_end, old_start, old_end = edits[latest]
        if index < new_end:
            return old_start, old_end
        return old_end + index - new_end, old_end + index - new_end + 1

    @cached_property
    def _edits(self) -> tuple[list[int], list[tuple[int, int, int]]]:
        """Worked out only when something is found, which is rare."""
        starts, edits, growth = [], [], 0
        text = self._parent.text
        for match in (m for span in self._within for m in self._pattern.finditer(text, *span)):
            starts.append(match.start() + growth)
            growth += len(self._replace(match)) - len(match[0])
            edits.append((match.end() + growth, *match.span()))
        return starts, edits


class Excerpts:
    """Parts of the parent, joined. A span in a `decoded` part stands for all of that part."""

    def __init__(self, parent: View, parts: Iterable[tuple[Span, str]], *, decoded: bool) -> None:
        self._parent, self._decoded = parent, decoded
        self._starts: list[int] = []
        self._spans: list[Span] = []
        texts, length = [], 0
        for span, text in parts:
            self._starts.append(length)
            self._spans.append(span)
            texts.append(text)
            length += len(text) + len(_GAP)
        self.text = _GAP.join(texts)

    def origin(self, start: int, end: int) -> Span:
        part = bisect_right(self._starts, start) - 1
        first, last = self._spans[part]
        if not self._decoded:
            shift = first - self._starts[part]
            first, last = min(start + shift, last - 1), min(end + shift, last)
        return self._parent.origin(first, last)
