"""Citation chips, and the numbers that stand for them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from bs4 import Tag

from cdpchat_drivers.events import Source
from cdpchat_drivers.links import without_tracking
from cdpchat_drivers.markdown import dom

_WEB_ADDRESS = re.compile(r"https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#\s]+)", re.IGNORECASE)
# What a page adds to the address that the wire gave.
_DECORATION = re.compile(r"[?&]utm_\w+=[^&#]*|#?:~:text=.*")
_LISTED_ADDRESS = re.compile(r"""https?://(?:(?!,\s*https?://)[^\s"])+""")
_NUMBER = re.compile(r"(?<![+\w])(?<!\+ )\d{1,4}\b")
_NAMING = ("class", "data-test-id", "data-testid")
_WRAPPERS = 3


class Citations:
    """Numbers the addresses cited across the blocks of one answer.

    Sources already `known` from the wire keep their index, and new ones get the next.
    """

    def __init__(self, known: Sequence[Source] = ()) -> None:
        self._sources = list(known)
        self._indexes = {_identity(s.url): s.index for s in reversed(known) if s.url}
        # From the number that a chip shows to the source's index.
        self._numbered = {source.index: source.index for source in known}
        self._last = max(self._numbered, default=0)

    @property
    def sources(self) -> list[Source]:
        return list(self._sources)

    def add_list(self, links: Iterable[Tag]) -> None:
        """Take a list of sources, to which chips with no address refer by place from now on."""
        for number, link in enumerate(links, 1):
            for url, title in islice(_cited(link), 1):
                self._numbered[number] = self._index(url, _caption(link) or title)

    def markers(self, chip: Tag) -> str:
        """The `[n]` for each address that `chip` cites. Without one, there is nothing to cite."""
        indexes = [self._index(url, title) for url, title in _cited(chip)]
        if not indexes:
            indexes = [self._numbered[n] for n in _numbers(chip) if n in self._numbered]
        return "".join(f"[{index}]" for index in dict.fromkeys(indexes))

    def _index(self, url: str, title: str) -> int:
        identity = _identity(url)
        if identity not in self._indexes:
            self._last += 1
            self._indexes[identity] = self._last
            self._sources.append(Source(self._last, title, without_tracking(url)))
        return self._indexes[identity]


def folds_sources(chip: Tag) -> bool:
    """Whether a chip stands for more sources than it links to, as "example.org +2" may."""
    more = re.search(r"\+\s*(\d{1,4})", dom.text(chip))
    return more is not None and len({url for url, _ in _cited(chip)}) <= int(more[1])


def _identity(url: str) -> str:
    return _DECORATION.sub("", without_tracking(url)).rstrip("/")


def _numbers(chip: Tag) -> list[int]:
    """The numbers that a chip shows, which a style sheet may draw from an attribute."""
    stated = [
        dom.attribute(element, name)
        for element in dom.elements(chip)
        for name in element.attrs
        if name.endswith(("source-index", "citation-index"))
    ]
    shown = [str(node) for node in dom.walk(chip) if dom.is_text(node)]
    return [int(number) for number in _NUMBER.findall(" ".join(stated or shown))]


def _caption(link: Tag) -> str:
    """The title in a row of a list, which may also show the site's name."""
    inside = dom.elements(link, dom.is_unseen)
    titled = [e for e in inside if any("title" in dom.attribute(e, n) for n in _NAMING)]
    return " ".join(dom.text(titled[-1] if titled else link, dom.is_unseen).split())


def _cited(chip: Tag) -> Iterator[tuple[str, str]]:
    inside = list(dom.elements(chip))
    around = list(islice(chip.parents, _WRAPPERS))
    # A label on anything that holds more than the chip describes something else.
    wrappers = [element for element in around if _wraps_only(element, chip)]
    links = [element for element in around if element.name == "a"]
    holders = [*filter(_addresses, inside)] or [*filter(_addresses, links + wrappers)][:1]
    cited = [(holder, url) for holder in holders for url in _addresses(holder)]
    alone = len({_identity(url) for _, url in cited}) == 1
    for holder, url in cited:
        labelled = [holder, *inside, *wrappers] if alone else [holder]
        titles = (dom.attribute(e, name) for e in labelled for name in ("aria-label", "title"))
        title = next(filter(str.strip, titles), "")
        yield url, " ".join(title.split()) or _host(url)


def _wraps_only(element: Tag, chip: Tag) -> bool:
    if element.name in dom.BLOCKS - {"div"} or len(element.contents) > 5:
        return False
    return not dom.text(element, lambda inner: inner is chip).strip(" \t\n\u200b\u2060\xa0")


def _addresses(element: Tag) -> list[str]:
    if element.name in ("use", "image"):
        return []
    for name in ("href", *element.attrs):
        is_data = name.startswith("data-") and "url" in name and not re.search("icon|image", name)
        value = dom.attribute(element, name).strip()
        if is_data and name.endswith("urls") and (listed := _LISTED_ADDRESS.findall(value)):
            return listed
        if (is_data or name == "href") and _host(value):
            return [value]
    return []


def _host(url: str) -> str:
    match = _WEB_ADDRESS.match(url)
    return match[1] if match else ""
