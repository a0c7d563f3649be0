"""What a decoder is told of a request."""

from attrs import field, frozen


@frozen
class Request:
    """A request that the page made."""

    url: str
    body: bytes | None = field(default=None, repr=False)
    is_get: bool = False  # A missing body does not tell, since Chrome may not have reported it.
