"""What the page tells beside an answer's text: further sources, and what may be missing."""

from contextlib import suppress

from cdpchat.browser.page import PageState
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import Item
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.limits import limit_shown
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import SiteChanged
from cdpchat.settings.names import words_of
from cdpchat_drivers.events import FileMade, Served, Source, SourcesUpdate, TextReplace
from cdpchat_drivers.findings import PICTURE, Findings
from cdpchat_drivers.omissions import warning_of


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


def remark_on_page(
    transcript: Transcript, state: PageState, found: Findings, url: str | None
) -> None:
    """Say what a page, live or saved, tells of an answer. `found` is what the answer lacks."""
    where = url or state.url or "the conversation."
    if state.model and not transcript.served:
        transcript.apply(Served(state.model))
    if found.folds_sources:
        transcript.warn(
            "SOURCES_INCOMPLETE", "The page folds some sources away, and those are missing."
        )
    if notice := state.notice or limit_shown(state):
        transcript.warn("SITE_NOTICE", f"The site shows a notice: {notice!r}")
    if state.rivals:
        transcript.warn(
            "OTHER_ANSWER",
            "The site wrote two answers for you to choose between, and this is the first. "
            f"See {where}",
        )
    if state.report:
        transcript.withdraw("REPORT_NOT_CAPTURED")
    if found.wire_text and transcript.text and not transcript.withholding:
        transcript.apply(TextReplace(found.wire_text))
    for name in found.files:
        transcript.apply(FileMade(name))
    if others := [what for what in dict.fromkeys(found.left_out) if what != PICTURE]:
        what = ", ".join(others)
        transcript.warn(
            "REPORT_NOT_CAPTURED", f"Part of this answer was not captured: {what}. See {where}"
        )
    if PICTURE in found.left_out:
        transcript.apply(warning_of(PICTURE, "IMAGE_NOT_CAPTURED"))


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
