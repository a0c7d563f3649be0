"""One block of text, and where its citations end. The site puts no marker in the text."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from attrs import define, evolve, field, frozen

from cdpchat_drivers.cards import Card
from cdpchat_drivers.conventions import Unit, positions_of
from cdpchat_drivers.loose_json import array, at, string

# No recording tells what an offset counts. Where several units fit, the first wins.
_UNITS = (Unit.CHARACTER, Unit.UTF_16, Unit.BYTE)
_CLOSING_MARKS = frozenset(".!?…。！？؟।")


@frozen
class Link:
    title: str
    url: str


@frozen
class Citation:
    """The pages that support a stretch of text, and where that stretch ends.

    `offset` is the end as the site gives it, and `end` is that place in characters.
    """

    links: tuple[Link, ...]
    offset: int = 0
    end: int | None = None


def web_links(pairs: Iterable[tuple[str, str]]) -> tuple[Link, ...]:
    """Those of the titles and addresses that lead to a web page."""
    links = []
    for title, url in pairs:
        try:
            parts = urlsplit(url)
        except ValueError:
            continue
        if parts.scheme in ("http", "https") and parts.hostname:
            links.append(Link(" ".join(title.split()) or parts.hostname, url))
    return tuple(links)


def read_citation(citation: object) -> Citation:
    """From the legacy transport's JSON."""
    pages = [citation, *array(citation, "sources")]
    end = at(citation, "end_index")
    return Citation(
        web_links(
            (
                string(page, "metadata", "preview_title") or string(page, "title"),
                string(page, "url"),
            )
            for page in pages
        ),
        offset=max(0, end) if isinstance(end, int) else 0,
    )


@define(eq=False)
class Passage:
    """One block's growing text, with its citations."""

    citations: dict[str, Citation] = field(factory=dict)
    _chunks: list[str] = field(factory=list, repr=False)
    length: int = 0
    card: Card = field(factory=Card, repr=False)  # What the text stands for, if it is not prose.

    @property
    def text(self) -> str:
        self._chunks = ["".join(self._chunks)]
        return self._chunks[0]

    def append(self, text: str) -> None:
        self._chunks.append(text)
        self.length += len(text)

    def show(self, card: Card) -> None:
        self.card = card
        self.replace(card.markdown, {})

    def start_citation(self, key: str, citation: Citation) -> None:
        self.citations.setdefault(key, citation)

    def end_citation(self, key: str) -> Citation | None:
        """End it here, unless it names an earlier place. None if it is not open."""
        citation = self.citations.get(key)
        if citation is None or citation.end is not None:
            return None
        end = self.length
        if 0 < citation.offset < end:
            [end] = _places(self.text, [citation])
        self.citations[key] = evolve(citation, end=end)
        return self.citations[key]

    def replace(self, text: str, listed: dict[str, Citation]) -> None:
        """Take the whole text. Citations outlive the change if what they cite does."""
        known = self.citations if text.startswith(self.text) else {}
        self._chunks, self.length = [text], len(text)
        self.citations = known | {
            key: evolve(new, links=new.links or known[key].links, end=known[key].end)
            if key in known
            else new
            for key, new in listed.items()
        }
        placed = {key: citation for key, citation in self.citations.items() if citation.offset}
        for key, end in zip(placed, _places(text, list(placed.values())), strict=True):
            self.citations[key] = evolve(placed[key], end=end)


def _places(text: str, citations: list[Citation]) -> list[int]:
    """Where the offsets fall, in the unit that suits them best."""
    if not citations:
        return []
    offsets = [citation.offset for citation in citations]
    readings = [list(map(positions_of(offsets, text, unit).get, offsets)) for unit in _UNITS]

    def fit(places: list[int | None]) -> int:
        return sum(
            4 * (place == citation.end) + 2 * (text[place - 1] in _CLOSING_MARKS) + 1
            for place, citation in zip(places, citations, strict=True)
            if place and not _splits_word(text, place)
        )

    ends = []
    for place, citation in zip(max(readings, key=fit), citations, strict=True):
        end = place or citation.end or len(text)
        while _splits_word(text, end):
            end += 1
        ends.append(end)
    return ends


def _splits_word(text: str, place: int) -> bool:
    around = text[place - 1 : place + 1]
    return len(around) == 2 and around.isascii() and around.isalnum()
