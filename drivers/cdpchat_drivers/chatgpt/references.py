"""What the markers in a text stand for, and the numbers of the pages that they cite."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from cdpchat_drivers.cards import Card, card_of, missing
from cdpchat_drivers.chatgpt.blocks import generated_file
from cdpchat_drivers.chatgpt.components import REF
from cdpchat_drivers.chatgpt.layout import COMPUTED, Marker
from cdpchat_drivers.chatgpt.patches import text
from cdpchat_drivers.chatgpt.widgets import described, text_form
from cdpchat_drivers.events import Source
from cdpchat_drivers.links import destination, without_tracking
from cdpchat_drivers.loose_json import Object, array, at, parse_or_none, string

_PICTURES = re.compile(r"i|img|(Async|Gen)?Image\w*|image\w*")
_FURNITURE = re.compile(
    r"hidden|attribution|file|sources_footnote|alt_text|mcp_source|code_execution|entity_metadata"
    r"|\w*(cite|citation|webpage|follow_?up|suggest)\w*"
)
_PRIVATE = re.compile("[\ue200-\ue206]")


class References:
    """All that a turn's messages say about pages. A `Source` here has no number yet."""

    def __init__(self, messages: Iterable[Object]) -> None:
        self.footnotes: list[Source] = []
        self.unplaced: list[Card] = []
        """Widgets that have no marker, which the page puts after the text."""
        self._by_ref: dict[str, Source] = {}
        self._by_marker: dict[str, object] = {}
        self._guessed: dict[str, Source] = {}
        for message in messages:
            for entry in _found(at(message, "metadata")):
                self._by_ref.update((_ref(at(entry, "ref_id")), page) for page in _pages([entry]))
            for reference in array(message, "metadata", "content_references"):
                self._add(reference)

    def cited_by(self, marker: Marker) -> list[Source]:
        refs = REF.findall(" ".join(marker.arguments))
        named = [page for ref in refs if (page := self._by_ref.get(ref) or self._guessed.get(ref))]
        reference = self._by_marker.get(marker.source)
        items = array(reference, "items") or array(reference, "fallback_items") or [reference]
        return named + [page for item in items for page in _group(item)]

    def explains(self, marker: Marker) -> bool:
        """Whether no more is to be learnt about it. What a ref stands for may come late."""
        refers = REF.search(" ".join(marker.arguments))
        return not refers or marker.source in self._by_marker or bool(self.cited_by(marker))

    def alternative(self, marker: Marker) -> str:
        return _PRIVATE.sub("", text(self._by_marker.get(marker.source), "alt"))

    def widget(self, marker: Marker) -> str | Card:
        """Whatever else a marker stands for: as text if it has that form, or else as a note."""
        if marker == COMPUTED:
            return evolve(missing("a computed value"), inline=True)
        reference, alt = self._by_marker.get(marker.source), self.alternative(marker).strip()
        kind, name = text(reference, "type"), marker.name
        given = parse_or_none(marker.arguments[0]) if marker.arguments else None
        if name == "genui" and isinstance(given, dict) and len(given) == 1:
            [(name, given)] = given.items()
        name = text(reference, "data", "widget_type") or name
        content = at(reference, "data", "content") or at(given, "content") or given
        if form := text_form(name, content):
            return Card(form)
        if kind in ("hidden", "alt_text") or _FURNITURE.fullmatch(name):
            return alt
        if _PICTURES.fullmatch(name):
            return missing("pictures from the web")
        if alt and not marker.alone and "\n" not in alt:
            return alt
        # Data with a ref in it only points to what the widget shows.
        if isinstance(content, dict) and not (alt or REF.search(" ".join(marker.arguments))):
            card = card_of(name, content)
            if card.markdown and not card.events:
                return card
        return missing(described(name)).after(alt)

    def _add(self, reference: object) -> None:
        kind = text(reference, "type")
        if kind == "sources_footnote":
            self.footnotes += _pages(array(reference, "sources"))
        elif matched := text(reference, "matched_text").strip():
            self._by_marker[matched] = reference
        elif kind and not _FURNITURE.fullmatch(kind):
            self.unplaced.append(missing(described(kind)))
        for item in [*array(reference, "items"), reference]:
            # An item lists its own ref first, and then those of the sites that support it.
            if pages := _group(item):
                refs = map(_ref, array(item, "refs"))
                self._guessed.update(zip(refs, pages, strict=False))


class Numbering:
    """Writes markers as Markdown, giving each address a number when it is first cited."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}

    @property
    def sources(self) -> list[Source]:
        return list(self._sources.values())

    def sources_with(self, more: Iterable[Source]) -> list[Source]:
        longer = Numbering()
        for page in (*self.sources, *more):
            longer.number(page)
        return longer.sources

    def number(self, page: Source) -> int:
        key = page.url.rstrip("/")
        return self._sources.setdefault(key, evolve(page, index=len(self._sources) + 1)).index

    def write(self, marker: Marker, references: References) -> str | Card | None:
        """None for a citation whose pages are not known, or not yet."""
        pages = references.cited_by(marker)
        label, *rest = marker.arguments or ("",)
        if marker.name == "cite":
            return "".join(f"[{n}]" for n in dict.fromkeys(map(self.number, pages))) or None
        if marker.name.endswith("entity") and (names := array(parse_or_none(label))[1:2]):
            return string(names[0])
        if marker.name in ("url", "link_title", "video"):
            if rest and rest[0].startswith("sandbox:"):
                return generated_file(label, rest[0])
            if urls := [url for url in rest if "://" in url] + [page.url for page in pages]:
                return _link(label, urls[0])
            if marker.name != "video":
                return label
        if marker.name == "navlist":
            links = dict.fromkeys(f"- {_link(page.title, page.url)}" for page in pages)
            if listed := "\n".join(links) or references.alternative(marker):
                return listed
        return references.widget(marker)


def _found(metadata: object) -> Iterator[object]:
    for group in array(metadata, "search_result_groups"):
        yield from array(group, "entries")
    for holder in (metadata, *array(metadata, "content_references")):
        results = at(holder, "model_dil_v2", "appData", "opGenui", "componentResults")
        for result in results.values() if isinstance(results, dict) else ():
            yield from array(result, "state", "items")


def _group(item: object) -> list[Source]:
    return _pages([item, *array(item, "supporting_websites")])


def _pages(entries: Iterable[object]) -> list[Source]:
    return [
        Source(0, _title(entry) or url.split("/")[2], url)
        for entry in entries
        if (url := without_tracking(text(entry, "url"))).startswith(("http://", "https://"))
    ]


def _title(entry: object) -> str:
    return text(entry, "title") or text(entry, "attribution") or text(entry, "source_label")


def _ref(ref: object) -> str:
    return text(ref) or f"turn{at(ref, 'turn_index')}{text(ref, 'ref_type')}{at(ref, 'ref_index')}"


def _link(label: str, url: str) -> str:
    target = destination(without_tracking(url), "").replace("|", "%7C")
    label = re.sub(r"[][|]", r"\\\g<0>", label)
    return f"[{label}]({target})" if label else f"<{target}>"
