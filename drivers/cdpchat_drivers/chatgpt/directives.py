"""The syntax of directives: `:::name{…}` around a passage, and `:name[label]{…}` by itself."""

import html
import re

from attrs import frozen

from cdpchat_drivers.chatgpt.tags import Unfinished

_HEAD = re.compile(r"(:+)([A-Za-z][\w-]{0,60})?(?:\[([^\]\n]{0,200})(\])?)?")
_VALUE = r""""(?:\\.|[^"\\\n])*+"|'[^'\n]*+'"""
_BRACES = re.compile(rf"\{{((?:{_VALUE}|[^}}\n\"])*+)\}}")
_ATTRIBUTE = re.compile(rf"""([\w-]+)=({_VALUE}|[^\s"']+)""")
_CLOSING = re.compile(r"\s*+(:*+)[ \t]*+")
_HEADERS = {"recipient": "To", "to": "To", "cc": "Cc", "bcc": "Bcc", "subject": "Subject"}
# Of documentation tools. An answer may be a page for one.
_ADMONITIONS = {"note", "tip", "info", "warning", "danger", "caution", "important", "details"}
_STYLING = {"id", "variant", "type", "kind", "tone", "style", "class", "icon", "color"}


@frozen
class Directive:
    name: str
    label: str
    attributes: dict[str, str]
    surrounds: bool  # A passage follows, as far as a line of colons.
    end: int


def directive_at(text: str, *, line_start: bool, final: bool) -> Directive | None:
    head = _HEAD.match(text)
    assert head
    colons, name, label, closed = head.groups()
    rest = text[head.end() :]
    if not (rest or final):
        raise Unfinished
    if not name or (label is not None and not closed):
        return None
    braces = _BRACES.match(rest)
    surrounds = len(colons) >= 3 and (line_start or name == "writing")
    if len(colons) > 1 and not (line_start or surrounds):
        return None
    line, ended, _ = rest.partition("\n")
    if not (braces or ended or final) and (line.startswith("{") or not line.strip()):
        raise Unfinished
    pairs = _ATTRIBUTE.findall(braces[1]) if braces else []
    # Without these signs it is prose, such as "::before{color: red}" or ":smile:".
    if not (pairs or (surrounds and (braces or not (line.strip() or name in _ADMONITIONS)))):
        return None
    attributes = {key: _unquoted(value) for key, value in pairs}
    end = head.end() + (braces.end() if braces else 0)
    return Directive(name, label or "", attributes, surrounds, end)


def closing_at(text: str, *, final: bool) -> int:
    """The length of the blank lines and the line of colons that `text` starts with, or 0."""
    match = _CLOSING.match(text)
    assert match
    following = text[match.end() : match.end() + 1]
    if not (following or final):
        raise Unfinished
    return match.end() if len(match[1]) >= 3 and following in ("", "\n") else 0


def holds_more(name: str, attributes: dict[str, str]) -> bool:
    """Whether the attributes say something that `heading` does not."""
    spare = attributes.keys() - _STYLING - _HEADERS.keys() - {"title"}
    return bool(spare) and name not in ("writing", "WritingBlock")


def heading(attributes: dict[str, str], label: str = "") -> list[str]:
    """The paragraphs that the page shows above a draft."""
    fields = [f"{name}: {attributes[key]}" for key, name in _HEADERS.items() if attributes.get(key)]
    title = label or attributes.get("title")
    return [f"**{title}**", *fields] if title else fields


def _unquoted(value: str) -> str:
    return html.unescape(re.sub(r'\\(["\\])', r"\1", value[1:-1]) if value[0] in "\"'" else value)
