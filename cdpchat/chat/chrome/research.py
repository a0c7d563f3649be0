"""Following a research run to its report, by what the conversation's page loads. Nothing is sent.

A hidden page stops showing progress, and a site limits how often a chat may be loaded. So we load
it afresh now and then, and hold no tab in between.
"""

from collections.abc import Awaitable, Callable

import trio

from cdpchat._background import open_background_nursery
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.loads import bodies_loaded
from cdpchat.browser.tab import Tab
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.opening import raise_at_wall
from cdpchat.chat.exchange.read_back import unidentified
from cdpchat.chat.state import End
from cdpchat.errors import ChatError, InputRequired, RateLimited, SiteError
from cdpchat_drivers.events import ReasoningReplace
from cdpchat_drivers.omissions import events_of_notes
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Research, WireError

LOADS_WITHIN_S = 20.0
LAST_LOAD_S = 3.0
FIRST_PAUSE_S = 5.0
BEGINS_WITHIN_LOOKS = 3
MAX_BLANK_LOOKS = 10


async def follow_research(
    site: Site, turn: TurnContext, look: Callable[[], Awaitable[Research | None]]
) -> None:
    """Return once the turn has finished, with the report. Its time limit bounds this."""
    assert site.research is not None
    if turn.place.url is None:
        raise unidentified(site, "its chat has no address at which to find the report")
    transcript, blanks = turn.transcript, 0
    said = transcript.take_withheld()
    turn.enter("researching")
    while True:
        run = await look()
        turn.trace("research: %s", run.stage if run else "not found")
        if run and run.stage == "done":
            transcript.capture = "wire"
            transcript.show(run.report, run.progress, list(run.sources))
            for event in events_of_notes(run.report):
                transcript.apply(event)
            transcript.point_out_omissions(turn.place.url)
            turn.state.finished(End.WHOLE)
            return
        if run and run.stage in ("failed", "limited"):
            raise _failure(site, run)
        if run and (run.stage == "running" or not site.research.confirm):
            turn.research_runs, blanks = True, 0
            transcript.apply(ReasoningReplace(run.progress or said))
            transcript.changed.notify()  # Somebody may be waiting to detach.
        else:
            blanks += 1
        has_begun = turn.research_runs
        if blanks >= (MAX_BLANK_LOOKS if has_begun else BEGINS_WITHIN_LOOKS):
            raise _lost(site, turn) if has_begun else _never_began(site, said)
        pause = site.research.look_every_s
        await trio.sleep(pause if has_begun else min(pause, FIRST_PAUSE_S * blanks))


async def look_at_research(tab: Tab, site: Site, turn: TurnContext) -> Research | None:
    """Load the conversation in a tab that is ours to spare."""
    assert site.research and site.wire and turn.place.url
    decoder, run = GuardedDecoder(site.wire, turn.trace), None

    def read(body: bytes) -> Research | None:
        try:
            return decoder.run(lambda each: each.research_in(body, turn.place.message_id))
        except WireError:
            return None

    async def give_up_once_drawn() -> None:
        await tab.link.until(lambda: tab.page.state.history or tab.page.state.wall, LOADS_WITHIN_S)
        waiting.deadline = min(waiting.deadline, trio.current_time() + LAST_LOAD_S)

    async with (
        bodies_loaded(tab.link, site.research.history) as next_body,
        open_background_nursery() as nursery,
    ):
        await tab.page.load(turn.place.url)
        with trio.move_on_after(LOADS_WITHIN_S) as waiting:
            nursery.start_soon(give_up_once_drawn)
            while run is None:
                run = await trio.to_thread.run_sync(read, await next_body())
    wall = tab.page.state.wall
    if run is None and wall and wall.kind in ("sign-in", "challenge", "elsewhere"):
        raise_at_wall(tab, site)
    return run


def _failure(site: Site, run: Research) -> ChatError:
    if run.stage == "limited":
        return RateLimited(f"{site.name}: the account has used up its research. Ask again later.")
    return SiteError(f"{site.name}: the research failed. Look at the conversation.")


def _never_began(site: Site, said: str) -> ChatError:
    return InputRequired(
        f"{site.name}: no research began. The site may have asked you something: look at the "
        "conversation, and answer in the same session with the mode research.",
        partial_text=said or None,
    )


def _lost(site: Site, turn: TurnContext) -> ChatError:
    return InputRequired(
        f"{site.name}: the conversation no longer shows the research. Look at it; "
        f"`cdpchat result {turn.request.id}` tries again."
    )
