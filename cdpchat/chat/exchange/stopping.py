"""Stopping the site. Dropping the connection would not: the generation runs on its servers."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

import trio

from cdpchat.browser.tab import Tab
from cdpchat.cdp import CdpError
from cdpchat.chat.context import TurnContext
from cdpchat.errors import ChatError
from cdpchat_drivers.site import Site

CONTROL_APPEARS_S = 5.0
SITE_REACTS_S = 3.0
PRESS_LIMIT_S = CONTROL_APPEARS_S + SITE_REACTS_S + 1

Stage = Literal["looking", "no-control", "pressed"]
"""How far a stop has got. The further, the less it takes to believe that the site is idle."""

IsOver = Callable[[Stage], Awaitable[bool]]


async def stop_site(
    turn: TurnContext, press: Callable[[], Awaitable[bool]], limit_s: float
) -> bool:
    """Stop a turn that may have been sent, under a shield. Says whether the site confirmed it."""
    confirmed = False
    if turn.scopes.leaving:
        return confirmed
    turn.state.stop_requested()
    with turn.scopes.shielded(limit_s), suppress(ChatError, CdpError):
        await turn.save_stop()
        confirmed = await press()
    if confirmed:
        turn.state.stop_confirmed()
    else:
        turn.state.stop_unconfirmed()
    return confirmed


async def press_stop(tab: Tab, site: Site, is_over: IsOver) -> bool:
    """Press the site's stop control once, unless it has finished. Says whether it is then over."""

    async def pressed_or_over() -> bool:
        return tab.page.state.stop_pressed or await is_over("looking")

    if await is_over("looking"):
        return True
    await tab.page.want_stop()
    await _until(tab, pressed_or_over, CONTROL_APPEARS_S if site.page.stop else 0)
    if not tab.page.state.stop_pressed:
        tab.link.trace("stop: no control was pressed")
        return await is_over("no-control")
    tab.link.trace("stop: pressed the control")
    return await _until(tab, lambda: is_over("pressed"), SITE_REACTS_S)


async def _until(tab: Tab, condition: Callable[[], Awaitable[bool]], seconds: float) -> bool:
    deadline = trio.current_time() + seconds
    while True:
        changes = tab.link.changed.count
        if await condition():
            return True
        if trio.current_time() >= deadline:
            return False
        await tab.link.next_change(deadline, since=changes)
