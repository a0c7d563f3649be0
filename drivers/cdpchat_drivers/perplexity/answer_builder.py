"""One answer's frames, turned into events."""

import re
from urllib.parse import quote

from cdpchat_drivers.events import (
    Finished,
    Located,
    ReasoningDelta,
    ReasoningReplace,
    Refused,
    Served,
    SourcesUpdate,
    Status,
    TextDelta,
    TextReplace,
    WireEvent,
    warning,
)
from cdpchat_drivers.live_text import HALF_MARKER, LiveText, join
from cdpchat_drivers.loose_json import array, at, string
from cdpchat_drivers.perplexity import content
from cdpchat_drivers.perplexity.blocks import PLAN, SOURCE_BLOCKS, TEXT_BLOCKS, WORKFLOW, Blocks
from cdpchat_drivers.perplexity.prose import SIZEABLE, prose_length
from cdpchat_drivers.perplexity.refusals import WALL_TEXT, Refusals
from cdpchat_drivers.unmarked_text import UnmarkedText, links, tags

# `/search/new` is where the page waits for a slug, and dots alone would climb out of the path.
_NOT_A_SLUG = re.compile(r"new|\.*")
# With these the site chooses, so whatever answers is no substitute.
_AUTOMATIC_MODELS = frozenset({"turbo", "pplx_pro"})
# Research once gave its report as the answer itself. An answer this short is only a note about one.
_LONGEST_COVER_NOTE = 2000
_ANSWERING = Status("answering")
# Every frame repeats these.
_ENVELOPE = (
    "backend_uuid",
    "thread_url_slug",
    "user_selected_model",
    "search_mode",
    "display_model",
)
# The model's own names for what it cites. The site usually turns them into numbers.
_CITING = frozenset(
    {
        "web",
        "cite",
        "page",
        "news",
        "file",
        "attached_file",
        "citation",
        "screenshot",
        "memory",
        "conversation_history",
    }
)
_MARKUP = tags(_CITING), links("pplx", lambda link: link["label"])
_NO_REPORT = warning(
    "REPORT_NOT_CAPTURED",
    "The research ended with a short answer and no report. Look for one in the conversation.",
)


class AnswerBuilder:
    """Builds one answer from Perplexity's frames, and gives the events that tell of it.

    It reports each fact when it changes, and nothing after `Finished` or `Refused`.
    """

    def __init__(self) -> None:
        self.id = ""
        self._over = False
        self._blocks = Blocks()
        self._content = content.Content([], [])
        self._refusals = Refusals()
        self._answer = UnmarkedText(
            LiveText(TextDelta, TextReplace, unfinished=HALF_MARKER, suspect=WALL_TEXT), *_MARKUP
        )
        self._reasoning = LiveText(ReasoningDelta, ReasoningReplace, unfinished=HALF_MARKER)
        self._requested: str | None = None
        self._researching = False
        self._unread_prose = 0
        self._envelope: list[object] | None = None
        self._reported: dict[type, WireEvent] = {SourcesUpdate: SourcesUpdate([])}

    def read(self, frame: object, *, last: bool) -> list[WireEvent]:
        if self._over:
            return []
        envelope = [*map(frame.get, _ENVELOPE)] if isinstance(frame, dict) else None
        events = [] if envelope == self._envelope else self._read_envelope(frame)
        self._envelope = envelope
        if verdict := self._refusals.read(frame):
            events.append(verdict)
            if isinstance(verdict, Refused):
                self._over = True
                return events

        reshaped = self._blocks.apply(array(frame, "blocks"))
        if reshaped & TEXT_BLOCKS:
            self._content = content.content_of(self._blocks)
        if reshaped & SOURCE_BLOCKS and (sources := content.sources_of(self._blocks)):
            events += self._if_new(SourcesUpdate(sources))
        if last:
            return events + self._finish(frame)
        thinks = reshaped or self._content.reasoning
        text = self._reasoning.update(self._content.reasoning) if thinks else []
        text += self._answer.update(self._content.answer)
        if (reshaped or self._reported.get(Status) != _ANSWERING) and (phase := self._phase()):
            events += self._if_new(Status(phase))
        return events + text

    def pass_over(self, frame: object) -> None:
        """Take note of a frame in an unknown shape."""
        self._unread_prose += prose_length(frame)

    def release(self) -> list[WireEvent]:
        return [] if self._over else self._reasoning.release() + self._answer.release()

    def _read_envelope(self, frame: object) -> list[WireEvent]:
        events: list[WireEvent] = []
        self.id = string(frame, "backend_uuid") or self.id
        slug = string(frame, "thread_url_slug")
        if not _NOT_A_SLUG.fullmatch(slug):
            events += self._if_new(Located(f"/search/{quote(slug, safe='%')}", self.id or None))
        self._requested = string(frame, "user_selected_model") or self._requested
        self._researching |= string(frame, "search_mode").upper() == "RESEARCH"
        if model := string(frame, "display_model"):
            requested = None if self._requested in _AUTOMATIC_MODELS else self._requested
            events += self._if_new(Served(model, requested))
        return events

    def _phase(self) -> str | None:
        if string(self._blocks[WORKFLOW], "status").upper() == "WORKFLOW_AWAITING_USER":
            return "clarifying"
        if self._answer.started:
            return "answering"
        if self._content.thinking:
            return "thinking"
        if any(self._blocks[key] for key in (WORKFLOW, PLAN, *SOURCE_BLOCKS)):
            return "searching"
        return None

    def _finish(self, frame: object) -> list[WireEvent]:
        self._over = True
        answer = join(self._content.answer) or content.answer_in_steps(frame)
        if refusal := self._refusals.in_place_of(answer):
            return [refusal]
        whole, cards = content.with_cards(self._blocks, answer)
        doubtful = (
            not whole.strip()
            or bool(self._blocks.damaged & TEXT_BLOCKS)
            or self._unread_prose >= SIZEABLE
        )
        reported = self._content.has_report or len(answer) > _LONGEST_COVER_NOTE
        return [
            *self._reasoning.settle(self._content.reasoning),
            *self._answer.settle([whole]),
            *(event for card in cards for event in card.events),
            *([_NO_REPORT] if self._researching and not reported else []),
            Finished(truncated=at(frame, "text_completed") is False, doubtful=doubtful),
        ]

    def _if_new(self, event: WireEvent) -> list[WireEvent]:
        if self._reported.get(type(event)) == event:
            return []
        self._reported[type(event)] = event
        return [event]
