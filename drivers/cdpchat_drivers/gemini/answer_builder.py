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
from cdpchat_drivers.gemini.embeds import LATER, Embeds
from cdpchat_drivers.live_text import LiveText

_GENERATING, _COMPLETE = 1, 2
_ID = re.compile(r"c_(\w{1,64})", re.ASCII)
_CARD = re.compile(r"\s*https?://googleusercontent\.com/card_content/\d+\s*")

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
        self._embeds = Embeds()
        self._complete = False
        self._located = False
        self._errors: list[int | None] = []

    def read(self, payload: object, *, last: bool | None = None) -> Iterator[WireEvent]:
        """`last` is whether this is the final text, if the transport itself says so."""
        yield from self.locate(slots.slot(payload, 1))
        yield from self.name_model(slots.text(payload, 42), slots.text(payload, 39))
        if not self._text.started:
            if tool := slots.text(payload, 6, 1, 0):
                yield from self._enter("searching" if "search" in tool.lower() else "thinking")
            elif slots.slot(payload, 6, 5, 0):
                yield from self._enter("thinking")
        if candidate := slots.items(payload, 4, 0):
            yield from self.read_candidate(candidate, last=last)
        self._complete |= bool(last)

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

    def read_saved(self, candidate: object) -> Iterator[WireEvent]:
        """A turn of an old chat, which need have no phase."""
        return self.read_candidate(candidate, last=slots.number(candidate, 8, 0) != _GENERATING)

    def read_candidate(self, candidate: object, *, last: bool | None) -> Iterator[WireEvent]:
        raw = slots.raw_text(candidate, 1, 0)
        if _CARD.fullmatch(raw):  # Citations then count in the card's text.
            raw = slots.raw_text(candidate, 22, 0) or raw
        self._raw = raw or self._raw
        if last is not None:
            self._complete = last
        elif phase := slots.number(candidate, 8, 0):
            self._complete = phase == _COMPLETE
        self._embeds.read(candidate)

        if thoughts := slots.raw_text(candidate, 37, 0, 0):
            self._thoughts = thoughts
            if not self._text.started:
                yield from self._enter("thinking")
            yield from self._reasoning.update([thoughts if raw else markup.steady_part(thoughts)])

        self._groups = slots.items(candidate, 2, 1) or self._groups
        sources, self._marks = read_citations(self._groups, self._raw)
        sources = self._embeds.add_sources(sources)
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
        answer = self._whole()
        if self._errors and not (self._raw or self._embeds.images):
            yield refusals.refusal_for(self._errors[0])
        elif self._is_apology():
            yield Refused("SITE_ERROR", f"Gemini gave up, saying {self._raw.strip()!r}")
        elif self._complete:
            yield from self._notices(answer)
            yield Finished(doubtful=self._embeds.lacks_plan, images=self._embeds.images)
        else:
            yield from answer.events
            if orderly:
                yield Continues()  # The server may still be thinking, or have queued the prompt.

    def _notices(self, answer: markup.Cleaned) -> Iterator[WireEvent]:
        yield from answer.events
        if len(answer.text) <= _LONGEST_PROMISE and _COME_BACK.search(answer.text):
            yield LATER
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
        text = markup.clean(steady, self._live_marks, self._embeds.resolve, unfinished=True).text
        yield from self._say(self._text.update([text]))

    def _whole(self) -> markup.Cleaned:
        raw = self._raw if self._complete else markup.without_half_markup(self._raw)
        marks = [mark for mark in self._marks if mark.position <= len(raw)]
        raw += self._embeds.unplaced(raw) if self._complete else ""
        return markup.clean(raw, marks, self._embeds.resolve, unfinished=not self._complete)

    def _show_whole(self) -> Iterator[WireEvent]:
        yield from self._reasoning.settle([self._thoughts])
        if not self._is_apology():
            text = self._whole().text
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
