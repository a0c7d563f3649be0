"""What a format's reader finds. Each `place` is in words, such as "page 3", or is empty."""

from attrs import frozen


@frozen
class Text:
    place: str
    text: str


@frozen
class Embedded:
    """A file inside the document."""

    place: str
    data: bytes


@frozen
class Unread:
    """Something that shows, and has no text that can be read."""

    place: str


@frozen
class Unpacking:
    """Said before so many bytes are unpacked."""

    size: int
    place: str = ""


Piece = Text | Embedded | Unread | Unpacking
