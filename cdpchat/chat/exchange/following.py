"""The loop that follows an answer until it is over, whether it is running or being read back."""

import math
from collections.abc import Awaitable, Callable

import trio

from cdpchat.browser.tab import Tab
from cdpchat.chat.exchange.ending import Outcome, Signs, ending
from cdpchat_drivers.site import Site

Look = Callable[[], Awaitable[tuple[Signs, object] | None]]
"""Brings the answer up to date.

It gives the signs, with something that changes whenever the answer does; or None if the site's own
end signal has settled the matter.
"""


async def follow(tab: Tab, site: Site, look: Look) -> Outcome | None:
    """Look again at each change, until the signs have stood for as long as `ending` asks."""
    link = tab.link
    last: tuple[Signs, object] | None = None
    since = 0.0
    while True:
        changes = link.changed.count
        if (seen := await look()) is None:
            link.trace("end: the stream's own signal")
            return None
        signs = seen[0]
        patience, outcome = ending(signs)
        patience = max(patience, site.quiet_s)
        if last is None or signs != last[0]:
            verdict = f"{outcome.name} in {patience:g} s" if patience < math.inf else "not over"
            link.trace("signs: %s: %s", signs, verdict)
            await tab.page.trace_selectors()
        if seen != last:
            last, since = seen, trio.current_time()
        if trio.current_time() < since + patience or changes != link.changed.count:
            await link.next_change(since + patience, since=changes)
        elif not await tab.tap.adopt_unfinished():
            link.trace("end: %s, by the signs", outcome.name)
            return outcome
