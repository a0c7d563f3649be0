"""One paragraph's text and emphasis, written as Markdown.

A paragraph is written whole, because what needs escaping, and whether `**` will be read as
emphasis, depend on neighbours that the page may have put in other elements.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import reduce
from itertools import groupby

from attrs import define, frozen

from cdpchat_drivers.links import destination, is_balanced
from cdpchat_drivers.markdown.code import code_span
from cdpchat_drivers.markdown.escaping import escape, flanks, is_punctuation

_SPACE = " \t\n\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_INVISIBLE = "\u200b\u2060\ufeff"


@frozen
class Mark:
    """What goes around a stretch of text, and the HTML tag to use where that would not parse."""

    opening: str
    closing: str
    tag: str = ""


STRONG = Mark("**", "**", "strong")
EMPHASIS = Mark("*", "*", "em")
STRUCK = Mark("~~", "~~", "del")
SUBSCRIPT = Mark("<sub>", "</sub>")
SUPERSCRIPT = Mark("<sup>", "</sup>")
Marks = tuple[Mark, ...]


class Kind(Enum):
    TEXT = auto()
    SPACED_TEXT = auto()  # Its white space shows as it is.
    CODE = auto()
    MARKUP = auto()
    BREAK = auto()


@frozen
class Piece:
    kind: Kind
    text: str
    marks: Marks = ()


@define
class _Token:
    text: str
    literal: bool = False


def link(url: str, title: str) -> Mark:
    return Mark("[", f"]({destination(url, title)})")


def write_plain(pieces: list[Piece]) -> str:
    """Text that the site shows as it came. Any Markdown in it is the answer's own."""
    text = "".join("\n" if piece.kind is Kind.BREAK else piece.text for piece in _merged(pieces))
    return re.sub(r"\A\s*\n", "", text.rstrip())


def write(pieces: list[Piece], *, line_break: str | None = None) -> str:
    """A paragraph or, given the `line_break` to use there, the inside of a heading or a cell."""
    tokens = _tokens(_spaced(_merged(pieces), line_break))
    text = "".join(token.text for token in tokens)
    literal = b"".join(bytes([token.literal]) * len(token.text) for token in tokens)
    return escape(text, literal, block=line_break is None)


def _merged(pieces: list[Piece]) -> Iterator[Piece]:
    for (kind, marks), run in groupby(pieces, lambda piece: (piece.kind, piece.marks)):
        if kind in (Kind.MARKUP, Kind.BREAK):
            yield from run
        elif text := "".join(piece.text.strip(_INVISIBLE) for piece in run):
            yield Piece(kind, text, marks)


def _spaced(pieces: Iterator[Piece], line_break: str | None) -> list[Piece]:
    """Collapse white space as a browser does, and move it out of the edges of emphasis."""
    result: list[Piece] = []
    gap: list[Piece] = []
    for piece in pieces:
        after = ""
        if piece.kind is Kind.BREAK:
            gap.append(piece)
            continue
        if piece.kind in (Kind.TEXT, Kind.SPACED_TEXT):
            text = _SPACES.sub(" ", piece.text) if piece.kind is Kind.TEXT else piece.text
            words = text.strip()
            before, _, after = text.partition(words) if words else (text, "", "")
            if before:
                gap.append(Piece(piece.kind, before, piece.marks))
            if not words:
                continue
            if line_break is not None:
                words = words.replace("\n", line_break.replace("<br>", " "))
            piece = Piece(piece.kind, words, piece.marks)
        if result and (space := _gap_text(gap, line_break)):
            around = (result[-1], *gap, piece)
            shared = () if "\n\n" in space else reduce(_shared, (p.marks for p in around))
            result.append(Piece(Kind.MARKUP, space, shared))
        result.append(piece)
        gap = [Piece(piece.kind, after, piece.marks)] if after else []
    return result


def _gap_text(gap: list[Piece], line_break: str | None) -> str:
    kept = "".join(piece.text for piece in gap if piece.kind is Kind.SPACED_TEXT)
    breaks = sum(piece.kind is Kind.BREAK for piece in gap)
    if line_break is not None and (breaks or "\n" in kept):
        return line_break
    if breaks:
        return "  \n" if breaks == 1 else "\n\n"
    return kept or _SPACES.sub(" ", "".join(piece.text for piece in gap))


def _shared(left: Marks, right: Marks) -> Marks:
    count = 0
    while count < min(len(left), len(right)) and left[count] == right[count]:
        count += 1
    return left[:count]


def _tokens(pieces: list[Piece]) -> list[_Token]:
    tokens: list[_Token] = []
    opened: list[int] = []
    spans: list[tuple[Mark, int, int]] = []
    marks: Marks = ()
    for piece in (*pieces, Piece(Kind.MARKUP, "")):
        keep = len(_shared(marks, piece.marks))
        for mark in reversed(marks[keep:]):
            spans.append((mark, opened.pop(), len(tokens)))
            tokens.append(_Token(mark.closing))
        for mark in piece.marks[keep:]:
            opened.append(len(tokens))
            tokens.append(_Token(mark.opening))
        marks = piece.marks
        if piece.kind is Kind.CODE:
            tokens.append(_Token(code_span(piece.text)))
        elif piece.text:
            tokens.append(_Token(piece.text, literal=piece.kind is not Kind.MARKUP))
    # Links first, since a bare address loses its brackets and so changes its neighbours.
    for mark, start, end in spans:
        if mark.opening == "[":
            _fit_link(tokens, start, end)
    for mark, start, end in spans:
        if mark.tag:
            _fit_emphasis(tokens, mark, start, end)
    return tokens


def _fit_link(tokens: list[_Token], start: int, end: int) -> None:
    inside = tokens[start + 1 : end]
    label = "".join(token.text for token in inside)
    if tokens[end].text == f"]({label})" and re.match("https?://", label):
        tokens[start].text, tokens[end].text = "<", ">"
        for token in inside:
            token.literal = False
    elif not is_balanced("".join(token.text for token in inside if token.literal), "[]"):
        for token in inside:
            if token.literal:
                token.text = re.sub(r"[][\\*_`<&~]", r"\\\g<0>", token.text)
                token.literal = False


def _fit_emphasis(tokens: list[_Token], mark: Mark, start: int, end: int) -> None:
    """Markdown does not see the emphasis in `**Note:**this`, a common shape in CJK text."""
    first, last = tokens[start + 1], tokens[end - 1]
    before = _neighbour(tokens, range(start - 1, -1, -1), -1, mark)
    after = _neighbour(tokens, range(end + 1, len(tokens)), 0, mark)
    opens = flanks(_neighbour(tokens, range(start + 1, end), 0, mark), before)
    closes = flanks(_neighbour(tokens, range(end - 1, start, -1), -1, mark), after)
    # Delimiters that follow a closing one, or that could be read either way, may pair wrongly.
    crowded = start > 0 and _is_delimiter(tokens[start - 1], mark) and start > 1
    crowded = crowded and not tokens[start - 2].text[-1].isspace()
    if opens and closes and not crowded:
        return
    if first is last and first.literal and not crowded:
        core = first.text.strip("".join(c for c in set(first.text) if _is_wide_punctuation(c)))
        if core and core[0].isalnum() and core[-1].isalnum():
            head, _, tail = first.text.partition(core)
            tokens[start].text = head + mark.opening
            first.text = core
            tokens[end].text = mark.closing + tail
            return
    tokens[start].text, tokens[end].text = f"<{mark.tag}>", f"</{mark.tag}>"


def _neighbour(tokens: list[_Token], indexes: range, edge: int, mark: Mark) -> str:
    """The nearest character beyond the run of delimiters that `mark` is part of."""
    return next((tokens[i].text[edge] for i in indexes if not _is_delimiter(tokens[i], mark)), " ")


def _is_delimiter(token: _Token, mark: Mark) -> bool:
    return not token.literal and not token.text.strip(mark.opening)


def _is_wide_punctuation(character: str) -> bool:
    return not character.isascii() and is_punctuation(character)
