"""Passages written out as one Markdown text, with `[n]` for each citation."""

from collections.abc import Sequence

from cdpchat_drivers.claude.passage import Citation, Passage
from cdpchat_drivers.conventions import fence_after
from cdpchat_drivers.events import Source

_LINE_OPENING_CHARS = 80


class Writer:
    """Writes passages as one Markdown text, and numbers the sources that they cite.

    `chunks` only grows, so the last passage can go on at the cost of what is added.
    """

    def __init__(self, passages: Sequence[Passage] = (), *, final: bool = False) -> None:
        self.chunks: list[object] = []
        self.sources: dict[str, Source] = {}
        # White space waits for the next word, as a marker belongs before it.
        self._gap: list[str] = []
        self._marked: set[int] = set()
        self._line = self._last_line = ""  # Only their openings, and the last is never blank.
        self._fence = ""
        for passage in passages:
            self._write_passage(passage, final=final)

    def write(self, text: str) -> None:
        first, *others = text.split("\n")
        self._line += first[: _LINE_OPENING_CHARS - len(self._line)]
        for line in others:
            self._end_line()
            self._line = line[:_LINE_OPENING_CHARS]
        if words := text.rstrip():
            self.chunks.append("".join(self._gap) + words)
            self._gap.clear()
            self._marked.clear()
        self._gap.append(text[len(words) :])

    def cite(self, citation: Citation) -> None:
        for link in citation.links:
            fresh = Source(len(self.sources) + 1, link.title, link.url)
            index = self.sources.setdefault(link.url, fresh).index
            if index not in self._marked and not self._in_code():
                self._marked.add(index)
                self.chunks.append(f"[{index}]")

    def _in_code(self) -> bool:
        """A marker here would change the code, or break its fence. The source is still listed."""
        last_line = self._line if self._line.strip() else self._last_line
        return bool(self._fence or fence_after(last_line, ""))

    def _end_line(self) -> None:
        if self._line.strip():
            self._last_line = self._line
        self._fence = fence_after(self._line, self._fence)

    def _write_passage(self, passage: Passage, *, final: bool) -> None:
        text = passage.text
        if self.chunks:
            self._gap.clear()
            self.write("\n\n")
        ends = [
            (len(text) if citation.end is None else citation.end, citation)
            for citation in passage.citations.values()
            if final or citation.end is not None
        ]
        start = 0
        for end, citation in sorted(ends, key=lambda pair: pair[0]):
            self.write(text[start:end])
            self.cite(citation)
            start = end
        self.write(text[start:])
