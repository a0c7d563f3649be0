"""Backslashes, only where a Markdown parser would otherwise take text for markup."""

import re
import string
import unicodedata
from collections.abc import Iterator
from html.entities import html5

_ANYWHERE = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~\n])      # an escape
      | (?<=\])\(                    # a link's address
      | <(?=[a-zA-Z/][^<]*?>|[^\s<>@]*+@[^\s<>]*>|[!?])  # a tag or an autolink
    """,
    re.VERBOSE,
)
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};)")
# In each, the last group to match starts with the character to escape.
_LINE_START = re.compile(
    r"""^[ \t]*+(?:
        (\#{1,6}|[-+*])(?=\s|$)                 # a heading or a bullet
      | (>|```|~~~)
      | \d{1,9}([.)])(?=\s|$)
      | (=+[ \t]*|[-|:][-|: \t]*)$(?<![|:])     # an underline or a rule
      | ([|:-](?=[|: \t]*+-)[-|: \t]*)$         # the rule of a table
      | ((?:\*[ \t]*){3,}+|(?:_[ \t]*){3,}+)$
      | (<)(?=/?[a-zA-Z][a-zA-Z0-9]*(?:\s|$))   # an HTML block needs no `>`
    )""",
    re.VERBOSE | re.MULTILINE,
)
_OPENING = re.compile(r"\[(?:\\.|[^\]\\])*\](:)|(\[)[ xX]\](?=\s)")  # a definition or a task
_CLOSING_HASHES = re.compile(r"(?:^|(?<=\s))#+\Z")


def escape(text: str, literal: bytes, *, block: bool) -> str:
    """Escape the characters of `text` for which `literal` is set; the others are markup.

    Text that is not a `block` goes in a heading or a cell, where no line starts.
    """
    hazards = {match.start() for match in _ANYWHERE.finditer(text)}
    hazards.update(m.start() for m in _ENTITY.finditer(text) if m[1][0] == "#" or m[1] in html5)
    hazards.update(m.start() for m in re.finditer(r"!(?=\[)", text) if not literal[m.end()])
    if block:
        starts = [*_LINE_START.finditer(text), _OPENING.match(text)]
        for match in filter(None, starts):
            start, end = match.span(match.lastindex or 0)
            # What is left of a run of these could still pair with another.
            hazards.update(range(start, end) if text[start] in "`~*_" else [start])
    elif hashes := _CLOSING_HASHES.search(text):
        hazards.add(hashes.start())
    for delimiter in "*_~":
        if delimiter in text:
            hazards.update(_delimiters(text, literal, delimiter))
    if len(re.findall("`+", text)) > 1 or not all(literal):
        hazards.update(match.start() for match in re.finditer("`", text))

    cuts = sorted(at for at in hazards if literal[at] and text[at] in string.punctuation)
    return "\\".join(text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True))


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def flanks(inner: str, outer: str) -> bool:
    """Whether a delimiter between these characters can emphasise the side of `inner`."""
    return not inner.isspace() and (
        not is_punctuation(inner) or outer.isspace() or is_punctuation(outer)
    )


def _delimiters(text: str, literal: bytes, delimiter: str) -> Iterator[int]:
    """The runs of `delimiter` that could pair with another, or that touch real markup."""
    runs: list[tuple[range, bool, bool]] = []
    for match in re.finditer(re.escape(delimiter) + "+", text):
        start, end = match.span()
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        opens, closes = flanks(after, before), flanks(before, after)
        if delimiter == "_" and opens and closes:
            opens, closes = is_punctuation(before), is_punctuation(after)
        runs.append((range(start, end), opens, closes))
    first_opener = next((i for i, (_, opens, _) in enumerate(runs) if opens), len(runs))
    last_closer = max((i for i, (_, _, closes) in enumerate(runs) if closes), default=-1)
    for index, (run, opens, closes) in enumerate(runs):
        pairs = (opens and index < last_closer) or (closes and index > first_opener)
        if pairs or not all(literal[run.start : run.stop]):
            yield from run
