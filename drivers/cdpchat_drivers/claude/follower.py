"""Following one turn through the timeline, which also carries every other turn of its chat."""

from enum import IntEnum

from attrs import evolve

from cdpchat_drivers.claude import refusals
from cdpchat_drivers.claude.passage import Passage
from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.claude.report import Report
from cdpchat_drivers.claude.sends import Send
from cdpchat_drivers.claude.timeline import Block, Post, Role, Stamp, Style, Timeline, read_citation
from cdpchat_drivers.claude.tools import NO_FILE, NO_REPORT
from cdpchat_drivers.events import Finished, Refused, Served, Status, WireEvent, warning


class Chat(IntEnum):
    IDLE = 1
    WAITING = 3
    COMPLETED = 4
    ERROR = 5


class TurnState(IntEnum):
    FINISHED = 2
    ERRORED = 3
    WAITING = 4


# Stop reasons.
_WHOLE = (0, 1, 5)
_GOES_ON = (0, 3, 7)  # None yet, tool use, a pause.
_ERROR = 11
_LAST_KNOWN = 15
_INSTEAD_OF_TEXT = {
    **dict.fromkeys((4, 6, 15), refusals.DECLINED),
    **dict.fromkeys((8, 9), refusals.TOO_LONG),
}
_APPROACHING, _EXCEEDED = 2, 3
_TWO_ANSWERS = warning("SITE_NOTICE", "Claude offered two answers to compare. This is the first.")


class Follower:
    """Picks one turn out of the timeline, and tells a `Report` of its answer.

    It says nothing until it is given a send to `follow`.
    """

    def __init__(self, report: Report) -> None:
        self.timeline = Timeline()
        self.send: Send | None = None
        self._report = report
        self._earlier_posts: set[str] = set()
        self._stale_status = 0
        self._version = self._version_at_send = 0
        self._shown: set[Block] = set()
        self._doubtful = False
        self._fallback: Served | None = None
        self._limit: Refused | None = None
        self.trouble: Refused | None = None  # The latest error, which need not have been fatal.

    @property
    def over(self) -> bool:
        return self._report.over

    def follow(self, send: Send) -> None:
        if send.conversation and self.timeline.conversation_id not in ("", send.conversation):
            self.timeline, self._version = Timeline(), 0
        self.send = send
        self._earlier_posts = set(self.timeline.posts)
        self.forget_turn()
        self._stale_status, self._version_at_send = self.timeline.status, self._version

    def forget_turn(self) -> None:
        """What went wrong so far befell an earlier turn."""
        self.trouble = self._fallback = None

    def read(self, event: Message, response: int) -> list[WireEvent]:
        if not self._report.heeds(self):
            return []
        stamp = Stamp(response, event.number(10) or event.number(10, 1))
        self._version = max(self._version, stamp.version)
        if 2 in event:
            return self._append(event.child(2), stamp)
        if 1 in event:
            self.timeline.update(event.child(1), stamp)
            return self._check_acks(event.child(1).children(20)) or self.review()
        if 4 in event:
            return self._note_limit(event.child(4))
        if 0 < stamp.version <= self._version_at_send and 5 not in event:
            return []  # What befell an earlier turn, told again.
        if 3 in event:
            return self._note_error(event.child(3))
        if 8 in event:
            self._note_fallback(event.child(8))
            return self.review()
        if 9 in event:
            return self.refuse(refusals.worded(refusals.FAILED, "the chat was deleted"))
        return self._check_acks(event.children(5))

    def refuse(self, refusal: Refused) -> list[WireEvent]:
        self.trouble = refusal
        if self.send is None or not self._report.heeds(self):
            return []
        if self._limit and refusal.code == "RATE_LIMITED" and refusal.retry_after_s is None:
            refusal = evolve(refusal, retry_after_s=self._limit.retry_after_s)
        return self._report.end(refusal)

    def review(self) -> list[WireEvent]:
        """Tell whatever has changed in our turn."""
        if self.send is None:
            return []
        if self.timeline.status != self._stale_status:
            self._stale_status = 0
        if not (self.send.prompt_id or self.send.answer_id):
            self.send = evolve(self.send, prompt_id=self._find_echo(self.send.prompt))
        answer = self._answer(self.send)
        events = self._show(self.send, answer) if answer and self._report.claim(self) else []
        match self._verdict(self.send, answer[-1] if answer else None):
            case Refused() as refusal:
                events += self.refuse(refusal)
            case Finished() as finished:
                events += self._report.end(finished)
        return events

    def _find_echo(self, prompt: str | None) -> str:
        """With no ids to go by, ours is a new message with our words that has no answer yet."""
        timeline = self.timeline
        for post in timeline.posts.values():
            if post.role == Role.USER and post.id not in self._earlier_posts:
                answered = any(reply.complete for reply in timeline.replies_to(post.id))
                if not answered and prompt and timeline.text_of(post).strip() == prompt.strip():
                    return post.id
        return ""

    def _answer(self, send: Send) -> list[Post]:
        """Our answer, and the messages that carry it on after a tool or a pause."""
        timeline = self.timeline
        posts: list[Post] = []
        post = timeline.posts.get(send.answer_id) or next(timeline.replies_to(send.prompt_id), None)
        while post and post not in posts:
            posts.append(post)
            goes_on = post.stop_reason and post.stop_reason in _GOES_ON
            post = next(timeline.replies_to(post.id), None) if goes_on else None
        return posts

    def _show(self, send: Send, answer: list[Post]) -> list[WireEvent]:
        report, timeline = self._report, self.timeline
        blocks = [pair for post in answer for pair in timeline.blocks_of(post)]
        inline = [block for style, block in blocks if style != Style.STEPS]
        prose = [block for block in inline if not block.folded]
        if answer[-1].complete and not any(block.text.length for block in prose):
            prose = inline
        thoughts = [
            block.text if block.text.length and not block.tool else block.summaries
            for _, block in blocks
            if block not in prose
        ]
        self._shown = {block for _, block in blocks}
        self._doubtful = any(
            block.text.length for style, block in blocks if style not in (Style.INLINE, Style.STEPS)
        )

        events = report.locate(
            send.conversation or timeline.conversation_id,
            answer[0].id,
            temporary=send.temporary or bool(timeline.conversation.number(12)),
        )
        if self._fallback or timeline.model:
            events += report.tell(self._fallback or Served(timeline.model, send.model))
        if answer[0].parent in timeline.challengers.values():
            events += report.tell(_TWO_ANSWERS)
        if blocks:
            last = blocks[-1][1]
            events += report.tell(Status("answering")) if last in prose else report.step(last.tool)
        events += report.reasoning.show(thoughts)
        passages = _passages(blocks, set(prose), ended=answer[-1].complete)
        return events + report.with_sources(report.text.show(passages))

    def _append(self, append: Message, stamp: Stamp) -> list[WireEvent]:
        block = self.timeline.blocks.get(append.text(1))
        if block is None or not block.takes(stamp):
            return []
        report, ours = self._report, block in self._shown
        events: list[WireEvent] = []
        if text := append.text(2):
            self.timeline.count(len(text))
            block.text.append(text)
            if ours and block.text.length == len(text):
                return self.review()  # Its first words may change what the block is for.
            events += report.text.grew(block.text, text) + report.reasoning.grew(block.text, text)
        if summary := append.text(6, 1) if append.child(6).text(1) else append.text(6):
            self.timeline.count(len(summary))
            block.summaries.append(f"{summary}\n\n")
            events += report.reasoning.grew(block.summaries, f"{summary}\n\n")
        if 4 in append:
            self.timeline.count(len(append.text(4)))
            block.text.start_citation(append.text(4, 1), read_citation(append.child(4)))
        if 5 in append:
            key = append.text(5) if append.text(5) in block.text.citations else append.text(5, 1)
            events += report.with_sources(report.text.end_citation(block.text, key))
        return events

    def _verdict(self, send: Send, answer: Post | None) -> Finished | Refused | None:
        timeline = self.timeline
        prompt = timeline.posts.get(answer.parent if answer else send.prompt_id)
        state = timeline.turn_states.get(prompt.id if prompt else send.prompt_id)
        status = timeline.status if (prompt or answer) and not self._stale_status else 0
        at_rest = state == TurnState.FINISHED or status in (Chat.IDLE, Chat.COMPLETED)
        if answer and answer.complete and (at_rest or answer.stop_reason not in _GOES_ON):
            return self._ending(answer)
        if state == TurnState.ERRORED or status == Chat.ERROR or (prompt and prompt.not_sent):
            return self._failure()
        if state == TurnState.WAITING or status == Chat.WAITING:
            return refusals.WAITING
        return None

    def _ending(self, answer: Post) -> Finished | Refused:
        reason, details = answer.stop_reason, answer.stop_details
        words = details.text(9) or details.text(3)
        empty = not self._report.text.writer.chunks
        kind = refusals.BY_ERROR_CLASS.get(details.number(7, 1))
        if kind and (empty or reason == _ERROR or kind is refusals.LIMITED):
            return refusals.worded(kind, words, self._reset_time(kind))
        if reason == _ERROR:
            return self._failure(words)
        if empty and reason in _INSTEAD_OF_TEXT:
            return refusals.worded(_INSTEAD_OF_TEXT[reason], words)
        unsure = self._doubtful or any(block.unsure for block in self._shown)
        return Finished(
            truncated=reason not in _WHOLE,
            doubtful=unsure or reason > _LAST_KNOWN or (empty and reason in _WHOLE),
        )

    def _failure(self, words: str = "") -> Refused:
        chat = self.timeline.conversation
        words = words or chat.text(59) or chat.text(9)
        if kind := refusals.BY_ERROR_CLASS.get(chat.number(35) or chat.number(35, 1)):
            return refusals.worded(kind, words, self._reset_time(kind))
        return self._limit or self.trouble or refusals.worded(refusals.FAILED, words)

    def _reset_time(self, kind: Refused) -> float | None:
        limited = kind is refusals.LIMITED
        return refusals.reset_in(self.timeline.conversation, 61) if limited else None

    def _note_limit(self, limit: Message) -> list[WireEvent]:
        """This ends nothing: the message that uses up the allowance is still answered."""
        state, words = limit.number(1), limit.text(4)
        reached = refusals.worded(refusals.LIMITED, words, refusals.reset_in(limit, 2))
        self._limit = reached if state == _EXCEEDED else None
        low = self.send and state in (_APPROACHING, _EXCEEDED)
        return self._report.tell(refusals.near_limit(words)) if low else []

    def _note_error(self, error: Message) -> list[WireEvent]:
        refusal = refusals.from_event(error)
        retryable = error.number(4)
        if retryable and refusal.code == "SITE_ERROR" and 6 not in error:
            self.trouble = refusal  # It may concern only the stream, which the page reopens.
            return []
        return self.refuse(refusal)

    def _note_fallback(self, fallback: Message) -> None:
        """Its layout is unknown, so the new model is whichever one it names that is not ours."""
        asked = (self.send and self.send.model) or self.timeline.model
        names = (name for n in range(1, 5) for name in (fallback.text(n), fallback.text(n, 2)))
        others = [name for name in names if name.startswith("claude-") and name != asked]
        if others:
            self._fallback = Served(others[-1], asked or None)

    def _check_acks(self, acks: list[Message]) -> list[WireEvent]:
        """Every action is acknowledged here. A refusal that names no message may be a warm-up's."""
        for ack in acks:
            if 3 not in ack:
                continue
            refusal, subject = refusals.from_event(ack.child(3, 1)), ack.text(3, 2)
            if subject and self.send and subject not in (self.send.prompt_id, self.send.answer_id):
                continue
            if subject or refusal.code != "SITE_ERROR":
                return self.refuse(refusal)
        return []


def _passages(blocks: list[tuple[int, Block]], prose: set[Block], *, ended: bool) -> list[Passage]:
    """The prose with the cards between it. A card waits until its block can change no more."""
    passages = []
    for style, block in blocks:
        if block in prose:
            passages.append(block.text)
        if (block.complete or ended) and block.card(style).length:
            passages.append(block.card(style))
    # Research and the writing of a file are steps, unless nothing comes of them.
    promises = (NO_REPORT, NO_FILE)
    delivered = any(p.card.events and p.card not in promises for p in passages)
    return [p for p in passages if p.card not in promises or (ended and not delivered)]
