"""What can go wrong, by what a caller would do about it.

CdpError
├── AddressError      fix the address; nothing was contacted
├── Disconnected      the browser or the tab is gone; connect or attach again
├── CommandError      the browser refused one command; the session goes on
├── ProtocolError     one reply or event was not of the expected shape; the session goes on
└── ListenerOverflow  one listener fell too far behind; the session goes on
"""

from typing import Literal


class CdpError(Exception):
    """The base of every error that this package raises."""


class AddressError(CdpError):
    """The address is malformed, or is not on the loopback interface."""


class Disconnected(CdpError):
    """The connection was refused or lost, the session was detached, or its tab crashed."""


class NotAdmitted(Disconnected):
    """Something listens there, but gave us no connection."""

    def __init__(self, message: str, why: Literal["refused", "unanswered", "unlisted"]) -> None:
        super().__init__(message)
        self.why = why


class ForeignFrame(Disconnected):
    """Chrome keeps our extension out of a tab in which another extension has a frame."""


class OffLimits(Disconnected):
    """Our extension does not follow a tab to this host, which is all that the message holds."""


class CommandError(CdpError):
    """The browser answered a command with an error."""

    def __init__(self, method: str, code: int, message: str) -> None:
        super().__init__(method, code, message)
        self.method = method
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.method}: {self.message} ({self.code})"


class ProtocolError(CdpError):
    """A reply or an event lacks a field that its type requires, or has one of the wrong kind."""


class ListenerOverflow(CdpError):
    """Events were left unread past the listener's bound. All before this point were delivered."""
