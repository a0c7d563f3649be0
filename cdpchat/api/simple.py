"""/sse: one prompt in, and events out. Alone among the streams, it can take text back."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count

from attrs import asdict

from cdpchat.api.dialect import Frames, Json, Writer, extension, frame
from cdpchat.api.failures import error_body
from cdpchat.api.fields import Fields
from cdpchat.api.question import Message, Question, Reply
from cdpchat.errors import ChatError
from cdpchat_drivers.events import Event, SourcesUpdate, TextDelta, TextReplace


def from_query(query: Mapping[str, str]) -> Fields:
    values: Json = {key: value for key, value in query.items() if key != "token"}
    for key in values.keys() & {"new_chat", "temporary", "stream"}:
        values[key] = {"true": True, "1": True, "false": False, "0": False}.get(values[key], "")
    with suppress(KeyError, ValueError):
        values["timeout_s"] = float(values["timeout_s"])
    return Fields(values)


def read(body: Fields) -> "SimpleWriter":
    named = [body.take("provider", str), body.take("model", str)]
    question = Question("/".join(filter(None, named)), stream=body.take("stream", bool, True))
    question.system.append(body.take("system", str, ""))
    question.add(Message("user", [body.need("prompt", str)]))
    question.take_extensions(body)
    return SimpleWriter(question)


class SimpleWriter(Writer):
    rewrites = True

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self._ids = count()

    def whole(self, reply: Reply) -> Json:
        answer: Json = extension(reply, with_images=True)["cdpchat"]
        return answer | {"text": reply.text}

    def opening(self) -> Frames:
        # With an id from the very start, an EventSource that reconnects is never taken for new.
        yield f"id: {next(self._ids)}\n\n"

    def event(self, event: Event) -> Frames:
        match event:
            case TextDelta(text):
                yield self._frame("delta", {"delta": text})
            case TextReplace(text):
                yield self._frame("replace", {"text": text})
            case SourcesUpdate(sources):
                yield self._frame("sources", {"sources": [asdict(source) for source in sources]})

    def closing(self, reply: Reply) -> Frames:
        yield self._frame("stop", self.whole(reply))

    def failure(self, error: ChatError) -> Frames:
        yield self._frame("error", error_body(error))

    def _frame(self, name: str, data: Json) -> str:
        return f"id: {next(self._ids)}\n{frame(data, name)}"
