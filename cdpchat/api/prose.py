"""Text for streams that can only append, from sites that rewrite and renumber."""

import re

from cdpchat.api.tool_calls import MAY_BE_A_CALL
from cdpchat_drivers.conventions import fence_after

_MARKER_OR_CODE = re.compile(
    r"(?P<code>(?P<ticks>`+).*?(?P=ticks))|(?<! ) *\[(?P<n>[1-9]\d{0,2})\](?!\()"
)
_UNSETTLED_TAIL = re.compile(r"\s*(\S{1,24}\s*)?\Z")


class Prose:
    """Follows an answer, and gives out the part of it that will not change.

    Citation markers are left out. `[n]` is one if the turn has had so many sources. Until then
    it is undecided, and all from there on waits.
    """

    def __init__(self, *, tools: bool) -> None:
        self.sources = 0
        self._tools = tools
        self._given: list[str] = []
        self._rest = self._fence = ""
        # These two begin at the same place. What lies before it has been given and has settled.
        self._clean_lines = self._owed = ""

    @property
    def given(self) -> str:
        return "".join(self._given)

    def append(self, text: str) -> None:
        self._rest += text

    def replace(self, text: str) -> None:
        self._rest, self._fence, self._clean_lines, self._owed = text, "", "", self.given

    def take(self, *, by_block: bool) -> str:
        """What has settled since the last call. A page redraws its whole last block."""
        rest = self._rest
        start = 0
        while (end := rest.find("\n", start) + 1) and self._settle(rest[start:end]):
            start = end
        self._rest = rest = rest[start:]
        waits = end or by_block or (self._tools and MAY_BE_A_CALL.match(rest))
        tail = "" if waits else rest if self._fence else self._clean(rest, partial=True)
        text = self._clean_lines + tail
        if by_block:
            text = text[: max(0, text.rfind("\n\n"))]
        elif tail and (last_word := _UNSETTLED_TAIL.search(text, max(0, len(text) - 100))):
            text = text[: last_word.start()]
        text = text.rstrip()
        if not text.startswith(self._owed):
            return ""  # It is behind what was given, or differs. The end will tell.
        news, done = text[len(self._owed) :], min(len(text), len(self._clean_lines))
        self._clean_lines, self._owed = self._clean_lines[done:], text[done:]
        self._given.append(news)
        return news

    def whole(self, text: str) -> str:
        """A finished answer without its markers."""
        lines, fence = [], ""
        for line in _lines(text):
            lines.append(line if fence else _MARKER_OR_CODE.sub(self._without_marker, line))
            fence = fence_after(line, fence)
        return "".join(lines).rstrip()

    def _settle(self, line: str) -> bool:
        if self._tools and MAY_BE_A_CALL.match(line):
            return False
        if not self._fence and self._undecided(line) is not None:
            return False
        self._clean_lines += line if self._fence else self._clean(line, partial=False)
        self._fence = fence_after(line, self._fence)
        return True

    def _clean(self, line: str, *, partial: bool) -> str:
        if partial:
            line = line[: self._undecided(line)]
            # An open code span or bracket may yet change what the rest means.
            masked = _MARKER_OR_CODE.sub(lambda found: "x" * len(found[0]), line)
            if opened := re.search(r"`|\[\d{0,3}\Z", masked):
                line = line[: opened.start()]
            line = re.sub(r"\[\d{1,3}\]\Z", "", line)  # It may turn out to be a link.
        return _MARKER_OR_CODE.sub(self._without_marker, line)

    def _undecided(self, line: str) -> int | None:
        markers = (found for found in _MARKER_OR_CODE.finditer(line) if found["n"])
        return next((found.start() for found in markers if int(found["n"]) > self.sources), None)

    def _without_marker(self, found: re.Match[str]) -> str:
        return "" if found["n"] and int(found["n"]) <= self.sources else found[0]


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
