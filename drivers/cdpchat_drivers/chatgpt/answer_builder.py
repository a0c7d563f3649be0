"""One answer's frames, from whichever transport, turned into events."""

from urllib.parse import quote

from cdpchat_drivers.chatgpt import messages, refusals
from cdpchat_drivers.chatgpt.blocks import Remark
from cdpchat_drivers.chatgpt.exhibits import Exhibit, exhibits
from cdpchat_drivers.chatgpt.patches import Slots, is_delta, text
from cdpchat_drivers.chatgpt.prose import LiveMarkdown, Passage, Rendering, render
from cdpchat_drivers.chatgpt.references import References
from cdpchat_drivers.events import (
    Continues,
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
from cdpchat_drivers.live_text import join
from cdpchat_drivers.loose_json import Object, array, at, well_formed
from cdpchat_drivers.wire import WireError

DONE = "[DONE]"
ASYNC_DONE = 4

_MOST_MESSAGES = 10_000


class AnswerBuilder:
    """Builds one answer from ChatGPT's frames, and gives the events that tell of it.

    It reports each fact when it changes, and nothing after `Finished` or `Refused`.
    """

    def __init__(self, requested: str = "", *, temporary: bool = False) -> None:
        self.conversation = ""
        self.topic = ""
        self.over = False
        self.has_gaps = False
        self.slots = Slots()
        self._requested = requested
        self._temporary = temporary
        self._messages: dict[str, Object] = {}
        self._prompts: set[str] = set()
        self._references: References | None = None
        self._answer = LiveMarkdown(TextDelta, TextReplace, self._known)
        self._reasoning = LiveMarkdown(ReasoningDelta, ReasoningReplace, lambda: References([]))
        self._remarks: set[Remark] = set()
        self._complete = False
        self._in_background = False
        self._reset: float | None = None
        self._reported: dict[type, WireEvent] = {SourcesUpdate: SourcesUpdate([])}

    @property
    def continues(self) -> bool:
        return Continues in self._reported

    def read(self, frame: object) -> list[WireEvent]:
        if self.over:
            return []
        if frame == DONE:
            return self.conclude()
        if not isinstance(frame, dict):
            return []
        if is_delta(frame):
            return self._read_document(self.slots.apply(frame))
        self.conversation = self.conversation or text(frame, "conversation_id")
        if "type" in frame and not at(frame, "error"):
            return self._locate() + self._read_typed(frame)
        return self._read_document(frame)

    def read_stored(self, stored: list[Object], *, whole: bool) -> list[WireEvent]:
        """Take messages as the server keeps them: the `whole` turn, or some more of it."""
        if self.over or not stored:
            return []
        if whole:
            self._messages.clear()
            self.has_gaps = False
        for message in stored:
            self._keep(message)
        events = self._describe(stored[-1]) + self._show()
        self._in_background &= not messages.hold_an_ending(stored)
        return events + self._finish() if self._is_answered() else events

    def read_past(self, stored: list[Object]) -> list[WireEvent]:
        """Take a turn of a conversation's history. An old one may have no mark of its end."""
        events = self.read_stored(stored, whole=True)
        if self.over:
            return events
        answers = self._answers()
        unmarked = answers and at(answers[-1], "end_turn") is None
        if unmarked and not any(map(messages.is_running, stored)):
            return events + self._finish()
        rendering = self._render()
        return events + self._settle(rendering) + self._new_remarks(rendering)

    def conclude(self) -> list[WireEvent]:
        """A stream ended in good order, which it also does while the work goes on elsewhere."""
        if self.over:
            return []
        if self._is_answered():
            return self._finish()
        return [] if self._has_only_thought() else self._if_new(Continues())

    def conclude_background(self) -> list[WireEvent]:
        self._in_background = False
        return self.conclude()

    def break_off(self) -> list[WireEvent]:
        """A stream just ended. The page may take it up again, but if not, this is all we get."""
        if self.over:
            return []
        if self._complete and self._is_answered():
            return self._finish()
        rendering = self._render()
        # A citation that came too late for the live text. Markup that is cut off stays hidden.
        late = len(rendering.numbering.sources) > len(self._answer.numbering.sources)
        return (self._settle(rendering) if late else []) + self._new_remarks(rendering)

    def refuse(self, refusal: Refused) -> list[WireEvent]:
        events: list[WireEvent] = [] if self.over else [refusal]
        self.over = True
        return events

    def _read_typed(self, frame: Object) -> list[WireEvent]:
        match frame["type"]:
            case "stream_handoff":
                topics = [text(option, "topic_id") for option in array(frame, "options")]
                implied = f"conversation-turn-{text(frame, 'turn_exchange_id')}"
                self.topic = next(filter(None, reversed(topics)), implied)
                return self._if_new(Continues())
            case "input_message" if messages.is_prompt(frame.get("input_message")):
                self._keep(frame["input_message"])
            case "content_references_patch":
                self._add_references(frame)
                return self._show()
            case "message_stream_complete":
                self._complete = True
                # References may still follow, and [DONE] surely does.
                return [] if self._render().unresolved else self.conclude()
            case "conversation_async_status":
                status = frame.get("async_status", frame.get("conversation_async_status"))
                self._in_background = status not in (None, ASYNC_DONE)
            case "conversation_detail_metadata":
                self._reset = refusals.reset_in(frame)
                if banner := text(frame, "banner_info", "title"):
                    return self._if_new(warning("SITE_NOTICE", banner[:300]))
            case "moderation" if at(frame, "moderation_response", "blocked") is True:
                return self.refuse(Refused("SITE_ERROR", "ChatGPT's moderation blocked this turn"))
        return []

    def _read_document(self, document: Object | None) -> list[WireEvent]:
        self.conversation = self.conversation or text(document, "conversation_id")
        events: list[WireEvent] = []
        if isinstance(message := at(document, "message"), dict):
            self._keep(message)
            events = self._describe(message) + self._show()
        if refusal := refusals.refusal_in(document, self._reset):
            events += self._locate() + self.refuse(refusal)
        return events

    def _keep(self, message: Object) -> None:
        key = text(message, "id")
        self._references = None
        if len(self._messages) + len(self._prompts) > _MOST_MESSAGES:
            raise WireError("a turn has too many messages")
        if not messages.is_prompt(message):
            self._messages[key] = message
        elif key not in self._prompts:
            self._prompts.add(key)
            # An answer that was whole before the prompt belongs to the turn before.
            self._messages = {k: m for k, m in self._messages.items() if not messages.ends_turn(m)}

    def _add_references(self, frame: Object) -> None:
        metadata = at(self._messages.get(text(frame, "message_id")), "metadata")
        if isinstance(metadata, dict):
            late = array(frame, "content_references")
            metadata["content_references"] = array(metadata, "content_references") + late
            self._references = None

    def _known(self) -> References:
        self._references = self._references or References(self._messages.values())
        return self._references

    def _answers(self) -> list[Object]:
        return messages.answers(self._messages.values())

    def _exhibits(self) -> list[Exhibit]:
        return exhibits(self._messages.values())

    def _describe(self, message: Object) -> list[WireEvent]:
        events = self._locate()
        # Other models write the thoughts and call the tools.
        if messages.answers([message]) or Served not in self._reported:
            events += self._served(messages.model(message))
        if not self._answer.started and (phase := messages.phase(message)):
            events += self._if_new(Status(phase))
        return events

    def _served(self, model: str) -> list[WireEvent]:
        # The site picks between a model's quick and thinking forms by the effort.
        routed = model in (f"{self._requested}-thinking", f"{self._requested}-instant")
        requested = None if routed or self._requested in ("", "auto") else self._requested
        return self._if_new(Served(model, requested)) if model else []

    def _locate(self) -> list[WireEvent]:
        if self._temporary or not self.conversation.strip("."):
            return []
        shown = self._answers() or [exhibit.message for exhibit in self._exhibits()]
        message_id = next((text(message, "id") for message in reversed(shown)), None)
        path = f"/c/{quote(self.conversation, safe='')}"
        return self._if_new(Located(path, message_id or None))

    def _show(self) -> list[WireEvent]:
        thoughts = messages.paragraphs(messages.thoughts(self._messages.values()))
        events = self._reasoning.update(thoughts)
        said = self._answer.update(messages.paragraphs(shown.parts for shown in self._exhibits()))
        if said:
            events += self._if_new(Status("answering"))
            events += self._if_new(SourcesUpdate(self._answer.numbering.sources))
        return events + said

    def _is_answered(self) -> bool:
        everything, answers = list(self._messages.values()), self._answers()
        if self._in_background or any(map(messages.is_running, answers[-1:])):
            return False
        if answers and (messages.ends_turn(answers[-1]) or messages.is_cut_short(answers[-1])):
            return True
        if any(map(messages.is_running, everything[-1:])):
            return False
        if self._complete and any(map(self._is_last_word, everything[-1:])):
            return True
        unsaid = answers and answers[-1] is everything[-1] and at(answers[-1], "end_turn") is None
        return bool(messages.images(everything) or (self._complete and unsaid))

    def _is_last_word(self, message: Object) -> bool:
        """Whether the turn may end on it, with no prose to follow."""
        ends = messages.ends_turn(message) or messages.starts_research(message)
        return ends and not messages.is_hidden(message) and bool(self._exhibits())

    def _has_only_thought(self) -> bool:
        """Whether the turn closed on a thought, with no tool or other stream to take it further."""
        last = list(self._messages.values())[-1:]
        is_idle = self._complete and not (self._in_background or self.topic or self._answers())
        return is_idle and any(messages.thoughts(last)) and not any(map(messages.is_running, last))

    def _render(self) -> Rendering:
        passages = (Passage.of(shown.message, shown.parts) for shown in self._exhibits())
        return render(passages, self._known())

    def _new_remarks(self, rendering: Rendering) -> list[WireEvent]:
        """These wait for the end, since a widget's text form may come after its marker."""
        beside = [remark for shown in self._exhibits() for remark in shown.remarks]
        new = [r for r in dict.fromkeys(beside + rendering.remarks) if r not in self._remarks]
        self._remarks.update(new)
        return [*new]

    def _settle(self, rendering: Rendering) -> list[WireEvent]:
        sources = self._if_new(SourcesUpdate(rendering.sources))
        return sources + self._answer.settle(rendering)

    def _finish(self) -> list[WireEvent]:
        self.over = True
        answers, rendering = self._answers(), self._render()
        thoughts = messages.thoughts(self._messages.values())
        reasoning = render((Passage(well_formed(join(t))) for t in thoughts), References([]))
        images = messages.images(self._messages.values())
        return [
            *self._served(next(filter(None, map(messages.model, reversed(answers))), "")),
            *self._reasoning.settle(reasoning),
            *self._settle(rendering),
            *self._new_remarks(rendering),
            Finished(
                truncated=any(map(messages.is_cut_short, answers[-1:])),
                doubtful=self.has_gaps or rendering.lossy or not (rendering.text.strip() or images),
                images=images,
            ),
        ]

    def _if_new(self, event: WireEvent) -> list[WireEvent]:
        if self._reported.get(type(event)) == event:
            return []
        self._reported[type(event)] = event
        return [event]
