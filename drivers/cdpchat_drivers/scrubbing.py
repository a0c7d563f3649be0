"""Taking the account out of a recorded stream, whose format we may no longer know.

We cannot list all that a site sends about its user, so we go the other way: every value is
replaced, and one is kept only if the decoder needs it to give the same answer.
"""

import json
import re
from collections.abc import Callable, Sequence

from cdpchat_drivers.catalog import decoder_for
from cdpchat_drivers.events import Finished, Served, TextDelta, TextReplace
from cdpchat_drivers.loose_json import parse_or_none
from cdpchat_drivers.recorded import read_whole
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.wire import WireError

MAX_SHAPES = 60
MAX_SHAPE_CHARS = 4000

_TOKEN = re.compile(
    r'(?P<string>"(?:[^"\\\n]|\\.)*+")(?P<colon>[ \t]*:)?'
    r"|(?P<number>-?\d[\d.eE+-]*+(?![^\W\d]))|[^\s\[\]{}(),:\"']+"
)
_SYNTAX = frozenset({"data", "event", "id", "true", "false", "null", "DONE"})
_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,39}\d?|\d{1,3}")
_NESTED = re.compile(r"\s*[\[{]|.*^data:", re.DOTALL | re.MULTILINE)
_LIKE_AN_ID = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{4,}")

Replace = Callable[[str, bool], str]
"""Takes a value, and whether it is a number."""


def scrubbed_recording(text: str, wire: WireHooks, harmless: Sequence[str]) -> str | None:
    """None if the decoder finds no answer in it, before or after."""
    wanted = _outcome(text, wire)
    values = _values_in(text)
    numbers = {value: number for number, value in enumerate(values, 1)}
    ids: dict[str, str] = {}

    def rewritten(blanked: set[str]) -> str:
        def replace(value: str, is_number: bool) -> str:
            if value in blanked:
                return str(1000 + numbers[value]) if is_number else f"x{numbers[value]}"
            if is_number or any(value in each for each in harmless):
                return value
            # Where an id is part of a longer value, it has to change alike in each.
            return _LIKE_AN_ID.sub(
                lambda id_: ids.setdefault(id_[0], f"{len(ids) + 1:a>{len(id_[0])}}"), value
            )

        return _rewrite(text, replace, set(values))

    def blank(group: list[str], blanked: set[str]) -> set[str]:
        if _outcome(rewritten(blanked | set(group)), wire) == wanted:
            return blanked | set(group)
        middle = len(group) // 2
        return blank(group[middle:], blank(group[:middle], blanked)) if middle else blanked

    if wanted is None or _outcome(rewritten(set()), wire) != wanted:
        return None
    strange = [value for value in values if not any(value in each for each in harmless)]
    return rewritten(blank(strange, set()))


def shapes(text: str) -> list[str]:
    """Each distinct line, with its field names and none of its values."""
    bare = _rewrite(text, lambda _, is_number: "0" if is_number else "x", set(_values_in(text)))
    lines = (line.strip()[:MAX_SHAPE_CHARS] for line in bare.splitlines())
    return list(dict.fromkeys(filter(None, lines)))[:MAX_SHAPES]


def path_shape(path: str) -> str:
    plain = re.compile(r"[A-Za-z_.]*(\d[A-Za-z_.]*)?")
    return "/".join(part if plain.fullmatch(part) else "x" for part in path.split("/"))


def _values_in(text: str) -> dict[str, None]:
    found: dict[str, None] = {}
    _rewrite(text, lambda value, _: found.setdefault(value) or value, set())
    return found


def _rewrite(text: str, replace: Replace, values: set[str], depth: int = 0) -> str:
    """A key that is also among the `values` is data, such as a name, and not a field."""

    def token(found: re.Match[str]) -> str:
        whole, colon = found[0], found["colon"] or ""
        if found["number"]:
            return whole if re.fullmatch(r"-?\d{1,3}", whole) else replace(whole, True)
        if not found["string"]:
            return whole if whole in _SYNTAX else replace(whole, False)
        value = parse_or_none(found["string"])
        value = value if isinstance(value, str) else found["string"]
        if not value or (colon and _FIELD_NAME.fullmatch(value) and value not in values):
            return whole
        if depth < 4 and _NESTED.match(value) and ("data:" in value or parse_or_none(value)):
            return json.dumps(_rewrite(value, replace, values, depth + 1)) + colon
        return json.dumps(replace(value, False)) + colon

    return _TOKEN.sub(token, text)


def _outcome(text: str, wire: WireHooks) -> tuple[object, ...] | None:
    try:
        events = read_whole(decoder_for(wire).open_recording(), text.encode(errors="replace"))
    except WireError:
        return None
    answer = ""
    for event in events:
        if isinstance(event, TextDelta | TextReplace):
            answer = event.text if isinstance(event, TextReplace) else answer + event.text
    models = [event.model for event in events if isinstance(event, Served)]
    ends = [event for event in events if isinstance(event, Finished)]
    return (answer, ends, [_LIKE_AN_ID.sub("", model) for model in models[-1:]]) if answer else None
