"""What a description cannot say of Qwen's answer: sources, rivals, tools and refusals."""

import re

from attrs import evolve

from cdpchat_drivers import cards
from cdpchat_drivers.described.decoder import Prose
from cdpchat_drivers.described.extended import AnswerWithCards
from cdpchat_drivers.described.paths import find
from cdpchat_drivers.described.records import Record
from cdpchat_drivers.events import (
    Refused,
    Served,
    Source,
    SourcesUpdate,
    Status,
    TextDelta,
    TextReplace,
    WireEvent,
    warning,
)
from cdpchat_drivers.live_text import LiveText, join
from cdpchat_drivers.loose_json import array, at, string
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.unmarked_text import Markup, UnmarkedText
from cdpchat_drivers.wire import WireError

HUMAN_CHECK = Refused("AUTH_REQUIRED", "Qwen wants a human check")

_FAILED = Refused("SITE_ERROR", "Qwen failed to answer")
_BY_CODE = {
    "unauthorized": Refused("AUTH_REQUIRED", "the Qwen session has expired"),
    "ratelimited": Refused("RATE_LIMITED", "Qwen's usage limit is reached"),
    "quotalimited": Refused("RATE_LIMITED", "Qwen's quota is used up"),
    "parallellimited": Refused("RATE_LIMITED", "another answer is still running on this account"),
}
_PHASES = {
    "answer": "answering",
    "think": "thinking",
    "thinking_summary": "thinking",
    "web_search": "searching",
}
_TWO_ANSWERS = warning(
    "OTHER_ANSWER", "The site wrote two answers for you to choose between, and this is the first."
)


class QwenAnswer(AnswerWithCards):
    """The first answer of a turn, across the responses that carry it."""

    def __init__(self, wire: WireHooks, requested: str) -> None:
        super().__init__(wire)
        citations = Markup(r"\[\[(?P<number>\d{1,4})\]\]", r"\[(?:\[\d{0,4}\]?)?", self._marker)
        live = UnmarkedText(LiveText(TextDelta, TextReplace), citations)
        self.text = Prose(live, wire.text, wire.whole_text)
        self._requested = requested
        self._rivals: list[object] = []
        self._sources: dict[int, Source] = {}
        self._batch: list[Source] = []  # The last search's results.
        self._phase = ""
        self._expected = ""  # What a resumed stream has yet to repeat.

    def start_over(self) -> None:
        """A resumed stream is believed only if it repeats all that has come."""
        self._expected = join([self.text.pieces]) + self._expected
        self.text.pieces, self.reasoning.pieces, self.cards = [], [], {}
        self._batch = []

    def take(self, record: Record) -> list[WireEvent]:
        created = at(record.value, "response.created")
        if str(at(created, "response_index") or 0) != "0":
            self._rivals.append(at(created, "response_id"))
            return [_TWO_ANSWERS]
        its = find(self._wire.answer_id, record)
        if self.is_over or (its and its in self._rivals) or not self._is_ours(record):
            return []
        delta = at(next(iter(array(record.value, "choices")), None), "delta")
        if refusal := _refusal_in(record.value, delta):
            return self.refuse(*refusal)
        piece = find(self._wire.text, record)
        self._check_repeat(piece if isinstance(piece, str) else "")
        is_prose = bool(piece or find(self._wire.reasoning, record))
        events = self._take_step(delta, is_prose=is_prose)
        return events + [self._with_request(each) for each in super().take(record)]

    def finish(self) -> list[WireEvent]:
        if self._expected:
            raise WireError("the resumed stream is shorter than the first")
        return super().finish()

    def _check_repeat(self, piece: str) -> None:
        if not piece.startswith(self._expected[: len(piece)]):
            raise WireError("the resumed stream does not begin as the first did")
        self._expected = self._expected[len(piece) :]

    def _with_request(self, event: WireEvent) -> WireEvent:
        if isinstance(event, Served) and self._requested:
            return evolve(event, requested=self._requested)
        return event

    def _take_step(self, delta: object, *, is_prose: bool) -> list[WireEvent]:
        phase, extra = string(delta, "phase"), at(delta, "extra")
        events: list[WireEvent] = []
        if _PHASES.get(phase, self._phase) != self._phase:
            self._phase = _PHASES[phase]
            events.append(Status(self._phase))
        if found := array(extra, "web_search_info") or array(extra, "tool_result", "docs"):
            self._number(found, at(extra, "tool_result", "used_id"))
            return [*events, SourcesUpdate([self._sources[n] for n in sorted(self._sources)])]
        is_known = is_prose or phase in (*_PHASES, "KeepAlive") or cards.is_work(phase)
        results = array(extra, "image_list") or at(extra, "tool_result")
        if not is_known and (string(delta, "content").strip() or results):
            self.add_card(cards.missing(cards.describe(phase)))
        return events

    def _number(self, results: list[object], after_last: object) -> None:
        """Results are numbered across searches, and one search's may be sent again, or grow."""
        urls = [string(result, "url") for result in results]
        if isinstance(after_last, int) and after_last > len(urls):
            first = after_last - len(urls)
        elif self._batch and urls[: len(self._batch)] == [each.url for each in self._batch]:
            first = self._batch[0].index
        else:
            first = max((each.index for each in self._batch), default=0) + 1
        self._batch = [
            Source(number, string(result, "title") or url, url)
            for number, (result, url) in enumerate(zip(results, urls, strict=True), first)
        ]
        self._sources |= {source.index: source for source in self._batch if source.url}

    def _marker(self, found: re.Match[str]) -> str:
        """One that names no result is the model's own text, such as a nested list."""
        return f"[{found['number']}]" if int(found["number"]) in self._sources else found[0]


def _refusal_in(record: object, delta: object) -> tuple[Refused, str] | None:
    if "FAIL_SYS_USER_VALIDATE" in str(at(record, "ret")):
        return HUMAN_CHECK, ""  # The rest is an address, which holds session data.
    error = at(record, "error")
    if at(record, "success") is False:
        error = at(record, "data")
    elif not error and string(delta, "status") != "error":
        return None
    code = string(error, "code")
    words = string(error, "details") or string(error) or code
    return _BY_CODE.get(code.lower().replace("_", ""), _FAILED), words
