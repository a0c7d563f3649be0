"""The timeline transport: a log of events for each conversation, and the streams that follow it."""

import copy
import time
from contextlib import aclosing

import trio

from ..script import Drop, Fail, Handoff, Rewrite, Sources, Text, Thinking
from ..standin import ABANDONED
from ..waiting import Signal
from . import proto
from .steps import Presented, Report, Tool, is_citation, reset_time, spans

IDLE, RUNNING, WAITING, ERROR = 1, 2, 3, 5
END_TURN, CANCELLED, FAILED = 1, 10, 11
INLINE, STEPS = 1, 2
PRESENTED = 2
ERROR_CLASSES = {"rate_limit": 1, "sign_in": 3, "error": 10}
REPEATED_EVENTS = 3
HEARTBEAT_S = 0.1
ROOT = "00000000-0000-4000-8000-000000000000"


class Turn:
    """An encoder that gives lists of events, and holds the records as they stand."""

    def __init__(self, generation, prompt_id, index, parent):
        self._generation = generation
        self._sources = ()
        self._appends = 0
        self._failure = None
        chat, answer = generation.conversation, generation.id
        self.chat = {1: chat, 3: RUNNING, 6: {2: generation.served.id}}
        self.chat[12] = generation.message.temporary
        self.prompt = {1: prompt_id, 2: chat, 3: 1, 4: index, 6: 1, 11: parent}
        self.answer = {1: answer, 2: chat, 3: 2, 4: index + 1, 11: prompt_id}
        self.groups = [{1: f"g-{prompt_id}", 2: prompt_id, 4: INLINE, 6: 1}]
        self.blocks = [{1: f"b-{prompt_id}", 2: f"g-{prompt_id}", 4: 1, 9: generation.prompt}]

    def opening(self):
        echo = _update({2: self.chat, 3: self.prompt, 4: self.groups, 5: self.blocks})
        placeholder = {1: "placeholder", 2: "placeholders", 10: {1: 1}}
        group = {1: "placeholders", 2: self.answer[1], 4: STEPS}
        return [
            echo,
            _update({3: self.answer, 4: group, 5: placeholder}),
            _update({11: "placeholders", 12: "placeholder"}),
            *self.step(Text(self._generation.reply.opening)),
        ]

    def step(self, step):
        match step:
            case Text(text):
                return [event for span in spans(text, self._sources) for event in self._add(span)]
            case Rewrite(text):
                self.blocks[-1] |= {9: text, 11: []}
                return [_update({5: self.blocks[-1]})]
            case Thinking(text):
                return [self._begin(STEPS, {12: {1: text}})]
            case Tool(name):
                return [self._begin(STEPS, {15: name})]
            case Presented():
                return [self._begin(INLINE, {4: 1, 13: {11: {9: step.path, 12: PRESENTED}}})]
            case Report(text):
                # The real page asks for the text separately.
                return [
                    self._begin(INLINE, {4: 1, 13: {11: {2: "version", 3: "Report", 90: text}}})
                ]
            case Sources(sources):
                self._sources = sources
            case Fail("permission"):
                self.chat[3] = WAITING
                return [_update({2: self.chat})]
            case Fail(kind):
                self._failure = kind
            case Drop() | Handoff():
                return [step]
        return []

    def closing(self):
        for record, complete in ((self.blocks, 4), (self.groups, 6), ([self.answer], 6)):
            for each in record:
                each[complete] = 1
        self.answer[7] = CANCELLED if self._generation.stopped else END_TURN
        self.chat[3] = IDLE
        limit = {1: 3, 2: {1: reset_time()}} if self._failure == "rate_limit" else {1: 1}
        if self._failure:
            self.answer |= {7: FAILED, 16: {7: {1: ERROR_CLASSES[self._failure]}}}
            self.chat[3] = ERROR
        return [
            _update({5: self.blocks[1:]}),
            *([] if self._generation.stopped else [{4: limit}]),
            _update({2: self.chat, 3: self.answer, 4: self.groups[1:]}),
        ]

    def _begin(self, style, fields):
        key = f"{self.answer[1]}-{len(self.blocks)}"
        self.groups.append({1: f"g-{key}", 2: self.answer[1], 3: len(self.groups) - 1, 4: style})
        self.blocks.append({1: f"b-{key}", 2: f"g-{key}", **fields})
        return _update({4: self.groups[-1], 5: self.blocks[-1]})

    def _add(self, span):
        block = self.blocks[-1]
        if 11 not in block:
            return [self._begin(INLINE, {9: span, 10: {1: 2}, 11: []})]
        if is_citation(span):
            end = len(block[9].encode("utf-16-le")) // 2
            citation = {1: f"k{len(block[11])}", 2: span.title, 3: span.url, 4: end, 5: end}
            block[11].append(citation)
            return [{2: {1: block[1], 4: citation}}, {2: {1: block[1], 5: citation[1]}}]
        block[9] += span
        self._appends += 1
        return [_update({5: block}) if self._appends % 16 == 0 else {2: {1: block[1], 2: span}}]


def _update(fields):
    return {1: copy.deepcopy(fields)}


class Log:
    """An event's version is its place here, from 1. A `Drop` or a `Handoff` ends each response."""

    def __init__(self):
        self.turns = []
        self._entries = []
        self._signal = Signal()

    def has(self, generation):
        return any(turn.answer[1] == generation.id for turn in self.turns)

    def begin(self, generation, prompt_id):
        parent = self.turns[-1].answer[1] if self.turns else ROOT
        self.turns.append(Turn(generation, prompt_id, 2 * len(self.turns), parent))
        return self.turns[-1]

    async def record(self, generation, turn):
        async def write(events):
            self._entries += events
            self._signal.notify()

        await write(turn.opening())
        index = 0
        while (step := await generation.step(index)) is not None:
            events = turn.step(step)
            if isinstance(step, Text):
                generation.writes.append((step.text, time.monotonic()))
            await write(events)
            index += 1
        await write(turn.closing())

    async def frames(self, seen, snapshot):
        """From a snapshot, or from a little before the version that the page has `seen`."""
        opened_at = len(self._entries)
        at = max(0, seen - REPEATED_EVENTS) if seen else opened_at
        if not seen:
            yield proto.frame({1: snapshot(), 10: at})
        while True:
            with trio.move_on_after(HEARTBEAT_S):
                await self._signal.until(lambda at=at: at < len(self._entries))
            if at == len(self._entries):
                yield proto.frame({6: {}})
                continue
            entry, at = self._entries[at], at + 1
            if isinstance(entry, dict):
                yield proto.frame({**entry, 10: at})
            elif at > opened_at:
                yield entry


def records_of(turns, branches):
    """An update that holds these turns. With `branches`, each prompt has a second answer."""
    update = {
        3: [message for turn in turns for message in (turn.prompt, turn.answer)],
        4: [group for turn in turns for group in turn.groups],
        5: [block for turn in turns for block in turn.blocks],
    }
    for turn in turns if branches else ():
        old = f"old-{turn.answer[1]}"
        update[3].append(turn.answer | {1: old})
        update[4].append({1: f"g-{old}", 2: old, 4: INLINE, 6: 1})
        update[5].append({1: f"b-{old}", 2: f"g-{old}", 4: 1, 9: ABANDONED})
    return update


class TimelineResponse:
    def __init__(self, log, seen, snapshot):
        self._frames = log.frames(seen, snapshot)

    async def __call__(self, scope, receive, send):
        headers = [(b"content-type", b"application/connect+proto")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        async with trio.open_nursery() as nursery, aclosing(self._frames):
            nursery.start_soon(_cancel_on_disconnect, receive, nursery.cancel_scope)
            async for frame in self._frames:
                if isinstance(frame, Handoff):
                    await send({"type": "http.response.body", "body": proto.trailer()})
                if not isinstance(frame, bytes):
                    break
                for part in (frame[:3], frame[3:]):
                    await send({"type": "http.response.body", "body": part, "more_body": True})
            nursery.cancel_scope.cancel()


async def _cancel_on_disconnect(receive, scope):
    while (await receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
