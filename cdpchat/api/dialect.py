"""What each protocol supplies: the frames of one response."""

import json
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from cdpchat.api.forms import data_url
from cdpchat.api.question import Question, Reply
from cdpchat.errors import ChatError
from cdpchat_drivers.events import Event

Json = dict[str, Any]
Frames = Iterator[str]


class Writer(ABC):
    """Writes one response in the form that a protocol's clients expect."""

    rewrites = False  # Whether its stream can take text back.

    def __init__(self, question: Question) -> None:
        self.question = question
        self.turn_id = secrets.token_hex(6)  # Until the turn has begun.
        self.created = int(time.time())

    @abstractmethod
    def whole(self, reply: Reply) -> Json: ...

    @abstractmethod
    def opening(self) -> Frames: ...

    @abstractmethod
    def event(self, event: Event) -> Frames: ...

    @abstractmethod
    def closing(self, reply: Reply) -> Frames:
        """All the text has been given as events by now."""

    @abstractmethod
    def failure(self, error: ChatError) -> Frames: ...

    def keep_alive(self) -> Frames:
        yield ": keep-alive\n\n"

    def reasoning(self, reply: Reply) -> str:
        return reply.answer.reasoning if self.question.with_reasoning else ""


def frame(data: object, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def extension(reply: Reply, *, with_images: bool = False) -> Json:
    """The answer as every other front end gives it, citation markers and warnings included."""
    answer = reply.answer.to_json()
    for described, image in zip(answer["images"], reply.answer.images, strict=True):
        if with_images:
            described["data_url"] = data_url(image)
    return {"cdpchat": answer}


def url_citations(reply: Reply) -> list[Json]:
    span = {"start_index": 0, "end_index": len(reply.text)}
    return [{"url": s.url, "title": s.title, **span} for s in reply.answer.sources if s.url]
