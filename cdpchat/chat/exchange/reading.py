"""Reading a whole conversation: from the history that its page loads, or else from the page."""

from contextlib import suppress

from attrs import evolve

from cdpchat.browser.tab import Tab
from cdpchat.chat.addresses import same_place
from cdpchat.chat.exchange.page_reading import IMAGE, Reading, read_page, why_no_more, with_notes
from cdpchat.chat.exchange.refusals import SelectorFailed
from cdpchat.chat.exchange.visiting import Visitor, visit
from cdpchat.conversation import Conversation, Message
from cdpchat.errors import NotFound, SiteChanged
from cdpchat_drivers import omissions
from cdpchat_drivers.events import Notice, warning
from cdpchat_drivers.history import PastTurn
from cdpchat_drivers.site import Site

TITLE_SHOWS_S = 1.0
_UNREAD = "a part that the site keeps in an unknown form"


def check_readable(site: Site) -> None:
    if not (site.page.question or (site.tapped and site.tapped.history)):
        raise _needs_question(site)


async def read_conversation(tab: Tab, site: Site, url: str) -> Conversation:
    """In a tab that is ours to spare. Nothing is typed or pressed."""
    async with visit(tab, site, url) as visitor:
        try:
            reading = await _read(visitor)
        except SiteChanged:
            visitor.check_place()  # That may be why the page has gone.
            raise
        history = visitor.tap.history
        title = history.title if history else ""
        title = title or await _title_on_page(visitor)
        visitor.check_place()
    warnings = _warnings(reading, url)
    return Conversation(
        provider=site.name,
        title=title,
        conversation_url=url,
        complete=not (reading.doubts or reading.writing),
        messages=[evolve(m, text=omissions.with_address(m.text, url)) for m in reading.messages],
        warnings=warnings,
    )


async def find_turn(tab: Tab, site: Site, url: str, message_id: str) -> PastTurn | None:
    """The turn that holds a message, if the history has it on the current branch."""
    async with visit(tab, site, url) as visitor:
        await visitor.wait_for_history()
        while True:
            found = [turn for turn in await visitor.tap.turns() if message_id in turn.ids]
            # A page may begin in the middle of a turn, and one that lacks its prompt may lack more.
            if len(found) == 1 and found[0].prompt is not None:
                return found[0]
            # Twice as much each time, so that all the looks together cost as much as two.
            pages = visitor.tap.pages
            while visitor.tap.pages < 2 * pages and await visitor.load_page():
                pass
            if visitor.tap.pages <= pages:
                return None


async def _read(visitor: Visitor) -> Reading:
    by_wire = await _read_history(visitor)
    if by_wire and (not by_wire.doubts or why_no_more(visitor) or not visitor.site.page.question):
        return by_wire
    if not visitor.site.page.question:
        await visitor.wait_for_messages()
        raise _needs_question(visitor.site)
    visitor.tab.link.trace("history: reading the page")
    try:
        by_page = await read_page(visitor)
    except NotFound:
        if by_wire is None:
            raise
        return by_wire
    # The page may have got its other pages in a way that the decoder does not know.
    if by_wire and _prompts(by_page) <= _prompts(by_wire):
        return by_wire
    roles = {message.role for message in by_page.messages}
    if "user" not in roles:
        raise SelectorFailed(visitor.site.name, "page.question", "your own messages were not found")
    if "assistant" not in roles and len(by_page.messages) > 1:
        raise SelectorFailed(visitor.site.name, "page.answer", "the answers were not found")
    return by_page


def _prompts(reading: Reading) -> int:
    return sum(message.role == "user" for message in reading.messages)


async def _read_history(visitor: Visitor) -> Reading | None:
    await visitor.wait_for_history()
    while await visitor.load_page():
        pass
    turns, history = await visitor.tap.turns(), visitor.tap.history
    # With no words on one side, the site has changed how it keeps them.
    has_answers = any(t.text or t.images for t in turns) or (
        len(turns) == 1 and turns[0].end != "whole"
    )
    if not (history and has_answers and any(turn.prompt or turn.attached for turn in turns)):
        return None
    visitor.tab.link.trace("history: %d turns in %d pages", len(turns), history.pages)
    reading = Reading([message for turn in turns for message in _messages(turn)])
    reading.writing = turns[-1].end == "open" and history.lacks != "newer"
    why = why_no_more(visitor)
    if side := history.lacks or (history.may_lack if why else None):
        part = "beginning" if side == "older" else "end"
        reading.doubts.append(f"Its {part} is missing: {why or 'the page did not ask for more'}")
    return reading


def _messages(turn: PastTurn) -> list[Message]:
    attached = [f"the attachment {name}" if name else "an attachment" for name in turn.attached]
    asked = [] if turn.prompt is None else [Message("user", with_notes(turn.prompt, attached))]
    text = with_notes(turn.text, [IMAGE] * turn.images + [_UNREAD] * turn.doubtful)
    return asked + ([Message("assistant", text, list(turn.sources))] if text else [])


async def _title_on_page(visitor: Visitor) -> str:
    with suppress(SiteChanged):
        for row in await visitor.reader.listed_chats(TITLE_SHOWS_S) if visitor.site.recent else ():
            if same_place(row.url, visitor.url):
                return row.title
        title = await visitor.reader.page_title()
        return (
            ""
            if title.casefold().endswith(visitor.site.name) and len(title.split()) <= 2
            else title
        )
    return ""


def _warnings(reading: Reading, url: str) -> list[Notice]:
    warnings = []
    if reading.doubts:
        said = " ".join(f"{doubt}." for doubt in reading.doubts)
        warnings.append(
            warning("HISTORY_INCOMPLETE", f"This is not the whole conversation. {said}")
        )
    if reading.writing:
        warnings.append(
            warning(
                "STILL_ANSWERING", "The last answer is still being written, or was never finished."
            )
        )
    notes = [
        event for message in reading.messages for event in omissions.events_of_notes(message.text)
    ]
    if any(isinstance(note, Notice) for note in notes):
        warnings.append(
            warning(
                "REPORT_NOT_CAPTURED", f"Some parts have no text form. A note marks each. See {url}"
            )
        )
    if any(not isinstance(note, Notice) for note in notes):
        warnings.append(warning("FILE_NOT_CAPTURED", f"Generated files are only named. See {url}"))
    if reading.folds_sources:
        warnings.append(
            warning(
                "SOURCES_INCOMPLETE", "The page folds some sources away, and those are missing."
            )
        )
    return warnings


def _needs_question(site: Site) -> SelectorFailed:
    return SelectorFailed(
        site.name, "page.question", "reading a conversation needs a selector for your own messages"
    )
