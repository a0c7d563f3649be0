"""A typed Chrome DevTools Protocol client for Trio. It knows nothing of chats."""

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
    dom,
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
