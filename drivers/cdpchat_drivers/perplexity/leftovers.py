"""The parts of an answer that are not its prose: tables, widgets, assets and what is unknown."""

import re
from collections.abc import Iterator

from cdpchat_drivers import cards
from cdpchat_drivers.cards import Card
from cdpchat_drivers.loose_json import Object, array, at, raw_string, string
from cdpchat_drivers.perplexity.blocks import ASSETS, WORKFLOW, Blocks

_STEP_ITEMS = frozenset(
    {"QUERIES", "SOURCES", "CONTENT", "USER_QUESTIONS", "USER_RESPONSE", "TODO_LIST", "WORKFLOW"}
)
# Pictures that a search found, and the tabs beside the answer. Only what was generated counts.
_GALLERY = re.compile(r"media_items|inline_images|ask_text_\d+_images|\w+_answer_mode")
_BOOKKEEPING = re.compile(r"progress|status|final|version|(\w+_)?(id|uuid|type|offset)")


def card_of_item(item: object, step: object) -> Card:
    """For an item that is neither answer nor reasoning. A step with a name is a row of work."""
    tool = raw_string(step, "tool_name")
    is_output = tool or at(step, "title")
    kind = raw_string(item, "type").removeprefix("WORKFLOW_ITEM_")
    if kind in _STEP_ITEMS or cards.is_work(tool) or (is_output and kind in ("TEXT", "CODE")):
        return Card()
    return _card(kind, at(item, "payload") or item)


def cards_beside(blocks: Blocks) -> list[Card]:
    """For everything outside the workflow's items. The site repeats an asset in several blocks."""
    found = []
    assets: dict[str, Card] = {}
    for usage, field in (ASSETS, WORKFLOW, *blocks.others):
        state = blocks[usage, field]
        made = dict(_made(state))
        assets |= made
        if not (made or usage in (ASSETS[0], WORKFLOW[0]) or _GALLERY.fullmatch(usage)):
            found.append(_card(usage, state))
    if "report" in assets:
        assets.pop("report preview", None)
    found += assets.values()
    return [card for card in dict.fromkeys(found) if card.markdown]


def _card(kind: str, data: object) -> Card:
    if not any(map(_says_something, _records(data))) and isinstance(data, dict | None):
        return Card()
    # A widget's data is far more than it shows, and a placeholder's is far less.
    names = " ".join([kind, *(name for record in _records(data) for name in record)]).lower()
    if "widget" in names or "placeholder" in names:
        return cards.missing(cards.describe(kind))
    return cards.card_of(kind, data)


def _made(state: object) -> Iterator[tuple[str, Card]]:
    for record in _records(state):
        if at(record, "generated_media_metadata") or array(record, "generated_media_items"):
            video = any(raw_string(inner, "medium") == "video" for inner in _records(record))
            yield "media", cards.missing("a video" if video else "an image")
        for asset in array(record, "assets"):
            kind = string(asset, "asset_type")
            if string(asset, "research_report", "source_content"):
                yield "report", Card()
            elif at(asset, "research_report") is not None or kind == "RESEARCH_REPORT":
                yield "report preview", cards.missing("a research report")
            else:
                yield f"asset {kind}", cards.missing(cards.describe(kind or "asset"))


def _says_something(record: Object) -> bool:
    return any(
        not (_BOOKKEEPING.fullmatch(name) or isinstance(value, dict | bool)) and value
        for name, value in record.items()
    )


def _records(value: object) -> Iterator[Object]:
    stack = [value]
    while stack:
        match stack.pop():
            case dict(record):
                yield record
                stack += reversed(record.values())
            case list(items):
                stack += reversed(items)
