"""A typed Chrome DevTools Protocol client for Trio. It knows nothing of chats."""

from importlib import import_module
from typing import TYPE_CHECKING

from cdpchat.cdp.connection import Connection, Session, open_cdp
from cdpchat.cdp.errors import (
    AddressError,
    CdpError,
    CommandError,
    Disconnected,
    ListenerOverflow,
    ProtocolError,
)
from cdpchat.cdp.kinds import RawEvent
from cdpchat.cdp.listener import Listener
from cdpchat.cdp.messages import Command, Event
from cdpchat.cdp.protocol import (
    browser,
    emulation,
    fetch,
    input_,
    inspector,
    io,
    network,
    page,
    runtime,
    target,
)

if TYPE_CHECKING:
    from cdpchat.cdp.protocol import dom
else:

    def __getattr__(name: str) -> object:
        """No turn uses the DOM domain, so it is loaded only for those who do."""
        if name != "dom":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module("cdpchat.cdp.protocol.dom")


__all__ = [
    "AddressError",
    "CdpError",
    "Command",
    "CommandError",
    "Connection",
    "Disconnected",
    "Event",
    "Listener",
    "ListenerOverflow",
    "ProtocolError",
    "RawEvent",
    "Session",
    "browser",
    "dom",
    "emulation",
    "fetch",
    "input_",
    "inspector",
    "io",
    "network",
    "open_cdp",
    "page",
    "runtime",
    "target",
]
