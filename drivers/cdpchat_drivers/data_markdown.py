"""The JSON behind a card, written as Markdown without knowing which card it is."""

import re
from collections import ChainMap
from collections.abc import Iterator
from typing import Any

from cdpchat_drivers.loose_json import Object, parse_or_none, well_formed

MAX_DEPTH = 12
MAX_COLUMNS = 64
_LONGEST_PHRASE = 80
_GRID = ("columns", "rows")
_AS_GIVEN = "_"  # The key of a finished table. No field has it for its words.

# These are matched against the words of a field's name.
_STYLING = re.compile(
    r"(.* )?(ids?|uuid|kind|type|style|colou?r|icon|layout|view|mode|variant|version|progress|lang)"
    r"|(is|show) (?!correct).*|loading messages|language"
)
_TITLE = re.compile(r"(.* )?title|label|name|heading|question|day label")
_BODY = re.compile(r"body|text|content|markdown|message|answer|chunks|draft|translation|.* text")
_UNLABELLED = re.compile(r"body|text|content|markdown|message|answer|chunks|description|prompt")
_SOURCE = re.compile(r"(.* )?(code|script|mermaid|diagram|definition|dot|latex)|diagram source")
_MEDIA = re.compile(r"(.* )?(image|photo|video|audio|file|src|embed|iframe|html|svg)s?( url)?")
_REQUEST = re.compile(r"(.* )?(prompt|query|description|url|uri)")

_PAGE = re.compile(
    r"\s*<(!doctype|\?xml|svg|html|div|style|script|canvas|iframe|h\d|link|p|section|main|body)\b",
    re.I,
)
_EMBEDDED = re.compile(r"data:[\w.+-]+/[\w.+-]+[;,]|[A-Za-z0-9+/=]{200}")
_ADDRESS = re.compile(r"\w+://\S+")
_REFERENCE = re.compile(r"\{([\w-]{1,64})\}")


def words_of(name: str) -> str:
    """`day_label`, `dayLabel` and `DAY-LABEL` are all "day label"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    language = language if re.fullmatch(r"[\w+#.-]{1,32}", language) else ""
    return "\n".join([fence + language, code.strip("\n"), fence])


class Layout:
    """`markdown` is empty if the data only asks for something, as a place or a prompt does.

    `partial` means that some of the data, such as a picture or a web page, has no text form.
    """

    def __init__(self, data: object) -> None:
        self.partial = False
        self._substantial = False
        self._names = dict(_names_by_id(data, 0))
        text = "\n\n".join(self._blocks("text", self._pruned("text", data, 0)))
        self.markdown = well_formed(text) if self._substantial else ""

    def _pruned(self, key: str, value: object, depth: int) -> object:
        """What a reader would see of `value`, with the words of each field's name as its key."""
        if value is None or value in ("", [], {}):
            return None
        if depth > MAX_DEPTH or (_MEDIA.fullmatch(key) and not isinstance(value, int)):
            self.partial = True
            return None
        if isinstance(value, dict):
            return dict(self._fields(value, depth + 1)) or None
        if isinstance(value, list):
            items = [self._pruned(key, item, depth + 1) for item in value]
            if key == "chunks" and all(isinstance(item, str) for item in value):
                return self._pruned(key, "".join(value), depth + 1)
            return items if any(item is not None for item in items) else None
        if not isinstance(value, str):
            return value
        if (_PAGE.match(value) and key != "body") or _EMBEDDED.match(value):
            self.partial = True
            return None
        # Models sometimes give a list or a record as a string of JSON.
        if value.startswith(("[{", '{"')) and (inner := parse_or_none(value)):
            return self._pruned(key, inner, depth + 1)
        if _SOURCE.fullmatch(key) and re.search(r"\s", value):
            return value
        return _REFERENCE.sub(lambda found: self._names.get(found[1], found[0]), value)

    def _fields(self, record: Object, depth: int) -> Iterator[tuple[str, object]]:
        grid = _grid(record) if all(key in record for key in _GRID) else ""
        # Each question of a quiz has its own option "a".
        near = ChainMap(dict(_names_by_id(record, depth)), self._names)
        for name, value in record.items():
            key = words_of(name)
            if grid and name in _GRID:  # A column may have any name, such as "Type" or "Image".
                yield _AS_GIVEN, grid
            elif key.endswith(" id") and isinstance(value, str) and value in near:
                yield key.removesuffix(" id"), near[value]
            elif _is_styling(key, value) or (key == "chunks" and _has_whole_text(record)):
                continue
            elif (kept := self._pruned(key, value, depth)) is not None:
                yield key, kept

    def _blocks(self, key: str, value: object) -> Iterator[str]:
        if isinstance(value, dict):
            yield from self._record(value)
        elif isinstance(value, list):
            yield self._list(key, value)
        elif value is not None:
            yield self._field(key, _scalar(value))

    def _record(self, record: Object) -> Iterator[str]:
        title = next((k for k, v in record.items() if _TITLE.fullmatch(k) and _is_phrase(v)), None)
        if title:
            yield f"**{_scalar(record[title])}**"
        if grid := record.get(_AS_GIVEN):
            self._substantial = True
            yield grid
        others = [key for key in record if key not in (title, _AS_GIVEN)]
        for key in others:
            value = record[key]
            if isinstance(value, list) and all(map(_is_number, value)):
                self._substantial |= len(value) > 1
                yield f"{key.capitalize()}: {', '.join(_scalar(item) or '-' for item in value)}"
                continue
            if isinstance(value, dict | list) and len(others) > 1:
                yield f"{key.capitalize()}:"
            yield from self._blocks(key, value)

    def _field(self, key: str, text: str) -> str:
        if _SOURCE.fullmatch(key) and re.search(r"\s", text):
            self._substantial = True
            return fenced(text, "mermaid" if "mermaid" in key else "")
        is_long = not (_is_phrase(text) or _REQUEST.fullmatch(key))
        is_address = _ADDRESS.fullmatch(text)
        self._substantial |= not is_address and (is_long or bool(_BODY.fullmatch(key)))
        if _UNLABELLED.fullmatch(key):
            return text
        return f"{key.capitalize()}:" + ("\n\n" if "\n" in text else " ") + text

    def _list(self, key: str, items: list[Any]) -> str:
        items = [item for item in items if item is not None]
        self._substantial |= len(items) > 1 or isinstance(items[0], dict)
        if grid := _table_of(items):
            return grid
        entries = ["\n\n".join(self._blocks("text", item)) for item in items]
        # A draft is to be copied, so it is not indented.
        if any(isinstance(item, dict) and "body" in item for item in items) or (
            len(items) == 1 and isinstance(items[0], dict)
        ):
            return "\n\n".join(entries)
        marks = [f"{n}. " if key == "steps" else "- " for n in range(1, len(entries) + 1)]
        gap = "\n\n" if any("\n" in entry for entry in entries) else "\n"
        return gap.join(
            mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), entry)
            for mark, entry in zip(marks, entries, strict=True)
        )


def _grid(record: Object) -> str:
    """A table that is given as one."""
    columns, rows = record.get("columns"), record.get("rows")
    if not (isinstance(columns, list) and isinstance(rows, list) and columns and rows):
        return ""
    if any(isinstance(column, dict | list) for column in columns):
        return ""
    names = [_scalar(column) for column in columns]
    lines = []
    for row in rows:
        cells = row.get("cells", row) if isinstance(row, dict) else row
        if isinstance(cells, dict):
            named = {words_of(key): cell for key, cell in cells.items()}
            if len(named) == len(cells) and set(named) <= set(map(words_of, names)):
                cells = [named.get(words_of(name)) for name in names]
        if not isinstance(cells, list) or len(cells) > len(names):
            return ""
        lines.append(cells)
    return table(names, lines)


def _table_of(items: list[Any]) -> str:
    """Records of a few short values, among them a number."""
    if len(items) < 2 or not all(isinstance(item, dict) for item in items):
        return ""
    values = [value for item in items for value in item.values()]
    keys = list(dict.fromkeys(key for item in items for key in item))
    if not (all(map(_is_phrase, values)) and any(map(_is_number, values))):
        return ""
    if not 1 < len(keys) <= MAX_COLUMNS:
        return ""
    return table([key.capitalize() for key in keys], [list(map(i.get, keys)) for i in items])


def table(names: list[str], rows: list[list[Any]]) -> str:
    def line(cells: list[Any]) -> str:
        texts = (" ".join(_scalar(cell).split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join(map(line, [names, ["---"] * len(names), *rows]))


def _scalar(value: object, depth: int = 0) -> str:
    match value:
        case dict() | list() if depth > MAX_DEPTH:
            return "…"
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return str(value).removesuffix(".0")
        case dict():
            return _scalar(list(value.values()), depth)
        case list():
            return ", ".join(_scalar(item, depth + 1) for item in value)
    return str(value).strip("\n")


def _names_by_id(value: object, depth: int) -> Iterator[tuple[str, str]]:
    """One part of a card may refer to another, as a recipe's step does to an ingredient."""
    if depth > MAX_DEPTH or not isinstance(value, dict | list):
        return
    if isinstance(value, dict):
        key, name = value.get("id"), value.get("name") or value.get("text")
        if isinstance(key, str) and isinstance(name, str) and _is_phrase(name):
            yield key, name
    for child in value.values() if isinstance(value, dict) else value:
        yield from _names_by_id(child, depth + 1)


def _is_styling(key: str, value: object) -> bool:
    """Unless it is in words for people: "Type" may be `single_select`, or "Green tea"."""
    is_words = isinstance(value, str) and value[1:2].islower() and value[0].isupper()
    return bool(_STYLING.fullmatch(key)) and (key.endswith(("id", "icon")) or not is_words)


def _has_whole_text(record: Object) -> bool:
    return bool(record.get("text") or record.get("answer"))


def _is_number(value: object) -> bool:
    return value is None or (isinstance(value, int | float) and not isinstance(value, bool))


def _is_phrase(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_PHRASE and "\n" not in value
    return not isinstance(value, dict | list)
