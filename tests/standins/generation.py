"""One reply being played. It belongs to the server, and goes on whether or not anyone listens."""

import time
import uuid

import trio
from attrs import Factory, define

from .script import Fail, Gate, Image, Painted, Pause, Rewrite, Sources, Text, Thinking, Unlisted
from .waiting import Signal


@define
class Content:
    """An answer as it stands after some steps."""

    chunks: list = Factory(list)
    unlisted: str = ""
    reasoning: str = ""
    sources: tuple = ()
    images: tuple = ()
    failure: str | None = None

    @property
    def text(self):
        return "".join(self.chunks)

    def apply(self, step):
        match step:
            case Text(text):
                self.chunks.append(text)
            case Rewrite(text):
                self.chunks = [text]
            case Unlisted(text):
                self.unlisted += text
            case Thinking(text):
                self.reasoning += text
            case Sources(sources):
                self.sources = sources
            case Image():
                self.images += (step,)
            case Fail(kind):
                self.failure = kind


class Generation:
    def __init__(self, message, reply, served, conversation, on_end, generation_id=None):
        self.id = generation_id or str(uuid.uuid4())
        self.conversation = conversation or self.id
        self.message = message
        self.prompt = message.prompt
        # The model that answers, which need not be `message.model`.
        self.served = served
        self.reply = reply
        self.running = True
        self.stopped = False
        self.played = []
        # (text, time.monotonic()) for each piece of text, taken just before it is written.
        self.writes = []
        self.asked_at = time.monotonic()
        self.stop_asked_at = self.closed_at = None
        self._paints = 0
        self._on_end = on_end
        self._scope = trio.CancelScope()
        self._signal = Signal()

    def content(self, steps=None):
        """The answer after the first `steps` steps, or after all that have been played."""
        content = Content([self.reply.opening] if self.reply.opening else [])
        for step in self.played[:steps]:
            content.apply(step)
        return content

    async def play(self):
        with self._scope:
            for step in self.reply.steps:
                await self._take(step)
        self.stopped = self._scope.cancelled_caught
        self.running = False
        self._signal.notify()
        self._on_end()

    async def _take(self, step):
        if isinstance(step, Gate):
            await step.hold()
        elif isinstance(step, Pause):
            await trio.sleep(step.seconds)
        else:
            paints = self._paints
            self.played.append(step)
            self._signal.notify()
            if isinstance(step, Painted):
                await self._signal.until(lambda: self._paints > paints)

    def stop(self, after_s=0):
        self.stop_asked_at = time.monotonic()
        self._scope.deadline = min(self._scope.deadline, trio.current_time() + after_s)

    def painted(self):
        self._paints += 1
        self._signal.notify()

    async def step(self, index):
        """Wait for a step to be played. None if the generation ends first."""
        await self._signal.until(lambda: index < len(self.played) or not self.running)
        return self.played[index] if index < len(self.played) else None
