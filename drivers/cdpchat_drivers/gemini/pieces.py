"""What takes the place of a stretch of the site's markup."""

import re

from attrs import frozen

from cdpchat_drivers.events import FileMade, Notice
from cdpchat_drivers.omissions import left_out, warning_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FILLERS = frozenset({"content", "tag", "chip", "agent", "generate"})


@frozen
class Piece:
    """Markdown, and the events that go with it. A `block` is a paragraph of its own."""

    text: str = ""
    block: bool = False
    events: tuple[Notice | FileMade, ...] = ()


NOTHING = Piece()


def missing(kind: str, title: str = "") -> Piece:
    """The note for content with no text form. `kind` is the site's name for it, in any style."""
    words = [word for word in map(str.lower, _WORD.findall(kind[:80])) if word not in _FILLERS]
    what = " ".join(words) or "content"
    what = f'{what} "{title[:50]}"' if title else what
    notice = warning_of(what, "IMAGE_NOT_CAPTURED" if "image" in words else "REPORT_NOT_CAPTURED")
    return Piece(left_out(what), block=True, events=(notice,))
