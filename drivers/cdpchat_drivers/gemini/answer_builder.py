"""One answer, from snapshots that each hold all of it so far."""

import re
from collections.abc import Iterator

from cdpchat_drivers.events import (
    Continues,
    Finished,
    Located,
    ReasoningDelta,
    ReasoningReplace,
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
from cdpchat_drivers.gemini import markup, refusals, slots
from cdpchat_drivers.gemini.citations import Mark, read_citations
from cdpchat_drivers.live_text import LiveText

_COMPLETE = 2
_ID = re.compile(r"c_(\w{1,64})", re.ASCII)
_CARD = re.compile(r"\s*https?://googleusercontent\.com/card_content/\d+\s*")

_PLAN = "deep_research_confirmation_content"
_LATER = "Gemini is still working, and will add its answer to the conversation later."
_ELSEWHERE = {
    _PLAN: "This is only the plan. Start the research in the conversation, and read it there.",
    "immersive_entry_chip": "Gemini put a report or a document in a panel of the conversation.",
    "agentic_processing_chip": _LATER,
}
_COME_BACK = re.compile(
    r"(?is)generating your response.*check back|\Agenerating your response\W*\Z"
)
_LONGEST_PROMISE = 400


class AnswerBuilder:
    """Builds one answer from Gemini's snapshots, and gives the events that tell of it.

    `folder` is the path of the conversations, or None for a chat that has no address.
    """

    def __init__(self, folder: str | None, prompt: str = "") -> None:
        self._folder = folder
        self._prompt = prompt
        self._text = LiveText(TextDelta, TextReplace)
        self._reasoning = LiveText(ReasoningDelta, ReasoningReplace)
        self._raw = self._thoughts = self._phase = self._model = self._hash = ""
        self._groups: list[object] = []
        self._sources: list[Source] = []
        self._marks: set[Mark] = set()
        self._live_marks: set[Mark] = set()
        self._shown_to = 0
        self._images = 0
        self._complete = False
        self._located = False
        self._errors: list[int | None] = []

    def read(self, payload: object) -> Iterator[WireEvent]:
        yield from self.locate(slots.slot(payload, 1))
        yield from self.name_model(slots.text(payload, 42), slots.text(payload, 39))
        if not self._text.started:
            if tool := slots.text(payload, 6, 1, 0):
                yield from self._enter("searching" if "search" in tool.lower() else "thinking")
            elif slots.slot(payload, 6, 5, 0):
                yield from self._enter("thinking")
        if candidate := slots.items(payload, 4, 0):
            yield from self.read_candidate(candidate)

    def locate(self, ids: object) -> Iterator[WireEvent]:
        conversation = _ID.fullmatch(slots.text(ids, 0))
        if conversation and self._folder and not self._located:
            self._located = True
            yield Located(f"{self._folder}/{conversation[1]}", slots.text(ids, 1) or None)

    def name_model(self, name: str, model_hash: str = "") -> Iterator[WireEvent]:
        known = (name or self._model, model_hash or self._hash)
        if known != (self._model, self._hash):
            self._model, self._hash = known
            yield Served(self._model or self._hash, id=self._hash or None)

    def read_candidate(self, candidate: object, *, saved: bool = False) -> Iterator[WireEvent]:
        raw = slots.raw_text(candidate, 1, 0)
        if _CARD.fullmatch(raw):
            raw = slots.raw_text(candidate, 22, 0) or raw
        self._raw = raw or self._raw
        if phase := slots.number(candidate, 8, 0) or (_COMPLETE if saved else None):
            self._complete = phase == _COMPLETE
        images = slots.items(candidate, 12, 7, 0)
        self._images = sum(bool(slots.text(image, 0, 3, 3)) for image in images) or self._images

        if thoughts := slots.raw_text(candidate, 37, 0, 0):
            self._thoughts = thoughts
            if not self._text.started:
                yield from self._enter("thinking")
            yield from self._reasoning.update([thoughts if raw else markup.steady_part(thoughts)])

        self._groups = slots.items(candidate, 2, 1) or self._groups
        sources, self._marks = read_citations(self._groups, self._raw)
        if sources != self._sources:
            self._sources, self._live_marks = sources, self._live_marks & self._marks
            yield SourcesUpdate(sources)
        yield from self._show_whole() if self._complete else self._show_steady_part()

    def fail(self, code: int | None) -> Iterator[WireEvent]:
        self._errors.append(code)
        if not self._complete and code != refusals.AFTER_A_GOOD_ANSWER:
            yield from self._show_whole()
            yield refusals.refusal_for(code)

    def end(self, *, orderly: bool) -> Iterator[WireEvent]:
        """The response is over: `orderly` if it came to its last record."""
        yield from self._show_whole()
        answer = markup.clean(self._raw)
        if self._errors and not (self._raw or self._images):
            yield refusals.refusal_for(self._errors[0])
        elif self._is_apology():
            yield Refused("SITE_ERROR", f"Gemini gave up, saying {self._raw.strip()!r}")
        elif self._complete:
            yield from self._notices(answer)
            # Only the page has the steps of a plan.
            yield Finished(doubtful=_PLAN in answer.placeholders, images=self._images)
        elif orderly:
            yield Continues()  # The server may still be thinking, or have queued the prompt.

    def _notices(self, answer: markup.Cleaned) -> Iterator[WireEvent]:
        reasons = [reason for kind, reason in _ELSEWHERE.items() if kind in answer.placeholders]
        if len(answer.text) <= _LONGEST_PROMISE and _COME_BACK.search(answer.text):
            reasons.append(_LATER)
        if reasons:
            yield warning("REPORT_NOT_CAPTURED", reasons[0])
        if errors := [code for code in self._errors if code != refusals.AFTER_A_GOOD_ANSWER]:
            yield warning(
                "SITE_NOTICE", f"After the answer: {refusals.refusal_for(errors[0]).reason}."
            )

    def _show_steady_part(self) -> Iterator[WireEvent]:
        if refusals.may_become_apology(self._raw):
            return
        steady = markup.steady_part(self._raw)
        # A mark for text that is already out waits for the end, so that all cost one rewrite.
        self._live_marks = {
            mark
            for mark in self._marks
            if mark.position <= len(steady)
            and (mark.position >= self._shown_to or mark in self._live_marks)
        }
        self._shown_to = len(steady)
        yield from self._say(self._text.update([markup.clean(steady, self._live_marks).text]))

    def _show_whole(self) -> Iterator[WireEvent]:
        yield from self._reasoning.settle([self._thoughts])
        if not self._is_apology():
            raw = self._raw if self._complete else markup.without_half_markup(self._raw)
            marks = [mark for mark in self._marks if mark.position <= len(raw)]
            text = markup.clean(raw, marks).text
            if self._complete and self._text.started and not text:
                # Words gave way to a placeholder. `settle` would keep them.
                self._text = LiveText(TextDelta, TextReplace)
                yield TextReplace("")
            yield from self._say(self._text.settle([text]))

    def _is_apology(self) -> bool:
        asked_for = self._raw.strip(" \n.!") in self._prompt
        return self._complete and refusals.is_apology(self._raw) and not asked_for

    def _say(self, events: list[WireEvent]) -> Iterator[WireEvent]:
        if events:
            yield from self._enter("answering")
            yield from events

    def _enter(self, phase: str) -> Iterator[WireEvent]:
        if phase != self._phase:
            self._phase = phase
            yield Status(phase)
