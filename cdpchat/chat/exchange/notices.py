"""What the page tells beside an answer's text: further sources, and what may be missing."""

from contextlib import suppress

from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import Item
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.choosing import words_of
from cdpchat.chat.exchange.limits import limit_shown
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import SiteChanged
from cdpchat_drivers.events import Served, Source, SourcesUpdate


async def complete_sources(tab: Tab, transcript: Transcript, *, from_wire: bool) -> None:
    """Add the sources that the page lists beside an answer that was read from it."""
    page, sources = tab.page, list(transcript.sources)
    with suppress(SiteChanged):
        listed = await page.watcher.report_sources() if page.state.report or not from_wire else ()
        for title, url in listed:
            if all(source.url != url for source in sources):
                index = max((source.index for source in sources), default=0) + 1
                sources.append(Source(index, title or url, url))
        transcript.apply(SourcesUpdate(sources))
        if not from_wire and await page.watcher.folds_sources():
            transcript.warn(
                "SOURCES_INCOMPLETE", "The page folds some sources away, and those are missing."
            )


def remark_on_page(tab: Tab, turn: TurnContext) -> None:
    state = tab.page.state
    if state.model and not turn.transcript.served:
        turn.transcript.apply(Served(state.model))
    if notice := state.notice or limit_shown(state):
        turn.transcript.warn("SITE_NOTICE", f"The site shows a notice: {notice!r}")
    if state.rivals:
        turn.transcript.warn(
            "OTHER_ANSWER",
            "The site wrote two answers for you to choose between, and this is the first. "
            f"See {turn.conversation_url or state.url}",
        )
    if state.report:
        turn.transcript.withdraw("REPORT_NOT_CAPTURED")
    elif state.elsewhere:
        turn.transcript.warn(
            "REPORT_NOT_CAPTURED",
            "Part of this answer, such as a report, lies outside its text or waits for you. "
            f"See {turn.conversation_url or state.url}",
        )


def remark_on_model(turn: TurnContext, picked: Item | None) -> None:
    served, wanted = turn.transcript.served, turn.request.choices.model
    if served and _was_swapped(served, picked):
        turn.transcript.warn_of_substitution(served, wanted or served.requested)


def _was_swapped(served: Served, picked: Item | None) -> bool:
    """Like is compared with like: a menu's label says little about an id on the wire."""
    if served.requested:
        return served.requested not in (served.id, served.model)
    if picked is None:
        return False
    if picked.id and served.id:
        return served.id not in picked.id
    label, name = set(words_of(picked.name)), set(words_of(served.model))
    return " " in served.model and not (label <= name or name <= label)
