"""Comparing texts give or take their markup, and telling a protocol's words from a user's data."""

import re
from string import digits

_MARKUP = re.compile(
    r"\]\([^)\s]*\)?|\[\d{1,4}\]|^[ >]*(?:(?:```|~~~).*|\d{1,3}[.)](?= |$))", re.MULTILINE
)
_TOKEN = re.compile(r"[^\W_]+|[.,!?]")
_NAME = re.compile(r"[A-Za-z_$\[][A-Za-z_$:./\]-]{0,60}\d{0,2}")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_LONGEST_PART = 15
_SHORT_PARTS = 2


def tokens(markdown: str) -> list[str]:
    """Its words and its punctuation, which any renderer keeps."""
    return _TOKEN.findall(_MARKUP.sub("", markdown))


def squeezed(markdown: str) -> str:
    """For a piece of a text, which may begin and end inside a word, or a list's number."""
    return "".join(tokens(markdown)).rstrip(digits)


def parts_of(name: str) -> set[str]:
    return {part.lower() for part in _PART.findall(name)}


def is_plain_name(name: str) -> bool:
    """Whether a developer could have written it. An id or a token has digits, or is no words."""
    parts = _PART.findall(name)
    reads_as_words = sum(len(part) < 3 for part in parts) <= _SHORT_PARTS
    is_short = all(len(part) <= _LONGEST_PART for part in parts)
    return bool(_NAME.fullmatch(name)) and reads_as_words and is_short
