"""Keeping a tool's result to a size that every client passes to its model whole."""

import json
import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from attrs import Factory, evolve, frozen

from cdpchat.answer import Image
from cdpchat.mcp.forms import Form

REST_PREFIX = "rest-"

_ENVELOPE_BYTES = 500  # What the protocol puts around the text and the structured content.
_SHORT_CHARS = 300  # Ids, addresses and advice stay whole.

Value = dict[str, Any]


@frozen
class Draft:
    """A result at one size. `rests` has what was left out of it, by the id that it gives."""

    value: Value
    text: str
    images: Sequence[Image] = ()
    rests: dict[str, Value] = Factory(dict)
    is_error: bool = False


# Makes a draft in which each long text has about this many characters, and each list, bytes.
Drafter = Callable[[int], Draft]


def fit(draft_at: Drafter, form: Form) -> Draft:
    """The largest draft that fits. So long parts share the room evenly, and short ones stay."""
    if found := _largest(draft_at, form):
        return found
    crowded = draft_at(1)  # It holds so many turns that some must go altogether.
    found = _largest(lambda size: plain(crowded.value, size), form) or plain(crowded.value, 0)
    return evolve(crowded, value=found.value, text=found.text, rests=crowded.rests | found.rests)


def plain(value: Value, size: int) -> Draft:
    """Any value, with JSON for its text."""
    failed = "error" in value
    kept, rests = shorten(value["error"] if failed else value, size)
    shown = {"error": kept} if failed else kept
    return Draft(shown, as_json(shown), rests=rests, is_error=failed)


def shorten(value: Value, size: int) -> tuple[Value, dict[str, Value]]:
    """The beginning of each field, and under a new id the ends of those that were cut."""
    kept, rest = {}, {}
    tables = [(key, field) for key, field in value.items() if isinstance(field, dict)]
    spare_tables = dict(tables[count_within(tables, size) :])
    for key, field in value.items():
        if key in spare_tables:
            rest[key] = field
        elif isinstance(field, str | list):
            end = max(size, _SHORT_CHARS) if isinstance(field, str) else count_within(field, size)
            kept[key] = field[:end]
            if end < len(field):
                rest[key] = field[end:]
        else:
            kept[key] = field
    if not rest:
        return kept, {}
    rest_id = REST_PREFIX + secrets.token_hex(6)
    names = ", ".join(rest)[:_SHORT_CHARS]
    more = f'Cut short: {names}. For the rest, as JSON: get_chat_result(turn_id="{rest_id}").'
    return kept | {"rest_id": rest_id, "more": more}, {rest_id: rest}


def count_within(items: Iterable[object], size: int) -> int:
    """How many of the first items take no more than `size` bytes."""
    count = 0
    for item in items:
        if (size := size - _bytes(item)) < 0:
            break
        count += 1
    return count


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _largest(draft_at: Drafter, form: Form) -> Draft | None:
    best, low, high = None, 1, form.max_bytes
    size = high  # Most results fit as they are.
    while low <= high:
        if _fits(draft := draft_at(size), form):
            best, low = draft, size + 1
        else:
            high = size - 1
        size = (low + high) // 2
    return best


def _fits(draft: Draft, form: Form) -> bool:
    taken = _ENVELOPE_BYTES + _bytes(draft.text) + (_bytes(draft.value) if form.structured else 0)
    return taken <= form.max_bytes and draft.text.count("\n") < form.max_lines


def _bytes(value: object) -> int:
    return len(as_json(value).encode(errors="replace"))
