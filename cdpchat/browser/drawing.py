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
from cdpchat.cdp import CommandError, emulation, page

PROVEN_S = 0.5  # A page that has kept writing for so long does it without frames.
CATCH_UP_MS = 200

_FOCUS = emulation.SetFocusEmulationEnabled(enabled=True)
_SCREENCAST = page.StartScreencast(
    format="jpeg", quality=1, max_width=16, max_height=16, every_nth_frame=1000
)


class Drawing:
    switches = (_FOCUS, _SCREENCAST)

    def __init__(self, link: Link, watched: Page) -> None:
        self._link, self._page = link, watched
        self._suspended_at = -math.inf
        self._wanted = False

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await self._link.until(lambda: self._page.state.writing, math.inf)
        self._suspended_at = trio.current_time()
        with suppress(CommandError):  # The tab is between two documents.
            await self._link.execute(page.StopScreencast())
        await self._link.until(lambda: not self._page.state.writing or self._wanted, math.inf)
        with suppress(CommandError):
            await self._link.execute(_SCREENCAST)

    async def catch_up(self) -> None:
        """Before a last look: let a page draw what it may have held back for want of frames."""
        if trio.current_time() < self._suspended_at + PROVEN_S:
            self._wanted = True
            self._link.changed.notify()
            await self._page.call("drawn", CATCH_UP_MS)
