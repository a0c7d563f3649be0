"""The syntax of component markup: JSX-like tags, and expressions in braces."""

import re

from attrs import frozen

_NAME = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})?")
_ATTRIBUTE = re.compile(
    r"""\s+([\w:-]+)(?:=(?:"([^"]*)"|'([^']*)'|((?:[^\s"'{<>/]|/(?!>|\Z))+)|(?=\{)))?"""
)
_END = re.compile(r"\s*(/?)>")
_UNFINISHED = re.compile(r"""(?:\s*/?|=(?:"[^"]*|'[^']*)?)\Z""")
_IN_BRACES = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`""")


class Unfinished(Exception):
    """The text ends before it is clear what this is."""


@frozen
class Tag:
    """One tag of a component, which opens it, closes it, or does both."""

    name: str
    attributes: dict[str, str]
    opens: bool
    closes: bool
    end: int


def name_at(text: str, start: int) -> str:
    match = _NAME.match(text, start)
    assert match
    if match.end() == len(text):
        raise Unfinished
    return match[2] or ""


def tag_at(text: str, start: int) -> Tag | None:
    name = name_at(text, start)
    closing = text.startswith("</", start)
    at = start + 1 + closing + len(name)
    attributes = {}
    while attribute := _ATTRIBUTE.match(text, at):
        at = attribute.end()
        value = attribute[2] or attribute[3] or attribute[4] or ""
        if attribute[0].endswith("=") and not value:
            at = end_of_braces(text, at)
            value = text[attribute.end() + 1 : at - 1].strip("\"'`")
        attributes[attribute[1]] = value
    if end := _END.match(text, at):
        return Tag(name, attributes, not closing, closing or bool(end[1]), end.end())
    if _UNFINISHED.match(text, at):
        raise Unfinished
    return None


def element_at(text: str, tag: Tag, *, final: bool) -> tuple[str, int]:
    """The content and the end of an element that closes in its paragraph, else the tag alone."""
    if tag.closes:
        return "", tag.end
    paragraph, ended, _ = text[tag.end :].partition("\n\n")
    content, closing, _ = paragraph.partition(f"</{tag.name}>")
    if closing:
        return content, tag.end + len(content) + len(closing)
    if not (ended or final):
        raise Unfinished
    return "", tag.end


def end_of_braces(text: str, start: int) -> int:
    depth = 0
    for token in _IN_BRACES.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    raise Unfinished
