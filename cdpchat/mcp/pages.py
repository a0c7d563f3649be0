"""A turn as a tool shows it: a page at a time, and with the next call named."""

from collections.abc import Mapping, Sequence

from attrs import asdict, frozen

from cdpchat.answer import Answer, Image
from cdpchat.chat.service import TurnTask
from cdpchat.errors import InvalidRequest
from cdpchat.mcp.fitting import Draft, Value, as_json, count_within, shorten
from cdpchat.mcp.seen import FIELDS, Mark, read_since, write_since
from cdpchat_drivers.events import warning

_JOINED = warning(
    "JOINED", "The same request was already running, so this is that turn. Nothing new was sent."
)
_PAGED = warning("PAGED", "This is a part.")
_ADVICE = {
    "awaiting-approval": "Chrome is asking the user to allow remote debugging: tell them to press "
    "Allow. ",
    "queued": "The turn has yet to start, and may be behind another. ",
}
# The first page has told the model all else.
_ON_EVERY_PAGE = {"state", "turn_id", "reasoning", "offset", "total_chars", "next_offset", "next"}


@frozen
class View:
    """What a caller wants of a turn.

    `offset` counts characters, through the text and then on through the reasoning, less what
    `since` and `include_reasoning` leave out.
    """

    offset: int = 0
    since: str = ""
    include_reasoning: bool = True

    def call(self, turn_id: str, *, offset: int = 0, since: str | None = None) -> str:
        since = self.since if since is None else since
        arguments = [
            f'turn_id="{turn_id}"',
            f"offset={offset}" if offset else "",
            f'since="{since}"' if since else "",
            "" if self.include_reasoning else "include_reasoning=false",
        ]
        return f"get_chat_result({', '.join(filter(None, arguments))})"


class TurnPage:
    """One page of a turn as it stands now, which can be drafted at any size."""

    def __init__(self, turn: TurnTask, view: View, *, joined: bool = False) -> None:
        outcome = turn.so_far()
        self._id, self._view = turn.id, view
        self._images: Sequence[Image] = ()
        self._failed = not isinstance(outcome, Answer)
        facts = outcome.to_json()
        if isinstance(outcome, Answer):
            self._images = outcome.images
            self._whole = {field: facts[field] for field in FIELDS}
            facts["warnings"] += [asdict(_JOINED)] if joined else []
            facts |= {"phase": turn.phase} if outcome.state == "running" else {}
        else:
            facts = facts["error"]
            self._whole = {"text": outcome.partial_text or "", "reasoning": "", "sources": []}
        marks = read_since(view.since)
        if not view.include_reasoning:
            self._whole["reasoning"], marks["reasoning"] = "", Mark()
        rewritten = [field for field in FIELDS if not marks[field].begins(self._whole[field])]
        self._seen = {field: 0 if field in rewritten else marks[field].length for field in FIELDS}
        self._new = {field: self._whole[field][self._seen[field] :] for field in FIELDS}
        self._facts = facts | ({"rewritten": rewritten} if rewritten else {})

    def draft(self, size: int) -> Draft:
        if self._failed:
            return self._failure(size)
        return self._running(size) if self._facts["state"] == "running" else self._ended(size)

    def _failure(self, size: int) -> Draft:
        told = "partial_text" in self._facts
        error, rests = shorten(self._facts | ({"partial_text": ""} if told else {}), size)
        if told:
            (error["partial_text"],), paging = _cut([self._new["text"]], self._id, self._view, size)
            error |= paging
        return Draft({"error": error}, as_json({"error": error}), rests=rests, is_error=True)

    def _running(self, size: int) -> Draft:
        """What has come may yet be rewritten, so it is followed by `since`, and not by offsets."""
        value, rests = shorten(self._facts | {"text": "", "reasoning": "", "sources": []}, size)
        value["text"] = self._new["text"][:size]
        value["reasoning"] = self._new["reasoning"][: size - len(value["text"])]
        value["sources"] = self._new["sources"][: count_within(self._new["sources"], size)]
        since = write_since(
            {f: Mark.of(self._whole[f][: self._seen[f] + len(value[f])]) for f in FIELDS}
        )
        value |= {"since": since} if since else {}
        value["next"] = (
            f"{_ADVICE.get(value['phase'], '')}Not finished. Do not ask again: call "
            f"{self._view.call(self._id, since=since)} to wait for the answer."
        )
        return Draft(value, _as_prose(value), rests=rests)

    def _ended(self, size: int) -> Draft:
        first = not self._view.offset
        lists = {"sources": self._new["sources"]} if first else {"sources": [], "images": []}
        value, rests = shorten(self._facts | {"text": "", "reasoning": ""} | lists, size)
        texts = [self._new["text"], self._new["reasoning"]]
        (value["text"], value["reasoning"]), paging = _cut(texts, self._id, self._view, size)
        value |= paging
        if rests or "next" in paging:
            value["warnings"] = [*value["warnings"], asdict(_PAGED)]
        if first:
            return Draft(value, _as_prose(value), self._images, rests)
        news = {key: value[key] for key in value if key in _ON_EVERY_PAGE or key == "text"}
        return Draft(value, _as_prose(news), rests=rests)


def rest_page(rest_id: str, rest: str, offset: int, size: int) -> Draft:
    """A page of what another result left out, in the form of an answer."""
    (text,), paging = _cut([rest], rest_id, View(offset), size)
    value = {"state": "complete", "text": text, "turn_id": rest_id, **paging}
    return Draft(value, _as_prose(value))


def comparison(pages: Mapping[str, TurnPage], size: int) -> Draft:
    drafts = {name: page.draft(size) for name, page in pages.items()}
    return Draft(
        {name: draft.value for name, draft in drafts.items()},
        "\n\n".join(f"## {name}\n\n{draft.text}" for name, draft in drafts.items()),
        [image for draft in drafts.values() for image in draft.images],
        _rests(list(drafts.values())),
        is_error=all(draft.is_error for draft in drafts.values()),
    )


def last_words(turns: Sequence[tuple[Value, TurnPage | None]], size: int) -> Draft:
    """Stopped turns: for each, some facts, and its page if we have one."""
    drafts = [page.draft(size) if page else Draft({}, "") for _, page in turns]
    rows = [facts | draft.value for (facts, _), draft in zip(turns, drafts, strict=True)]
    return Draft({"stopped": rows}, as_json({"stopped": rows}), rests=_rests(drafts))


def _rests(drafts: Sequence[Draft]) -> dict[str, Value]:
    return {rest_id: rest for draft in drafts for rest_id, rest in draft.rests.items()}


def _as_prose(value: Value) -> str:
    """The text as it is, since JSON would escape its every line, and the rest as JSON."""
    facts = {key: fact for key, fact in value.items() if fact and key != "text"}
    return "\n\n".join(filter(None, [value["text"], as_json(facts)]))


def _cut(texts: list[str], turn_id: str, view: View, size: int) -> tuple[list[str], Value]:
    offset, total = view.offset, sum(map(len, texts))
    if offset > total:
        raise InvalidRequest(f"offset is past the end: this result has {total} characters.")
    end = min(offset + size, total)
    pieces, start = [], 0
    for text in texts:
        pieces.append(text[max(0, offset - start) : max(0, end - start)])
        start += len(text)
    paging: Value = {"offset": offset, "total_chars": total} if offset or end < total else {}
    if end < total:
        paging["next_offset"] = end
        paging["next"] = f"For the next part, call {view.call(turn_id, offset=end)}."
    return pieces, paging
