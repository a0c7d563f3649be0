"""The messages of a turn, and which of them the user sees."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from cdpchat_drivers.chatgpt.patches import part, text
from cdpchat_drivers.history import branch_to
from cdpchat_drivers.live_text import Part
from cdpchat_drivers.loose_json import Object, array, at

_PARAGRAPH = "\n\n"
_RESEARCH = re.compile(r"research_kickoff|deep[ _-]research", re.IGNORECASE)


def role(message: object) -> str:
    return text(message, "author", "role")


def is_prompt(message: object) -> bool:
    kind = text(message, "content", "content_type")
    return role(message) == "user" and not is_hidden(message) and not kind.endswith("context")


def answers(messages: Iterable[Object]) -> list[Object]:
    """Those that make up the answer. A merged message stands for its fragments."""
    shown = [m for m in messages if _is_prose(m) and not is_hidden(m) and not _is_preamble(m)]
    ids = {text(m, "id") for m in shown} - {""}
    merged = {text(i) for m in shown for i in array(m, "metadata", "source_message_ids")}
    return [
        m
        for m in shown
        if at(m, "metadata", "is_merged_message")
        or not (text(m, "id") in merged or text(m, "metadata", "merged_message_id") in ids)
    ]


def prose(message: object) -> list[Part]:
    return [piece for piece in map(part, array(message, "content", "parts")) if piece]


def thoughts(messages: Iterable[Object]) -> Iterator[list[Part]]:
    for message in messages:
        if _is_prose(message) and _is_preamble(message):
            yield prose(message)
        for thought in array(message, "content", "thoughts"):
            summary, content = part(thought, "summary"), part(thought, "content")
            yield from ([piece] for piece in (summary, content) if piece)


def paragraphs(passages: Iterable[list[Part]]) -> list[Part]:
    return [piece for passage in passages if passage for piece in (_PARAGRAPH, *passage)][1:]


def phase(message: object) -> str | None:
    """What a message that is not the answer says about the work in hand."""
    names = (text(message, "recipient"), text(message, "author", "name"))
    if any(name.split(".")[0] in ("web", "browser") for name in names):
        return "searching"
    if text(message, "content", "content_type") == "thoughts" or _is_preamble(message):
        return "thinking"
    return None


def model(message: object) -> str:
    metadata = at(message, "metadata") if role(message) == "assistant" else None
    return text(metadata, "resolved_model_slug") or text(metadata, "model_slug")


def images(messages: Iterable[Object]) -> int:
    """Tools also return pictures that the model only looks at."""
    return len(
        {
            text(piece, "asset_pointer")
            for message in messages
            if role(message) != "user" and not is_hidden(message) and not is_running(message)
            for piece in array(message, "content", "parts")
            if text(piece, "content_type") == "image_asset_pointer"
            if role(message) == "assistant"
            or at(message, "metadata", "image_gen_title")
            or any(at(piece, "metadata", mark) is not None for mark in ("dalle", "generation"))
        }
    )


def is_running(message: object) -> bool:
    return text(message, "status") == "in_progress"


def ends_turn(message: object) -> bool:
    return at(message, "end_turn") is True and not is_running(message)


def hold_an_ending(messages: list[Object]) -> bool:
    return any(map(ends_turn, answers(messages))) or images(messages) > 0


def is_cut_short(message: object) -> bool:
    reason = text(message, "metadata", "finish_details", "type")
    partial = text(message, "status") == "finished_partial_completion"
    return partial or reason in ("max_tokens", "interrupted", "content_filter")


def starts_research(message: object) -> bool:
    metadata = at(message, "metadata")
    app = at(metadata, "chatgpt_sdk")
    names = [
        text(message, "recipient"),
        *(text(metadata, "invoked_resource", key) for key in ("app_name", "resource_uri")),
        *(text(app, key) for key in ("html_asset_pointer", "attribution_id")),
    ]
    # Where no app is named, the shape of the state tells.
    state = text(app, "widget_state")
    planned = '"status"' in state and ('"plan"' in state or '"report_message"' in state)
    return bool(_RESEARCH.search(" ".join(names))) or (planned and not any(names[1:]))


def turn_in(conversation: object, prompt_id: str | None) -> list[Object]:
    """What follows a prompt in a stored conversation: the last prompt, unless one is named."""
    line = line_of(conversation)
    starts = [i for i, m in enumerate(line) if is_prompt(m) and prompt_id in (None, text(m, "id"))]
    if not starts:
        return line if prompt_id is None else []
    return list(takewhile(lambda message: not is_prompt(message), line[starts[-1] + 1 :]))


def turn_around(conversation: object, message_id: str | None) -> list[Object]:
    """The turn that holds a message, or the last turn if none is named."""
    if message_id is None:
        return turn_in(conversation, None)
    turns: list[list[Object]] = [[]]
    for message in line_of(conversation):
        if is_prompt(message):
            turns.append([])
        turns[-1].append(message)
    return next((turn for turn in turns if any(text(m, "id") == message_id for m in turn)), [])


def line_of(conversation: object) -> list[Object]:
    mapping = at(conversation, "mapping")
    if not isinstance(mapping, dict):
        listed = [at(entry, "message") or entry for entry in array(conversation, "messages")]
    else:
        # A tree, of which the page shows the way to one leaf.
        leaf = text(conversation, "current_node") or next(reversed(mapping), "")
        branch = branch_to(leaf, mapping, lambda node: text(node, "parent"))
        listed = [at(node, "message") for node in branch.items]
    return [message for message in listed if isinstance(message, dict)]


def is_rooted(conversation: object) -> bool:
    """Whether a tree names the leaf that the page shows, and holds all of the way to it."""
    nodes, leaf = at(conversation, "mapping"), text(conversation, "current_node")
    if not (isinstance(nodes, dict) and leaf):
        return False
    branch = branch_to(leaf, nodes, lambda node: text(node, "parent"))
    return not branch.missing and all("parent" in node for node in branch.items[-1:])


def is_hidden(message: object) -> bool:
    return at(message, "metadata", "is_visually_hidden_from_conversation") is True


def _is_prose(message: object) -> bool:
    return (
        role(message) == "assistant"
        and text(message, "recipient") in ("all", "")
        and text(message, "content", "content_type") in ("text", "multimodal_text")
        and text(message, "channel") in ("final", "commentary", "")
    )


def _is_preamble(message: object) -> bool:
    flagged = at(message, "metadata", "is_thinking_preamble_message") is True
    return flagged or (text(message, "channel") == "commentary" and _is_prose(message))
