"""Telling the site's components from tags that the model only writes about."""

import re

from attrs import frozen

from cdpchat_drivers.chatgpt.layout import Layout
from cdpchat_drivers.chatgpt.tags import Tag, Unfinished, element_at
from cdpchat_drivers.conventions import is_source_code

REF = re.compile(r"turn\d+[a-z_]+\d+")
INLINE = {"Cite": ("ref",), "Entity": ("value", "ref"), "Link": ("url", "ref")}
"""Each with the attributes of which it needs one."""
FURNITURE = re.compile(r"\w*Cite|Citation|\w*Follow[Uu]p(?!Quiz)\w*|\w*Suggestions\w*|CoTToolGroup")
KNOWN = re.compile(
    r"box|row|col|grid|card|carousel|list|text|title|caption|badge|icon|divider|spacer|table"
    r"|(grid|list|carousel)-item|pressable|checkbox|radio-group|segmented-control|slider|flow"
    r"|(pie-)?chart|date-picker|youtube|CodeBlock|Async(Image|Video)\w*|Entity|Link|Chart"
    rf"|WritingBlock|AppBlock|{FURNITURE.pattern}"
)
# These are HTML's too, and prose about HTML can name them.
_AMBIGUOUS = ("title", "caption", "table", "col")
_HTML_ROWS = ("<tr", "<thead", "<tbody")


@frozen
class Place:
    """Where a tag stands."""

    layout: Layout
    line_start: bool
    may_guess: bool  # Nothing says which tags are components, and this is no draft or code.
    in_program: bool  # The message has declared variables, so any tag may be a control.
    final: bool


def is_component(tag: Tag, text: str, place: Place) -> bool:
    """`text` starts with the tag. Raises `Unfinished` if what follows will decide."""
    layout, has_values = place.layout, any(tag.attributes.values())
    if not tag.opens:
        return layout.within(tag.name) or (layout.inside and bool(KNOWN.fullmatch(tag.name)))
    if any(REF.match(value) for value in tag.attributes.values()):
        return True
    if layout.inside:
        is_named = KNOWN.fullmatch(tag.name) or "-" in tag.name or layout.within("svg")
        # What is left may be a type, as in List<String>, or a blank, as <Your Name> is.
        is_plain = tag.name.islower() and place.line_start
        is_sure = has_values or tag.closes or is_plain or is_named
        return bool(is_sure) or _closes_soon(tag, text, place)
    if place.in_program and place.line_start and has_values:
        return True
    if KNOWN.fullmatch(tag.name):
        return _is_known_one(tag, text, place)
    if not (place.line_start and has_values) or is_source_code(text[: tag.end]):
        return False
    is_guessed = place.may_guess and tag.name[0].isupper()
    return tag.name == "svg" or (is_guessed and _is_block(tag, text, place))


def _is_known_one(tag: Tag, text: str, place: Place) -> bool:
    if tag.name in INLINE:
        return any(key.startswith(INLINE[tag.name]) for key in tag.attributes)
    if "class" in tag.attributes or "className" in tag.attributes:
        return False
    if tag.name == "table":
        first = text[tag.end :].lstrip()
        if not place.final and len(first) < len("<table-"):
            raise Unfinished
        if first.startswith((*_HTML_ROWS, "<table-")):
            return first.startswith("<table-")
    if tag.name in _AMBIGUOUS and not tag.attributes:
        return False
    if tag.closes or place.line_start or (tag.attributes and tag.name[0].isupper()):
        return True
    return _closes_soon(tag, text, place) or (bool(tag.attributes) and _is_block(tag, text, place))


def _closes_soon(tag: Tag, text: str, place: Place) -> bool:
    return element_at(text, tag, final=place.final)[1] > tag.end


def _is_block(tag: Tag, text: str, place: Place) -> bool:
    """Whether its line has nothing more, but for other tags or its own content."""
    rest = text[tag.end :].lstrip(" \t\r")
    if not (rest or place.final):
        raise Unfinished
    return rest[:1] in "\n<" or _closes_soon(tag, text, place)
