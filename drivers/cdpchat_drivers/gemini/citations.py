"""Citations come as spans of the text. This finds where each ends, and numbers its sources."""

from attrs import frozen

from cdpchat_drivers.conventions import Unit, positions_of
from cdpchat_drivers.events import Source
from cdpchat_drivers.gemini import slots

# Nobody has published what a span counts. Where several units fit, the first wins.
_UNITS = (Unit.UTF_16, Unit.CHARACTER, Unit.BYTE)
_SEARCHED_CHARS = 20_000


@frozen(order=True)
class Mark:
    """`[index]` belongs at `position` in the site's own text."""

    position: int
    index: int


def read_citations(groups: list[object], text: str) -> tuple[list[Source], set[Mark]]:
    """A source whose claim cannot be found is listed without a mark."""
    sources: dict[str, Source] = {}
    marks: set[Mark] = set()
    ends = [slots.number(group, 0, 3, 0, 1) or 0 for group in groups]
    readings = [positions_of(ends, text, unit) for unit in _UNITS] if groups else []
    for group, end in zip(groups, ends, strict=True):
        guesses = [reading[end] for reading in readings if end in reading]
        position = _end_of_claim(text, slots.text(group, 0, 0).strip(), guesses)
        for entry in slots.items(group, 2):
            url = slots.text(entry, 0)
            page = url.partition("#:~:text=")[0]  # Each claim links to its own passage.
            if not page.startswith(("http://", "https://")):
                continue
            title = slots.text(entry, 1) or slots.text(entry, 6) or page
            source = sources.setdefault(page, Source(len(sources) + 1, title, page))
            if position:
                marks.add(Mark(position, source.index))
    return list(sources.values()), marks


def _end_of_claim(text: str, claim: str, guesses: list[int]) -> int | None:
    guesses = [_before_spaces(text, guess) for guess in guesses]
    if claim:
        for guess in guesses:
            if text.endswith(claim, 0, guess):
                return guess
        near = guesses[0] if guesses else max(0, len(text) - _SEARCHED_CHARS)
        before = text.rfind(claim, max(0, near - _SEARCHED_CHARS), near + len(claim))
        after = text.find(claim, near, near + _SEARCHED_CHARS + len(claim))
        if found := [start + len(claim) for start in (before, after) if start >= 0]:
            return min(found, key=lambda end: abs(end - near))
    # The claim may be quoted without its formatting. Then trust a span that cuts no word in two,
    # and best one that ends with punctuation.
    whole_words = (at for at in guesses if not text[at : at + 1].isalnum())
    return min(whole_words, key=lambda at: text[at - 1 : at].isalnum(), default=None)


def _before_spaces(text: str, position: int) -> int:
    nearby = text[max(0, position - 16) : position]
    return position - len(nearby) + len(nearby.rstrip())
