"""Guessing whether JSON of an unknown shape holds part of an answer."""

# Cards, widgets and search results carry sentences under these names.
_CAPTIONS = frozenset(
    {"alt", "caption", "description", "headline", "label", "name", "query", "snippet", "title"}
)

SIZEABLE = 40
"""This many characters make a sentence that the caller would miss."""


def prose_length(value: object) -> int:
    """How many characters of `value` are in strings that look like running text."""
    total = 0
    stack = [value]
    while stack:
        match stack.pop():
            case str(text) if " " in text or not text.isascii():  # Not ids, names or addresses.
                total += len(text)
            case list(items):
                stack += items
            case dict(fields):
                stack += [item for name, item in fields.items() if name not in _CAPTIONS]
    return total
