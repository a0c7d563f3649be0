"""A turn as a tool shows it: at a size that clients take, and with the next call named."""

from typing import Any

from attrs import Factory, asdict, frozen

from cdpchat.answer import Image
from cdpchat.chat.service import TurnTask
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat_drivers.events import warning

# Counted as UTF-8, which follows tokens better than characters do. Claude Code takes 25,000 tokens.
PAGE_BYTES = 50_000

_JOINED = warning(
    "JOINED", "The same request was already running, so this is that turn. Nothing new was sent."
)
_ADVICE = {
    "awaiting-approval": "Chrome is asking the user to allow remote debugging: tell them to press "
    "Allow. ",
    "queued": "The turn has yet to start, and may be behind another. ",
}


@frozen
class Page:
    """As much of a turn as fits one tool result."""

    value: dict[str, Any]
    images: list[Image] = Factory(list)


def page_of(
    turn: TurnTask, offset: int = 0, size: int = PAGE_BYTES, *, joined: bool = False
) -> Page:
    """Offsets count characters, through the text and then on through the reasoning."""
    outcome = turn.so_far()
    if isinstance(outcome, ChatError):
        error = outcome.to_json()["error"]
        if "partial_text" in error:
            (error["partial_text"],), paging = _cut(turn, [error["partial_text"]], offset, size)
            error |= paging
        return Page({"error": error})
    value = outcome.to_json()
    running = outcome.state == "running"
    (value["text"], value["reasoning"]), paging = _cut(
        turn, [outcome.text, outcome.reasoning], 0 if running else offset, size
    )
    if joined:
        value["warnings"].append(asdict(_JOINED))
    if running:  # What has come may yet be rewritten, so it is not paged through.
        phase = value["phase"] = turn.phase
        value["next"] = (
            f"{_ADVICE.get(phase, '')}Not finished. Do not ask again: call "
            f'get_chat_result(turn_id="{turn.id}") to wait for the answer.'
        )
        return Page(value)
    if "next" in paging:
        value["warnings"].append(asdict(warning("PAGED", paging["next"])))
    if offset:
        return Page(value | paging | {"sources": [], "images": []})
    return Page(value | paging, outcome.images)


def _cut(
    turn: TurnTask, texts: list[str], offset: int, size: int
) -> tuple[list[str], dict[str, Any]]:
    whole = "".join(texts)
    if offset > len(whole):
        raise InvalidRequest(f"offset is past the end: this result has {len(whole)} characters.")
    fitting = whole[offset : offset + size].encode(errors="replace")[:size]
    end = offset + len(fitting.decode(errors="ignore"))
    pieces, start = [], 0
    for text in texts:
        pieces.append(text[max(0, offset - start) : max(0, end - start)])
        start += len(text)
    paging: dict[str, Any] = {}
    if offset or end < len(whole):
        paging = {"offset": offset, "total_chars": len(whole)}
    if end < len(whole):
        paging["next_offset"] = end
        paging["next"] = (
            f"This is a part. For the next, call "
            f'get_chat_result(turn_id="{turn.id}", offset={end}).'
        )
    return pieces, paging
