"""Where in the blocks the answer, the reasoning and the sources are."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from cdpchat_drivers.events import Source
from cdpchat_drivers.live_text import Part
from cdpchat_drivers.loose_json import array, at, parse_or_none, raw_string, string
from cdpchat_drivers.perplexity.blocks import (
    ASK_TEXT,
    ASSETS,
    SOURCES_TAB,
    WEB_RESULTS,
    WORKFLOW,
    Blocks,
)
from cdpchat_drivers.perplexity.prose import prose_length

_STEP_ITEMS = frozenset(
    f"WORKFLOW_ITEM_{name}"
    for name in ("QUERIES", "SOURCES", "CONTENT", "USER_QUESTIONS", "USER_RESPONSE")
)


@frozen
class Content:
    """The answer and the reasoning, as found in the blocks.

    The lists of chunks are the blocks' own, so they grow with them.
    """

    answer: list[Part]
    reasoning: list[Part]
    thinking: bool = False
    """The latest item is reasoning."""
    has_report: bool = False


def content_of(blocks: Blocks) -> Content:
    items = _items(blocks)
    texts = [(_role(item), _item_text(item)) for item in items]
    answer = _joined("\n", (text for role, text in texts if role == "answer"))
    answer = answer or _joined("", [_text(blocks[ASK_TEXT], whole="answer")])
    if reports := _reports(blocks, items):
        # The page shows the cover note and opens the report apart. The caller needs both.
        note = [] if len(answer) == 1 and answer[0] in reports else answer
        answer = _joined("\n\n", reports) + (["\n\n", *note] if note else [])
    return Content(
        answer=answer,
        reasoning=_joined("\n\n", (text for role, text in texts if role == "thinking")),
        thinking=bool(texts) and texts[-1][0] == "thinking",
        has_report=bool(reports),
    )


def sources_of(blocks: Blocks) -> list[Source]:
    """`[n]` cites the nth result. An attachment or a memory has a place there, but no address."""
    results = array(blocks[WEB_RESULTS], "web_results") or array(blocks[SOURCES_TAB], "web_results")
    return [
        Source(index, title, string(result, "url"))
        for index, result in enumerate(results, start=1)
        if (title := string(result, "name") or string(result, "url"))
    ]


def unread_prose(blocks: Blocks) -> int:
    """How much text came in blocks and items of kinds that we do not know."""
    unknown = [item for item in _items(blocks) if _role(item) is None]
    return blocks.unread_prose + prose_length(unknown)


def answer_in_steps(frame: object) -> str:
    """Some last frames repeat the answer as JSON, within JSON, within `text`."""
    for step in array(parse_or_none(raw_string(frame, "text"))):
        if at(step, "step_type") == "FINAL":
            return string(parse_or_none(raw_string(step, "content", "answer")), "answer")
    return ""


def _items(blocks: Blocks) -> list[object]:
    return [item for step in array(blocks[WORKFLOW], "steps") for item in array(step, "items")]


def _role(item: object) -> Literal["answer", "thinking", "step"] | None:
    kind = raw_string(item, "type")
    if kind == "WORKFLOW_ITEM_TEXT":
        match at(item, "payload", "text_payload", "variant") or at(item, "variant"):
            case "answer":
                return "answer"
            case "thinking":
                return "thinking"
    return "step" if kind in _STEP_ITEMS else None


def _item_text(item: object) -> Part:
    return _text(at(item, "payload", "text_payload"), whole="text")


def _text(holder: object, *, whole: str) -> Part:
    """The whole text comes at the end and wins: it can number the citations differently."""
    return raw_string(holder, whole) or array(holder, "chunks")


def _reports(blocks: Blocks, items: list[object]) -> list[str]:
    in_items = [a for item in items for a in array(item, "payload", "sources_payload", "assets")]
    for assets in (array(blocks[ASSETS], "assets"), in_items):
        reports = [raw_string(asset, "research_report", "source_content") for asset in assets]
        if any(reports):
            return list(dict.fromkeys(filter(None, reports)))
    return []


def _joined(separator: str, texts: Iterable[Part]) -> list[Part]:
    parts: list[Part] = []
    for text in texts:
        if any(text):
            parts += [separator, text] if parts else [text]
    return parts
