"""One question and its answer, as the caller holds it."""

from typing import Self

from cdpchat.answer import Answer
from cdpchat.chat.task import TurnTask
from cdpchat_drivers.events import Event


class Turn:
    """A running or finished turn. Iterate over it for its events.

    Capture never waits for you: events that you have not read yet are merged. If the turn fails,
    the iteration raises its `ChatError` after the last event.
    """

    def __init__(self, task: TurnTask) -> None:
        self.id = task.id
        self.provider = task.provider
        self.session = task.session
        self._task = task
        self._events = task.events()

    def __repr__(self) -> str:
        return f"<cdpchat.Turn {self.id} on {self.provider}>"

    @property
    def text(self) -> str:
        """The answer's text so far, which may be ahead of the events that you have read."""
        so_far = self._task.so_far()
        return so_far.text if isinstance(so_far, Answer) else so_far.partial_text or ""

    @property
    def answer(self) -> Answer:
        """The result. Raises the turn's `ChatError`, or `RuntimeError` before the end."""
        return self._task.answer

    async def stop(self) -> None:
        """Stop the site and wait for the turn to end; `answer` then holds what had come.

        It may be called twice, and from any task.
        """
        await self._task.stop()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        return await anext(self._events)
