"""Where in the blocks the answer, the reasoning and the sources are."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from cdpchat_drivers.cards import Card
from cdpchat_drivers.events import Source
from cdpchat_drivers.live_text import Part, join
from cdpchat_drivers.loose_json import array, at, parse_or_none, raw_string, string
from cdpchat_drivers.perplexity.blocks import (
    ASK_TEXT,
    ASSETS,
    SOURCES_TAB,
    WEB_RESULTS,
    WORKFLOW,
    Blocks,
)
from cdpchat_drivers.perplexity.leftovers import card_of_item, cards_beside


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


def with_cards(blocks: Blocks, answer: str) -> tuple[str, list[Card]]:
    """The finished answer with all that is not prose put in, and the cards that stand for that."""
    pieces: list[str] = []
    cards: list[Card] = []
    start = 0  # Of the text that is not in `pieces` yet.
    end = 0  # Of the text that the items so far account for.
    for step in array(blocks[WORKFLOW], "steps"):
        for item in array(step, "items"):
            if _role(item) == "answer":
                text = join([_item_text(item)])
                end = found + len(text) if (found := answer.find(text, end)) >= 0 else end
            elif not _role(item):
                card = card_of_item(item, step)
                if card.markdown:
                    pieces += [answer[start:end], card.markdown]
                    cards.append(card)
                    start = end
    beside = [card for card in cards_beside(blocks) if card not in cards]
    if not (cards or beside):
        return answer, []
    pieces += [answer[start:], *(card.markdown for card in beside)]
    return "\n\n".join(filter(None, (piece.strip("\n") for piece in pieces))), cards + beside


def answer_in_steps(frame: object) -> str:
    """Some last frames repeat the answer as JSON, within JSON, within `text`."""
    for step in array(parse_or_none(raw_string(frame, "text"))):
        if at(step, "step_type") == "FINAL":
            return string(parse_or_none(raw_string(step, "content", "answer")), "answer")
    return ""


def _items(blocks: Blocks) -> list[object]:
    return [item for step in array(blocks[WORKFLOW], "steps") for item in array(step, "items")]


def _role(item: object) -> Literal["answer", "thinking"] | None:
    if raw_string(item, "type") == "WORKFLOW_ITEM_TEXT":
        match at(item, "payload", "text_payload", "variant") or at(item, "variant"):
            case "answer":
                return "answer"
            case "thinking" | "thought":
                return "thinking"
    return None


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
