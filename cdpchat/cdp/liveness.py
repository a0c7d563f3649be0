"""Noticing a link that is open but carries nothing, as after a laptop's sleep."""

from contextlib import suppress

import trio

from cdpchat.cdp.connection import Connection
from cdpchat.cdp.errors import CdpError
from cdpchat.cdp.protocol import browser

TICK_S = 1.0
QUIET_TICKS = 2
DEAD_TICKS = 8


async def end_when_silent(connection: Connection) -> None:
    """Ticks are counted, not seconds, so that our own suspension is not held against the link."""
    heard, quiet = connection._messages_read, 0
    while not connection.closed:
        with trio.move_on_after(TICK_S):
            if quiet == QUIET_TICKS:
                with suppress(CdpError):
                    await connection.execute(browser.GetVersion())
            await connection.wait_closed()
        quiet = quiet + 1 if connection._messages_read == heard else 0
        heard = connection._messages_read
        if quiet >= DEAD_TICKS:
            connection._end("the browser has fallen silent")
