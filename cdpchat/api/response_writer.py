"""The replies of OpenAI's /v1/responses."""

import base64
import json
from typing import Any

from cdpchat._recent import Recent
from cdpchat.api.dialect import Frames, Json, Writer, extension, frame, url_citations
from cdpchat.api.failures import error_body
from cdpchat.api.question import Call, Question, Reply
from cdpchat.errors import ChatError
from cdpchat_drivers.events import Event, ReasoningDelta, TextDelta

Items = Recent[str]  # Output items as JSON, by id.


class ResponseWriter(Writer):
    def __init__(self, question: Question, items: Items) -> None:
        super().__init__(question)
        self._items = items
        self._output: list[Json] = []
        self._sequence = 0
        # Reasoning may go on after the text has begun, so both stay open until the end.
        self._open: dict[str, tuple[int, list[str]]] = {}

    def whole(self, reply: Reply) -> Json:
        for event in (ReasoningDelta(self.reasoning(reply)), TextDelta(reply.text)):
            list(self.event(event) if event.text else ())
        list(self._close_items(reply))
        return self._finished(reply)

    def opening(self) -> Frames:
        for stage in ("created", "in_progress"):
            yield self._frame(f"response.{stage}", response=self._response("in_progress"))

    def event(self, event: Event) -> Frames:
        if not isinstance(event, TextDelta | ReasoningDelta):
            return
        kind = "message" if isinstance(event, TextDelta) else "reasoning"
        yield from self._begin(kind)
        self._open[kind][1].append(event.text)
        yield self._text_frame(kind, "delta", delta=event.text)

    def closing(self, reply: Reply) -> Frames:
        yield from self._close_items(reply)
        response = self._finished(reply)
        yield self._frame(f"response.{response['status']}", response=response)

    def failure(self, error: ChatError) -> Frames:
        facts = error_body(error)["error"]
        # Only a nested `error` makes the SDK raise.
        yield self._frame("error", error=facts, code=error.code, message=error.message, param=None)
        reason = {"code": "server_error", "message": error.message}
        yield self._frame("response.failed", response=self._response("failed") | {"error": reason})

    def keep_alive(self) -> Frames:
        """An event, since Codex takes a stream of comments for idle."""
        yield self._frame("response.in_progress", response=self._response("in_progress"))

    def _begin(self, kind: str) -> Frames:
        if kind in self._open:
            return
        self._open[kind] = len(self._output), []
        empty: Json = {"role": "assistant", "content": []} if kind == "message" else {"summary": []}
        yield self._add({"type": kind, "status": "in_progress", **empty})
        yield self._part_frame(kind, "added", _part(kind, ""))

    def _close_items(self, reply: Reply) -> Frames:
        if not reply.calls:
            yield from self._begin("message")
        for kind, (index, pieces) in self._open.items():
            part = _part(kind, "".join(pieces))
            for number, cited in enumerate(url_citations(reply) if kind == "message" else ()):
                part["annotations"].append(note := {"type": "url_citation", **cited})
                at = {"annotation_index": number, "annotation": note}
                yield self._text_frame(kind, "annotation.added", **at)
            yield self._text_frame(kind, "done", text=part["text"])
            yield self._part_frame(kind, "done", part)
            yield self._done(index, {"content" if kind == "message" else "summary": [part]})
        for image in reply.answer.images:
            yield self._add({"type": "image_generation_call", "status": "in_progress"})
            yield self._done(-1, {"result": base64.b64encode(image.data).decode()})
        for call in reply.calls:
            yield from self._call(call)

    def _call(self, call: Call) -> Frames:
        tool = next(tool for tool in self.question.tools if tool.name == call.name)
        about: Json = {"call_id": call.id, "status": "in_progress"}
        if tool.kind == "search":
            yield self._add(
                {"type": "tool_search_call", "execution": "client", "arguments": {}, **about}
            )
            yield self._done(-1, {"arguments": call.arguments})
            return
        freeform = tool.kind == "freeform"
        kind, key = ("custom_tool_call", "input") if freeform else ("function_call", "arguments")
        value = call.arguments["input"] if freeform else json.dumps(call.arguments)
        namespace = {"namespace": tool.namespace} if tool.namespace else {}
        yield self._add({"type": kind, "name": tool.bare_name, key: "", **namespace, **about})
        at = self._place(len(self._output) - 1)
        yield self._frame(f"response.{kind}_{key}.delta", delta=value, **at)
        yield self._frame(f"response.{kind}_{key}.done", name=tool.bare_name, **{key: value}, **at)
        yield self._done(-1, {key: value})

    def _add(self, item: Json) -> str:
        index = len(self._output)
        self._output.append(item := {"id": f"item_{self.turn_id}_{index}", **item})
        return self._frame("response.output_item.added", output_index=index, item=item)

    def _done(self, index: int, fields: Json) -> str:
        item, index = self._output[index], index % len(self._output)
        item |= fields | {"status": "completed"}
        self._items.keep(item["id"], json.dumps(item | {"result": None}))
        return self._frame("response.output_item.done", output_index=index, item=item)

    def _place(self, index: int) -> Json:
        return {"item_id": self._output[index]["id"], "output_index": index}

    def _text_frame(self, kind: str, stage: str, **fields: Any) -> str:
        at = self._place(self._open[kind][0]) | fields
        if kind == "message":
            return self._frame(f"response.output_text.{stage}", content_index=0, logprobs=[], **at)
        return self._frame(f"response.reasoning_summary_text.{stage}", summary_index=0, **at)

    def _part_frame(self, kind: str, stage: str, part: Json) -> str:
        at = self._place(self._open[kind][0]) | {"part": part}
        if kind == "message":
            return self._frame(f"response.content_part.{stage}", content_index=0, **at)
        return self._frame(f"response.reasoning_summary_part.{stage}", summary_index=0, **at)

    def _frame(self, kind: str, **fields: Any) -> str:
        self._sequence += 1
        return frame({"type": kind, "sequence_number": self._sequence - 1, **fields}, kind)

    def _finished(self, reply: Reply) -> Json:
        usage = {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        }
        response = self._response("completed" if reply.whole else "incomplete")
        cut = None if reply.whole else {"reason": "max_output_tokens"}
        return response | {"usage": usage, "incomplete_details": cut} | extension(reply)

    def _response(self, status: str) -> Json:
        return {
            "id": f"resp_{self.turn_id}",
            "object": "response",
            "created_at": self.created,
            "status": status,
            "model": self.question.model,
            "output": self._output,
            "error": None,
            "parallel_tool_calls": not self.question.one_call,
            "tool_choice": "required" if self.question.must_call else "auto",
            "tools": [
                {"type": "function", "name": tool.name, "parameters": tool.schema, "strict": False}
                for tool in self.question.tools
            ],
        }


def _part(kind: str, text: str) -> Json:
    if kind == "message":
        return {"type": "output_text", "text": text, "annotations": []}
    return {"type": "summary_text", "text": text}
