"""The pages that a turn found, and the two kinds of marker that cite them."""

import re

from cdpchat_drivers.conventions import Chunks
from cdpchat_drivers.events import Source
from cdpchat_drivers.loose_json import Object, array, at, string

_TOKEN = re.compile(r"\[(citation|reference): ?([0-9]{1,5}(?:, ?[0-9]{1,5}){0,9})\]|`+|\n")
_HALF_NUMBERS = re.compile(r"[0-9, ]*")
_OPENINGS = ("[citation:", "[reference:")
_LONGEST_MARKER = 84
_FENCE = 3


class Sources:
    """The pages that a turn found, and what each of the site's markers stands for.

    An address is numbered when it first appears, so a number never changes once shown.
    """

    def __init__(self) -> None:
        self._by_url: dict[str, Source] = {}
        self._by_cite_index: dict[int, str] = {}
        self._by_fragment: dict[int, str] = {}

    def all(self) -> list[Source]:
        return list(self._by_url.values())

    def read(self, fragments: list[Object]) -> None:
        for fragment in fragments:
            for result in array(fragment, "results"):
                self._add(result)
            if not isinstance(number := fragment.get("id"), int):
                number = -1
            if opened := self._add(fragment.get("result")):
                self._by_fragment[number] = opened
            elif string(fragment, "type") in ("SEARCH", "TOOL_SEARCH"):
                self._by_fragment[number] = ""  # A whole search, and no page in particular.

    def marker(self, kind: str, number: int, fragment: Object) -> str | None:
        """What stands for the site's marker in `fragment`. None if that is not known yet."""
        if kind == "citation":
            return self._by_cite_index.get(number)
        references = array(fragment, "references")
        target = at(references[number], "id") if number < len(references) else None
        return self._by_fragment.get(target) if isinstance(target, int) else None

    def _add(self, result: object) -> str:
        if not (url := string(result, "url")):
            return ""
        known = self._by_url.get(url)
        if known is None or not known.title:
            index = known.index if known else len(self._by_url) + 1
            known = self._by_url[url] = Source(index, string(result, "title"), url)
        marker = f"[{known.index}]"
        if isinstance(cite_index := at(result, "cite_index"), int):
            self._by_cite_index[cite_index] = marker
        return marker


class CitedText:
    """One fragment's growing text, with `[n]` for the site's markers.

    A marker that leads nowhere is dropped, except in code, where it is taken to be just text.
    """

    def __init__(self, fragment: Object, raw: Chunks, sources: Sources) -> None:
        self.raw = raw
        self.chunks: list[object] = []
        self._fragment = fragment
        self._sources = sources
        self._read = 0
        self._held = ""
        self._ticks = 0  # The length of the run of backticks that opened the code we are in.
        self._unknown: set[tuple[str, int]] = set()

    def is_stale(self) -> bool:
        """Whether a marker that was passed over has since come to mean something."""
        return any(self._sources.marker(*marker, self._fragment) for marker in self._unknown)

    def advance(self) -> None:
        if self._read == len(self.raw):
            return
        text = self._held + "".join(c for c in self.raw[self._read :] if isinstance(c, str))
        cut = _unfinished_from(text)
        self._read, self._held = len(self.raw), text[cut:]
        self.chunks.append(_TOKEN.sub(self._translate, text[:cut]))

    def finish(self, *, cut_short: bool) -> None:
        held, self._held = self._held, ""
        if held and not (held.startswith("[") and (cut_short or ":" in held)):
            self.chunks.append(held)

    def _translate(self, token: re.Match[str]) -> str:
        if not token[1]:
            self._follow_code(token[0])
            return token[0]
        markers = {
            number: self._sources.marker(token[1], number, self._fragment)
            for number in map(int, token[2].split(","))
        }
        unknown = {(token[1], number) for number, marker in markers.items() if marker is None}
        self._unknown |= unknown
        return token[0] if unknown and self._ticks else "".join(filter(None, markers.values()))

    def _follow_code(self, token: str) -> None:
        if token == "\n":
            self._ticks = self._ticks if self._ticks >= _FENCE else 0
        elif not self._ticks:
            self._ticks = len(token)
        elif len(token) >= self._ticks:
            self._ticks = 0


def _unfinished_from(text: str) -> int:
    """Where the ending starts that more text could make a marker, or a longer run of backticks."""
    earliest = max(0, len(text) - _LONGEST_MARKER)
    if (start := text.rfind("[", earliest)) >= 0:
        for opening in _OPENINGS:
            head, numbers = text[start : start + len(opening)], text[start + len(opening) :]
            if opening.startswith(head) and _HALF_NUMBERS.fullmatch(numbers):
                return start
    return earliest + len(text[earliest:].rstrip("`"))
