"""What a decoder is told of a request."""

from attrs import field, frozen


@frozen
class Request:
    """A request that the page made."""

    url: str
    body: bytes | None = field(default=None, repr=False)
