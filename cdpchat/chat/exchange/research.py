"""Beginning a research run, which the site then carries out with no help from the page."""

from contextlib import suppress

from attrs import evolve

from cdpchat.browser.tab import Tab
from cdpchat.chat.context import TurnContext
from cdpchat.chat.state import End
from cdpchat.errors import SiteChanged, SiteError
from cdpchat_drivers.site import Site

CONFIRM_SHOWS_S = 5.0
CONFIRMED_WITHIN_S = 30.0


def expect_research(turn: TurnContext) -> None:
    """Call before the send. What the stream brings is a plan, and no answer."""
    turn.place = evolve(turn.place, research=True)
    turn.transcript.withholding = True


async def start_research(tab: Tab, site: Site, turn: TurnContext, end: End) -> None:
    """Call once the plan has ended. The caller asked for research, so we agree to it."""
    assert site.research is not None
    if turn.user_stopped or (end is End.CUT and site.research.confirm):
        raise SiteError(f"{site.name}: the research plan was cut short. Look at the conversation.")
    if not site.research.confirm:
        return
    tap, earlier = tab.tap, tab.tap.responses

    def has_gone() -> bool:
        later = [r for r in tap.responses if r not in earlier and r.role in ("send", "resume")]
        return bool(later) and all(response.closed_at for response in later)

    with tap.one_more_send(), suppress(SiteChanged):
        if await tab.page.watcher.press_in_turn(site.research.confirm, CONFIRM_SHOWS_S):
            turn.trace("research: confirmed the plan")
            await tab.link.until(has_gone, CONFIRMED_WITHIN_S)
