"""Tags such as `<Step title="…">`, which the page draws as components, turned into Markdown.

The names are not a closed set. A tag with values is the site's if it stands as a block, and
the model's own words if it is part of a sentence.
"""

import html
import re

from attrs import define

from cdpchat_drivers.cards import Card
from cdpchat_drivers.conventions import is_source_code
from cdpchat_drivers.gemini.pieces import NOTHING, missing

_DEEPEST_BRACES = 8
_BRACES = r"\{(?:[^{}]++|" * _DEEPEST_BRACES + r"(?!)" + r"){0,5000}+\}" * _DEEPEST_BRACES
_BARE = r"[\w.%:-]++"
_VALUE = rf"""(?:"(?:[^"\\]|\\.){{0,20000}}+"|'[^']{{0,20000}}+'|{_BRACES}|{_BARE})"""
_HALF_VALUE = r"""(?:"(?:[^"\\]|\\.?){0,20000}+|'[^']{0,20000}+|\{[^<]{0,20000}+)"""
_ATTRIBUTES = rf"(?:\s++[a-z][\w-]*+(?:={_VALUE})?){{0,40}}+"
TAG = rf"<(?P<closes>/)?(?P<name>[A-Z]++[a-z]\w*+)(?P<attributes>{_ATTRIBUTES})\s*+(?P<empty>/)?>"
HALF_TAG = rf"</?(?:[A-Z]\w*+{_ATTRIBUTES}(?:={_HALF_VALUE}?|\s*+/?))?\Z"
# Whatever quotes the model has left unescaped in it.
SUGGESTION = r"<(?:FollowUp|Elicitation)\s++\w++=[^\n<]{0,2000}?(?:/>|(?P<cut>\Z))"
COMMENT = r"\{/\*[^{]{0,1000}?\*/\}"

_ATTRIBUTE = re.compile(rf"([\w-]++)=({_VALUE})")
_CLOSER = re.compile(r"</(\w++)\s*+>")
_LINE_OPENING = re.compile(r"(?:[ \t>#]|[-*+] |\d+[.)] )*")
_LINE_ENDING = re.compile(r"[ \t\r]*+(?:\n|\Z|</?[A-Z]|\{/\*)")
_BEFORE_BODY = re.compile(rf"(?:\s|{COMMENT})*+")
_MARKED_CHILD = re.compile(r"\{/\*|<[A-Z]\w*+\s++(?!lang=)[a-z][\w-]*+=")
_CONTAINERS = ("Sequence", "Steps", "Timeline", "Carousel")
_JSON = re.compile(r"""\{\s*+"|\[\s*+[{\["]""")
_INDENT = re.compile(r"(?:[ \t\r]*+\n)++( *+)")
_SITES_OWN = re.compile(r"\w_tag_\d|placeholder_id=|googleusercontent\.com/")
_SUGGESTION = re.compile(r"FollowUp|Elicitation")

_TITLES = ("title", "heading", "label", "name", "caption", "alt")
_LAYOUT = re.compile(r"(?i)(?:.*_)?id|height|width|size|style|type|variant|icon|colou?r|layout")
_DATA = re.compile(r"(?i)src|data|spec")
_DEEPEST = 20


@define
class _Open:
    name: str
    indent: int
    steps: int = 0


class Components:
    """Reads the tags of one text, in order. If it is `unfinished`, their closers may yet come."""

    def __init__(self, raw: str, *, unfinished: bool) -> None:
        self._raw, self._unfinished = raw, unfinished
        self._last_closers = {found[1]: found.start() for found in _CLOSER.finditer(raw)}
        self._open = [_Open("", 0)]
        self._last_end = -1
        self._own_until = 0  # The end of some XML that the model wrote.

    @property
    def inside(self) -> bool:
        return len(self._open) > 1

    @property
    def indent(self) -> int:
        """By how much the lines of the open component are indented."""
        return self._open[-1].indent

    def read(self, tag: re.Match[str]) -> tuple[Card, int] | None:
        """What a match of `TAG` stands for, and where that ends. None if it is no markup."""
        if tag["closes"]:
            names = [each.name for each in self._open]
            if tag["name"] not in names:
                return None
            del self._open[len(names) - 1 - names[::-1].index(tag["name"]) :]
            found = Card(), tag.end()
        elif self._is_component(tag):
            found = self._enter(tag)
        else:
            return None
        self._last_end = found[1]
        return found

    def _is_closed(self, tag: re.Match[str]) -> bool:
        return not tag["empty"] and self._last_closers.get(tag["name"], -1) >= tag.end()

    def _is_component(self, tag: re.Match[str]) -> bool:
        raw, start, attributes = self._raw, tag.start(), tag["attributes"]
        has_values = "=" in attributes
        if _SITES_OWN.search(attributes) or (has_values and _SUGGESTION.match(tag["name"])):
            return True
        before = line_before(raw, start)
        is_code = before.startswith(("    ", "\t")) and not before.strip() and not self.inside
        if is_code or is_source_code(attributes) or start < self._own_until:
            return False
        ends_line = _LINE_ENDING.match(raw, tag.end()) is not None
        follows_tag = start - len(before) + len(before.rstrip()) == self._last_end
        if not (follows_tag or opens_line(raw, start)):
            return has_values and ends_line and before.rstrip().endswith((".", "!", "?", "。"))
        if tag["empty"]:
            return ends_line and (has_values or self.inside)
        if not (has_values or self.inside or self._is_container(tag)):
            self._own_until = self._end_of(tag) if self._is_closed(tag) else 0
            return False
        if self._is_closed(tag) or (has_values and ends_line):
            return True
        return self._unfinished and (ends_line or has_values or raw.find("\n", tag.end()) < 0)

    def _is_container(self, tag: re.Match[str]) -> bool:
        """A tag with no values may also be XML that the user asked for, which stays as it is."""
        raw = self._raw
        rest = raw[tag.end() : tag.end() + 200].lstrip()
        if tag["name"] in _CONTAINERS or _MARKED_CHILD.match(rest):
            return True
        if not rest:
            return self._unfinished
        before = raw[max(0, tag.start() - 200) : tag.start()].rstrip()
        is_set_in_prose = bool(before) and not before.endswith(">") and not rest.startswith("<")
        return is_set_in_prose and _LINE_ENDING.match(raw, tag.end()) is not None

    def _enter(self, tag: re.Match[str]) -> tuple[Card, int]:
        raw, name = self._raw, tag["name"]
        values = dict(_ATTRIBUTE.findall(tag["attributes"]))
        words = {
            key: " ".join(html.unescape(value[1:-1].replace('\\"', '"')).split())
            for key, value in values.items()
            if value[0] in "\"'" and not (_LAYOUT.fullmatch(key) or _DATA.fullmatch(key))
        }
        title = next((words.pop(key) for key in _TITLES if words.get(key)), "")
        if _SUGGESTION.match(name) or {"label", "query"} <= values.keys():
            return NOTHING, self._end_of(tag)

        lead = _BEFORE_BODY.match(raw, tag.end())
        body = lead.end() if lead else tag.end()
        is_bare = tag["empty"] or raw.startswith(f"</{name}", body)
        if is_bare or "Widget" in name or _JSON.match(raw, body):
            return missing(name, title), self._end_of(tag)

        if name == "Step":
            self._open[-1].steps += 1
            title = f"{self._open[-1].steps}. {title}".strip()
        if len(self._open) < _DEEPEST:
            indent = _INDENT.match(raw, tag.end())
            self._open.append(_Open(name, len(indent[1]) if indent else self.indent))
        heading = " — ".join(filter(None, [title and f"**{title}**", *words.values()]))
        if body == len(raw):
            heading = ""  # What it is depends on what follows.
        elif any(
            _DATA.fullmatch(key) or (value[0] == "{" and not _LAYOUT.fullmatch(key))
            for key, value in values.items()
        ):
            return missing(name, title), tag.end()
        return Card(heading), tag.end()

    def _end_of(self, tag: re.Match[str]) -> int:
        if self._is_closed(tag):
            closer = self._raw.find(f"</{tag['name']}", tag.end())
            return self._raw.find(">", closer) + 1
        return len(self._raw) if self._unfinished and not tag["empty"] else tag.end()


def line_before(raw: str, position: int) -> str:
    return raw[max(0, position - 80) : position].rpartition("\n")[2]


def opens_line(raw: str, position: int) -> bool:
    return _LINE_OPENING.fullmatch(line_before(raw, position)) is not None
