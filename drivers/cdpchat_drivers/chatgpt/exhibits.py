"""All that a turn shows as its answer: the prose, and the canvases, charts and apps beside it."""

import re
import sys
from collections.abc import Iterable, Iterator

from attrs import frozen

from cdpchat_drivers.cards import Card, missing
from cdpchat_drivers.chatgpt import messages
from cdpchat_drivers.chatgpt.blocks import Remark
from cdpchat_drivers.chatgpt.patches import part, text
from cdpchat_drivers.chatgpt.widgets import described
from cdpchat_drivers.data_markdown import fenced
from cdpchat_drivers.live_text import Part
from cdpchat_drivers.loose_json import Object, array, at, parse_or_none

# The page draws these as steps of the work, if at all.
_WORK_TOOLS = re.compile(r"(web|browser|python|container|computer|bio|file_search|myfiles)(\b|_)")
_WORK_CONTENT = re.compile(
    r"|text|multimodal_text|code|thoughts|reasoning_recap|system_error|sonic_webpage"
    r"|tether_\w+|\w+_(output|context)"
)
_RESEARCH = missing("a research report")


@frozen
class Exhibit:
    """What one message shows, as text in the model's own markup."""

    message: Object
    parts: list[Part]
    remarks: list[Remark]


def exhibits(turn: Iterable[Object]) -> list[Exhibit]:
    turn = list(turn)
    answers = set(map(id, messages.answers(turn)))
    found, call, researching = [], None, False
    for message in turn:
        if id(message) in answers:
            found.append(_exhibit(message, _parts(message)))
        elif messages.starts_research(message):
            found += [] if researching else [_exhibit(message, [_RESEARCH])]
            researching = True
        elif messages.is_hidden(message):
            continue
        elif messages.role(message) == "tool":
            found.append(_exhibit(message, _from_tool(message, call)))
        elif messages.role(message) == "assistant":
            call = message
            found.append(_exhibit(message, _from_model(message, turn)))
    return [each for each in found if each.parts or id(each.message) in answers]


def _exhibit(message: Object, pieces: Iterable[Part | Card]) -> Exhibit:
    parts: list[Part] = []
    remarks: list[Remark] = []
    after_block = False
    for piece in pieces:
        if parts and (after_block or isinstance(piece, Card)):
            parts.append("\n\n")
        after_block = isinstance(piece, Card)
        # The live text knows a part that has not changed by its identity.
        parts.append(sys.intern(piece.markdown) if isinstance(piece, Card) else piece)
        if isinstance(piece, Card):
            remarks += piece.events
    return Exhibit(message, parts, remarks)


def _parts(message: Object) -> Iterator[Part | Card]:
    for piece in array(message, "content", "parts"):
        kind = text(piece, "content_type")
        if words := part(piece) or part(piece, "text"):
            yield words
        elif isinstance(piece, dict) and kind != "image_asset_pointer":  # Those are collected.
            yield missing(described(kind.removesuffix("_asset_pointer")))


def _from_model(message: Object, turn: list[Object]) -> Iterator[Part | Card]:
    recipient, kind = text(message, "recipient"), text(message, "content", "content_type")
    if recipient.startswith("canmore") and not messages.is_running(message):
        yield _canvas(parse_or_none(_body(message)), turn)
    elif recipient not in ("all", "") or _is_private(message):
        return
    elif kind == "code" and text(message, "channel") == "final":
        language = text(message, "content", "language").removeprefix("unknown")
        yield Card(fenced(_body(message), language))
    elif not _WORK_CONTENT.fullmatch(kind):
        yield from filter(None, [part(message, "content", "text"), *messages.prose(message)])
        yield missing(described(kind))


def _from_tool(message: Object, call: Object | None) -> Iterator[Card]:
    metadata, kind = at(message, "metadata"), text(message, "content", "content_type")
    drawn = array(metadata, "ada_visualizations")
    outputs = array(metadata, "aggregate_result", "messages")
    if any(at(metadata, "chatgpt_sdk", key) for key in ("html_asset_pointer", "widget_state")):
        app = text(metadata, "invoked_resource", "app_name")
        yield missing(f"a widget of the app {app}" if app else "an app's widget")
    elif _is_private(message) or _is_private(call):
        return
    elif drawn:
        for each in drawn:
            what = "a table" if text(each, "type") == "table" else "a chart"
            yield missing(f"{what} ({text(each, 'title')})" if text(each, "title") else what)
    elif any(text(output, "message_type") == "image" for output in outputs):
        yield missing("a picture drawn by code")
    elif not _WORK_TOOLS.match(text(message, "author", "name")):
        yield from (piece for piece in _parts(message) if isinstance(piece, Card))
        if not _WORK_CONTENT.fullmatch(kind):
            yield missing(described(kind))


def _canvas(call: object, turn: list[Object]) -> Card:
    """A document that is written whole has a text form. An edit to an earlier one has none."""
    content = text(call, "content")
    updates = array(call, "updates")
    if len(updates) == 1 and re.fullmatch(r"(\(\?s\))?\^?\.\*\$?", text(updates[0], "pattern")):
        content = text(updates[0], "replacement")
    if not content.strip():
        return missing("changes to a canvas" if updates or at(call, "comments") else "a canvas")
    kinds = (text(message, "metadata", "canvas", "textdoc_type") for message in reversed(turn))
    family, _, language = (text(call, "type") or next(filter(None, kinds), "")).partition("/")
    body = fenced(content, language) if family == "code" else content.strip()
    return Card(f"**{text(call, 'name')}**\n\n{body}" if text(call, "name") else body)


def _is_private(message: object) -> bool:
    return text(message, "channel") == "analysis"


def _body(message: Object) -> str:
    return text(message, "content", "text") or "".join(map(text, messages.prose(message)))
