"""What takes the place of a stretch of the site's markup."""

from cdpchat_drivers import cards
from cdpchat_drivers.cards import Card
from cdpchat_drivers.data_markdown import words_of

_FILLERS = frozenset({"content", "tag", "chip", "agent", "generate"})

NOTHING = Card(inline=True)


def plain(text: str) -> Card:
    return Card(text, inline=True)


def missing(kind: str, title: str = "") -> Card:
    """The note for content with no text form. `kind` is the site's name for it, in any style."""
    what = " ".join(word for word in words_of(kind).split() if word not in _FILLERS) or "content"
    return cards.missing(f'{what} "{title[:50]}"' if title else what)
