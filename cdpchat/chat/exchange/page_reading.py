"""Reading a whole conversation from its page: up to the top, then down a window at a time."""

from itertools import groupby

import trio
from attrs import Factory, define

from cdpchat.browser.reader import Piece, ThreadEnd
from cdpchat.chat.exchange.visiting import PAGE_LIMIT_S, READ_LIMIT_S, Visitor
from cdpchat.conversation import Message
from cdpchat_drivers import omissions
from cdpchat_drivers.events import Source

TOP_QUIET_S = 1.0  # For how long nothing may have come before the top is taken for the beginning.
END_QUIET_S = 0.5
DRAWS_WITHIN_S = 0.3
MAX_GAPS = 10
MAX_CHARS = 256 * 2**20
IMAGE = "an image"
TOO_LONG = f"reading it took more than {READ_LIMIT_S:g} s"
_GAP = "some messages"
_CARD = 'data-cdpchat="elsewhere"'


@define
class Reading:
    """A conversation's messages, with each reason why some may be missing."""

    messages: list[Message] = Factory(list)
    doubts: list[str] = Factory(list)
    writing: bool = False  # The last answer has no end yet.
    folds_sources: bool = False


async def read_page(visitor: Visitor) -> Reading:
    await visitor.wait_for_messages()
    reading = Reading()
    if doubt := await _go_to_beginning(visitor):
        reading.doubts.append(f"Its beginning may be missing: {doubt}")
    pieces, doubt = await _walk_down(visitor)
    if doubt:
        reading.doubts.append(f"Its end may be missing: {doubt}")
    if any(piece.role == "gap" for piece in pieces):
        reading.doubts.append(
            "The page jumped as it scrolled, so messages may be missing or repeated at each note"
        )
    # The sites whose history we know greet nobody.
    if visitor.site.wire and visitor.site.wire.history and pieces and pieces[0].role != "user":
        reading.doubts.append("The page begins with an answer, so its beginning is missing")
    end = await visitor.reader.thread_end()
    reading.writing = end.unfinished
    await trio.to_thread.run_sync(_convert, pieces, end, reading)
    return reading


def why_no_more(visitor: Visitor, *, scrolled: bool = False) -> str:
    """What has kept the page from getting more, if anything has.

    Any request that was denied counts, if it came as the page `scrolled`.
    """
    if refused := visitor.tap.refused or (visitor.tap.denied if scrolled else None):
        how = f"HTTP {refused.status}" if refused.refused else "the connection broke"
        wait = f", try again in {refused.retry_after_s:.0f} s" if refused.retry_after_s else ""
        return f"the site refused to load more ({how}{wait})"
    if visitor.is_overdue:
        return TOO_LONG
    return f"the site did not send more within {PAGE_LIMIT_S:g} s" if visitor.tap.waiting else ""


async def _go_to_beginning(visitor: Visitor) -> str:
    reader, tap = visitor.reader, visitor.tap
    tap.denied, scrolled = None, False
    while not visitor.is_overdue:
        visitor.check_place()
        scrolled = await reader.go_to_end("older")
        quiet_s = TOP_QUIET_S if scrolled else END_QUIET_S
        if await reader.thread_changes(quiet_s):
            continue
        if not (await _has_answered(visitor) and await reader.thread_changes(DRAWS_WITHIN_S)):
            break
    if not (doubt := why_no_more(visitor, scrolled=scrolled)) and await reader.offers_earlier():
        doubt = "the page shows earlier messages only at the press of a button"
    tap.refused = tap.denied = None
    return doubt


async def _walk_down(visitor: Visitor) -> tuple[list[Piece], str]:
    reader, pieces, size = visitor.reader, list[Piece](), 0
    gaps, last_news, scrolled = 0, trio.current_time(), False
    while not visitor.is_overdue:
        visitor.check_place()
        taken = await reader.take_messages()
        pieces += taken
        gaps += sum(piece.role == "gap" for piece in taken)
        last_news = trio.current_time() if taken else last_news
        if gaps >= MAX_GAPS or trio.current_time() - last_news > PAGE_LIMIT_S:
            return pieces, "the page could not be scrolled through"
        size += sum(len(text) for piece in taken for text in (piece.text, *piece.blocks))
        if size > MAX_CHARS:
            return pieces, f"it is longer than {MAX_CHARS:,} characters of HTML"
        moved = await reader.advance()
        scrolled |= moved
        if await reader.more_messages(DRAWS_WITHIN_S if moved else END_QUIET_S) or moved:
            continue
        if not (await _has_answered(visitor) and await reader.more_messages(DRAWS_WITHIN_S)):
            break
    return pieces, why_no_more(visitor, scrolled=scrolled)


async def _has_answered(visitor: Visitor) -> bool:
    """Whether the page was waiting for the site, and has now heard from it."""
    tap = visitor.tap
    return tap.waiting and await visitor.tab.link.until(lambda: not tap.waiting, PAGE_LIMIT_S)


def _convert(pieces: list[Piece], end: ThreadEnd, reading: Reading) -> None:
    # An answer may have come in several windows.
    runs = [[*run] for _, run in groupby(pieces, lambda p: p.role == "assistant" or id(p))]
    carded = [run for run in runs if any(_CARD in b for piece in run for b in piece.blocks)]
    # The panel does not say whose report it shows. A page opens that of its last answer.
    is_plain = end.report and carded and (len(carded) == 1 or carded[-1] is runs[-1])
    owner = carded[-1] if is_plain else None
    for run in runs:
        if run[0].role == "gap":
            reading.messages.append(Message("assistant", omissions.left_out(_GAP)))
        elif run[0].role == "user":
            reading.messages.append(Message("user", with_images(run[0].text, run[0].images)))
        else:
            answer = _answer(run, end if run is owner else None, reading)
            reading.messages += [answer] if answer.text else []


def _answer(run: list[Piece], panel: ThreadEnd | None, reading: Reading) -> Message:
    from cdpchat_drivers.markdown import Citations, to_markdown  # Slow to import.

    citations = Citations()
    blocks = [block for piece in run for block in piece.blocks] + (panel.report if panel else [])
    read = [to_markdown(block, citations, with_report=panel is not None) for block in blocks]
    reading.folds_sources |= any(each.findings.folds_sources for each in read)
    sources = citations.sources
    for title, url in panel.sources if panel else ():
        if all(source.url != url for source in sources):
            sources.append(Source(len(sources) + 1, title or url, url))
    text = "\n\n".join(each.text for each in read if each.text)
    return Message("assistant", with_images(text, sum(piece.images for piece in run)), sources)


def with_images(text: str, count: int) -> str:
    return with_notes(text, [IMAGE] * count)


def with_notes(text: str, left_out: list[str]) -> str:
    return "\n\n".join(filter(None, [text, *map(omissions.left_out, left_out)]))
