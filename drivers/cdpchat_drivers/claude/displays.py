"""What the page draws for a block of the timeline, beside its text."""

import struct

from cdpchat_drivers import cards
from cdpchat_drivers.cards import Card
from cdpchat_drivers.claude import tools
from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.loose_json import Object, parse_or_none

Fields = dict[int, tuple[str, "type | Fields | list[type | Fields]"]]
"""The name and type of each field that a reader sees, by number. A list means that it repeats."""

_TITLED: Fields = {1: ("title", str), 2: ("description", str)}
_AXIS: Fields = {1: ("title", str)}
_STOP: Fields = {1: ("name", str), 2: ("time", str), 3: ("description", str)}
_VARIANT: Fields = {1: ("label", str), 2: ("subject", str), 3: ("body", str)}
_INGREDIENT: Fields = {1: ("id", str), 2: ("name", str), 3: ("amount", float), 4: ("unit", str)}
_POINT: Fields = {1: ("x", float), 2: ("y", float)}
_SERIES: Fields = {1: ("name", str), 2: ("values", [float]), 3: ("points", [_POINT])}
_QUIZ_QUESTION: Fields = {
    1: ("prompt", str),
    2: ("options", [{1: ("text", str), 2: ("correct", bool)}]),
    3: ("explanation", str),
}
_PRODUCT: Fields = {
    1: ("name", str),
    2: ("price", str),
    3: ("description", str),
    4: ("url", str),
    5: ("attributes", [{1: ("label", str), 2: ("text", str), 3: ("included", bool)}]),
}
_ITEM: Fields = {**_TITLED, 3: ("points", [{1: ("text", str)}]), 5: ("prompt", {1: ("text", str)})}

# A block's display holds one field, whose number tells its kind.
_WITH_TEXT: dict[int, tuple[str, Fields]] = {
    16: ("products", {2: ("products", [_PRODUCT])}),
    17: ("list", {2: ("title", str), 3: ("items", [_ITEM])}),
    18: (
        "itinerary",
        {1: ("title", str), 2: ("days", [{1: ("label", str), 2: ("stops", [_STOP])}])},
    ),
    19: ("message", {2: ("title", str), 3: ("variants", [_VARIANT])}),
    22: (
        "recipe",
        {
            **_TITLED,
            3: ("servings", int),
            4: ("ingredients", [_INGREDIENT]),
            5: ("steps", [{2: ("title", str), 3: ("text", str)}]),
            6: ("notes", str),
        },
    ),
    29: ("questions", {1: ("questions", [{1: ("question", str), 3: ("options", [_TITLED])}])}),
    32: ("quiz", {1: ("title", str), 2: ("questions", [_QUIZ_QUESTION])}),
    33: (
        "translation",
        {5: ("source_text", str), 6: ("translation", str), 7: ("pronunciation", str)},
    ),
    34: (
        "chart",
        {
            2: ("title", str),
            4: ("labels", [str]),
            3: ("series", [_SERIES]),
            5: ("x_axis", _AXIS),
            6: ("y_axis", _AXIS),
        },
    ),
}
_WITHOUT_TEXT = {
    6: "a map",
    8: "a gallery of images",
    13: "a weather forecast",
    14: "sports results",
    15: "a list of places",
    38: "an annotated image",
}
_RESULTS, _RESEARCH, _FILE, _CALL, _APP, _FILES = 4, 9, 11, 12, 26, 27
# A step's results, links and tables. Among the prose they are part of the answer.
_OF_A_STEP = (_RESULTS, 5, 28)
# Diffs, plans, progress and memory, and the site's offers of its own features.
_FURNITURE = (21, 23, 24, 25, 30, 31, 35, 36, 39, 40, 41)
# The fields of a block that draw nothing by themselves.
_PLAIN = frozenset({1, 2, 3, 4, 7, 8, 9, 10, 11, 12, 14, 21, 22, 24, 26, 38})
_FIELD_NUMBERS = range(1, 128)
_FAILED_STATES = (3, 5)
_UPLOADED = 3


def card_in(block: Message, *, in_step: bool) -> Card:
    """`in_step` means that the block is in a row of steps, and not among the prose."""
    if block.number(8) in _FAILED_STATES:
        return Card()
    tool = block.text(15)
    if display := block.child(13):
        return _displayed(display, in_step=in_step or cards.is_work(tool))
    if tools.starts_research(tool):
        return tools.NO_REPORT
    if tool == "create_file":
        return tools.NO_FILE
    if tool:
        # A label for people, or a kind of row, is the site's word that this is only a step.
        is_step = in_step and (" " in tool or 28 in block) and not cards.shows(tool)
        return Card() if is_step else tools.card_for(tool, parse_or_none(block.text(16)))
    if in_step or block.text(9):
        return Card()
    is_drawn = any(block.text(number) for number in _FIELD_NUMBERS if number not in _PLAIN)
    return cards.missing("an image" if 20 in block else "a card") if is_drawn else Card()


def _displayed(display: Message, *, in_step: bool) -> Card:
    kind = next((number for number in _FIELD_NUMBERS if number in display), 0)
    shown = display.child(kind)
    if kind in _FURNITURE or (kind in _OF_A_STEP and in_step):
        return Card()
    if kind in _WITH_TEXT:
        name, fields = _WITH_TEXT[kind]
        return cards.card_of(name, _named(shown, fields))
    if kind in (_FILE, _FILES):
        return _files(shown.children(1) if kind == _FILES else [shown], in_step=in_step)
    if kind == _CALL:
        return tools.card_for(shown.text(1), parse_or_none(shown.text(2)))
    if kind == _APP:
        return cards.missing(cards.describe(shown.text(1)))
    if kind == _RESEARCH:
        return tools.NO_REPORT
    return cards.missing(_WITHOUT_TEXT.get(kind, "a card"))


def _files(records: list[Message], *, in_step: bool) -> Card:
    """An artifact has no path, and the timeline does not carry its text."""
    presented = (2,) if in_step else (0, 2)
    offered = [r for r in records if r.number(12) in presented or not _path(r)]
    offered = [record for record in offered if record.number(12) != _UPLOADED]
    made = cards.files(filter(None, map(_path, offered)))
    if all(map(_path, offered)):
        return made
    note = cards.missing("an artifact")
    return Card(f"{made.markdown}\n\n{note.markdown}".lstrip(), made.events + note.events)


def _path(file: Message) -> str:
    return file.text(9) or file.text(24) or file.text(15)


def _named(message: Message, fields: Fields) -> Object:
    named: Object = {}
    for number, (name, kind) in fields.items():
        match kind:
            case [dict(inner)]:
                named[name] = [_named(child, inner) for child in message.children(number)]
            case [each] if each is float:  # Each is wrapped, so that it can be absent.
                named[name] = [_double(v, 1) if v else None for v in message.children(number)]
            case list():
                named[name] = message.texts(number)
            case dict():
                named[name] = _named(message.child(number), kind)
            case _ if kind is float:
                named[name] = _double(message, number)
            case _ if number in message:
                named[name] = message.text(number) if kind is str else kind(message.number(number))
    return named


def _double(message: Message, number: int) -> float:
    return float(struct.unpack("<d", (message.number(number) % 2**64).to_bytes(8, "little"))[0])
