"""The shape of a wire decoder."""

from typing import Protocol

from attrs import field, frozen

from cdpchat_drivers.events import WireEvent


class WireError(Exception):
    """The bytes are not in the format that the decoder knows. The message quotes none of them."""


@frozen
class Request:
    """A request that the page made."""

    url: str
    body: bytes | None = field(default=None, repr=False)


class BodyReader(Protocol):
    """Reads one response body. After a `WireError` it is fed no more."""

    def feed(self, data: bytes) -> list[WireEvent]:
        """Take the next bytes, which may be split anywhere."""

    def close(self) -> list[WireEvent]:
        """The body ended, cleanly or not."""


class Decoder(Protocol):
    """Follows one turn, which may span several responses."""

    def prompt_in(self, request: Request) -> str | None:
        """The prompt that a send request carries, if it can be found."""

    def open(self, request: Request) -> BodyReader:
        """Start on the response to `request`."""
