"""Keeping a hidden tab drawing, whenever its page may depend on that.

A hidden tab draws about once a second, even when it believes that it has the focus. The smallest
possible screencast brings its animation frames back, but without a GPU each frame then costs more
than all else that a token does. So it is suspended while the page writes the answer without a
pause. A page that needs frames pauses at once, and the first pause brings them back for good.
"""

import math
from contextlib import suppress

import trio

from cdpchat.browser.link import Link
from cdpchat.browser.page import Page
from cdpchat.cdp import Command, CommandError, emulation, page

# A page that has kept writing for so long does it without frames. One that needs them seems to
# write on for up to half of this, if one of the hidden tab's own frames falls well for it.
PROVEN_S = 1.0
CATCH_UP_S = 0.2
RETRY_S = 0.2

_FOCUS = emulation.SetFocusEmulationEnabled(enabled=True)
_SCREENCAST = page.StartScreencast(
    format="jpeg", quality=1, max_width=16, max_height=16, every_nth_frame=1000
)


class Drawing:
    """Switches a hidden tab's frames off while its page does without them, and on again."""

    switches = (_FOCUS, _SCREENCAST)

    def __init__(self, link: Link, watched: Page) -> None:
        self._link, self._page = link, watched
        self._doubt_until = -math.inf
        self._wanted = False

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await self._link.until(lambda: self._page.state.writing, math.inf)
        self._doubt_until = math.inf
        await self._try(page.StopScreencast())
        self._doubt_until = trio.current_time() + PROVEN_S
        await self._link.until(lambda: not self._page.state.writing or self._wanted, math.inf)
        while not await self._try(_SCREENCAST):
            await self._link.next_change(trio.current_time() + RETRY_S)

    async def _try(self, command: Command[None]) -> bool:
        with suppress(CommandError):  # The tab is between two documents.
            await self._link.execute(command)
            return True
        return False

    async def catch_up(self) -> None:
        """Before a last look: let a page draw what it may have held back for want of frames."""
        if trio.current_time() < self._doubt_until:
            self._wanted = True
            self._link.changed.notify()
            await self._page.watcher.drawn(CATCH_UP_S)
