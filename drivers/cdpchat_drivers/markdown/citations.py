"""Citation chips, and the numbers that stand for them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from bs4 import Tag

from cdpchat_drivers.events import Source
from cdpchat_drivers.markdown import dom

_WEB_ADDRESS = re.compile(r"https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#\s]+)", re.IGNORECASE)
# What a page adds to the address that the wire gave.
_DECORATION = re.compile(r"[?&]utm_\w+=[^&#]*|#?:~:text=.*")
_WRAPPERS = 3


class Citations:
    """Numbers the addresses cited across the blocks of one answer.

    Sources already `known` from the wire keep their index, and new ones get the next.
    """

    def __init__(self, known: Sequence[Source] = ()) -> None:
        self._sources = list(known)
        self._indexes = {_identity(s.url): s.index for s in reversed(known) if s.url}
        self._known = {source.index for source in known}
        self._last = max(self._known, default=0)

    @property
    def sources(self) -> list[Source]:
        return list(self._sources)

    def markers(self, chip: Tag) -> str:
        """The `[n]` for each address that `chip` cites. Without one, there is nothing to cite."""
        indexes = [self._index(url, title) for url, title in _cited(chip)]
        if not indexes:
            shown = re.findall(r"(?<![+\w])\d{1,4}\b", dom.text(chip))
            indexes = [index for index in map(int, shown) if index in self._known]
        return "".join(f"[{index}]" for index in dict.fromkeys(indexes))

    def _index(self, url: str, title: str) -> int:
        identity = _identity(url)
        if identity not in self._indexes:
            self._last += 1
            self._indexes[identity] = self._last
            self._sources.append(Source(self._last, title, url))
        return self._indexes[identity]


def _identity(url: str) -> str:
    return _DECORATION.sub("", url).rstrip("/")


def _cited(chip: Tag) -> Iterator[tuple[str, str]]:
    inside = list(dom.elements(chip))
    around = list(islice(chip.parents, _WRAPPERS))
    # A label on anything that holds more than the chip describes something else.
    wrappers = [element for element in around if _wraps_only(element, chip)]
    links = [element for element in around if element.name == "a"]
    holders = [e for e in inside if _address(e)] or [e for e in links + wrappers if _address(e)][:1]
    alone = len({_identity(_address(holder)) for holder in holders}) == 1
    for holder in holders:
        url = _address(holder)
        labelled = [holder, *inside, *wrappers] if alone else [holder]
        titles = (dom.attribute(e, name) for e in labelled for name in ("aria-label", "title"))
        title = next(filter(str.strip, titles), "")
        yield url, " ".join(title.split()) or _host(url)


def _wraps_only(element: Tag, chip: Tag) -> bool:
    if element.name in dom.BLOCKS - {"div"} or len(element.contents) > 5:
        return False
    return not dom.text(element, lambda inner: inner is chip).strip(" \t\n\u200b\u2060\xa0")


def _address(element: Tag) -> str:
    for name in ("href", *element.attrs):
        is_data = name.startswith("data-") and "url" in name and not re.search("icon|image", name)
        value = dom.attribute(element, name).strip()
        if (is_data or name == "href") and _host(value) and element.name not in ("use", "image"):
            return value
    return ""


def _host(url: str) -> str:
    match = _WEB_ADDRESS.match(url)
    return match[1] if match else ""
