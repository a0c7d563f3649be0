"""A stored chat, in pages from the newest turn back."""

from collections.abc import Iterator
from urllib.parse import parse_qs

from attrs import evolve

from cdpchat_drivers.gemini import slots
from cdpchat_drivers.gemini.answer_builder import AnswerBuilder
from cdpchat_drivers.gemini.framing import records_among
from cdpchat_drivers.gemini.research import research_among
from cdpchat_drivers.history import History, PastTurn, Sink
from cdpchat_drivers.loose_json import parse_or_none
from cdpchat_drivers.wire import Request, WireError

CALL = "hNvQHb"
_USUAL_PAGE = 10


class GeminiHistory(History):
    def __init__(self, conversation: str) -> None:
        super().__init__(conversation)
        self._turns: dict[str, object] = {}  # Newest first.
        self._cursor = ""

    def open(self, request: Request) -> Sink | None:
        form = parse_qs((request.body or b"").decode(errors="replace"))
        for call in slots.items(parse_or_none(form.get("f.req", [""])[0]), 0):
            arguments = slots.items(parse_or_none(slots.raw_text(call, 1)))
            if slots.slot(call, 0) == CALL and arguments[:1] == [f"c_{self.conversation}"]:
                return lambda body: self._take(body, arguments)
        return None

    def _take(self, body: bytes, arguments: list[object]) -> None:
        cursors = [each for each in arguments[1:] if each and isinstance(each, str)]
        if self.pages and not (self._cursor in cursors or (self.may_lack and cursors)):
            return
        pages = [page for page in pages_in(body) if self._is_ours(page)]
        turns, size = slots.items(pages, 0, 0), slots.number(arguments, 1) or _USUAL_PAGE
        if self.pages and not pages:
            raise WireError("the reply holds no page of the history")
        self._turns |= {slots.text(turn, 0, 1): turn for turn in turns}
        # Only one source tells where the cursor is, so a full page without one proves nothing.
        unsure = len(turns) >= size and not self._cursor
        self._cursor = slots.text(pages, 0, 1)
        self.lacks = "older" if self._cursor else None
        self.may_lack = "older" if unsure and not self._cursor else None
        self.pages += 1

    def _is_ours(self, page: object) -> bool:
        """One reply may answer several calls."""
        named = (slots.text(turn, 0, 0) for turn in slots.items(page, 0))
        return all(name == f"c_{self.conversation}" for name in named)

    def turns(self) -> list[PastTurn]:
        if "" in self._turns:
            raise WireError("a turn of the history has no id")
        return [*map(_turn, reversed(self._turns.values()))]


def pages_in(body: bytes) -> Iterator[list[object]]:
    for record in records_among(body.decode(errors="replace")):
        is_page = slots.slot(record, 0) == "wrb.fr" and slots.slot(record, 1) == CALL
        if is_page and isinstance(page := parse_or_none(slots.raw_text(record, 2)), list):
            yield page


def _turn(saved: object) -> PastTurn:
    turn = PastTurn(prompt=slots.text(saved, 2, 0, 0), ids=(slots.text(saved, 0, 1),))
    research = research_among([saved], None)
    if research and research.stage == "done":
        return turn.reporting(research.report, research.sources)
    builder = AnswerBuilder(None, turn.prompt or "")
    events = [*builder.read_saved(slots.slot(saved, 3, 0, 0)), *builder.end(orderly=False)]
    turn = turn.answered_by(events)
    if research and research.stage == "running":
        return evolve(turn, end="open")
    return evolve(
        turn, doubtful=turn.doubtful or (turn.end == "whole" and not (turn.text or turn.images))
    )
