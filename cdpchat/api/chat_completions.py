"""OpenAI's /v1/chat/completions."""

import json
from typing import Literal

from cdpchat.api.dialect import Frames, Json, Writer, extension, frame, url_citations
from cdpchat.api.failures import error_body
from cdpchat.api.fields import Fields, from_base64, from_data_url
from cdpchat.api.forms import data_url
from cdpchat.api.question import Call, Message, Question, Reply, arguments_of, read_tool
from cdpchat.errors import ChatError
from cdpchat.outbound.parts import Attachment
from cdpchat_drivers.events import Event, ReasoningDelta, TextDelta

# What a web chat has no setting for, or what only concerns OpenAI's own books.
UNSET = (
    "temperature top_p top_k min_p seed max_tokens max_completion_tokens max_output_tokens "
    "presence_penalty frequency_penalty repetition_penalty logit_bias reasoning_effort verbosity "
    "user metadata store service_tier safety_identifier prompt_cache_key prompt_cache_retention "
    "prompt_cache_options prediction moderation"
)
ROLES: dict[str, Literal["system", "user", "assistant", "tool"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
}


def read(body: Fields) -> "ChatWriter":
    question = Question(body.take("model", str, ""), stream=body.take("stream", bool, False))
    question.ignored = body.skip(UNSET)
    question.take_stop(body, "stop")
    question.with_usage = body.child("stream_options").take("include_usage", bool, False)
    for key, *harmless in [("n", 1), ("logprobs", False), ("modalities", ["text"])]:
        body.only(key, *harmless)
    for fields in body.children("messages"):
        question.add(_message(fields))
    for tool in body.children("tools"):
        if (kind := tool.take("type", str, "function")) != "function":
            tool.refuse("type", kind)
        question.add_tool(read_tool(tool.child("function"), "parameters"))
    if body.holds("tool_choice", dict):
        question.choose_tools("", body.child("tool_choice").child("function").need("name", str))
    else:
        question.choose_tools(body.take("tool_choice", str, "auto"))
    question.one_call = not body.take("parallel_tool_calls", bool, True)
    question.want_json(body.child("response_format"))
    question.take_extensions(body)
    return ChatWriter(question)


def inline_file(fields: Fields) -> Attachment:
    for key in ("file_id", "file_url"):
        fields.only(key)
    data, name, path = fields.need("file_data", str), fields.take("filename", str), fields.path
    if data.startswith("data:"):
        return from_data_url(data, name, path)
    return from_base64(data, "", name, path)


def _message(fields: Fields) -> Message:
    if (role := fields.need("role", str)) not in ROLES:
        fields.refuse("role", role)
    message = Message(ROLES[role], answers=fields.take("tool_call_id", str, ""))
    if (name := fields.take("name", str)) and role == "user":
        message.texts.append(f"From {name}:")
    for part in fields.parts("content"):
        match kind := part.need("type", str):
            case "text" | "refusal":
                message.texts.append(part.need(kind, str))
            case "image_url":
                url = part.child(kind).need("url", str)
                message.files.append(from_data_url(url, None, part.name(kind)))
            case "file":
                message.files.append(inline_file(part.child(kind)))
            case _:
                part.refuse("type", kind)
    for call in fields.children("tool_calls"):
        function = call.child("function")
        arguments = arguments_of(function.take("arguments", str, ""))
        message.calls.append(Call(call.need("id", str), function.need("name", str), arguments))
    # Clients hand back whatever came with our own replies.
    fields.skip("annotations refusal reasoning reasoning_content images parsed cache_control")
    fields.finish()
    return message


class ChatWriter(Writer):
    def whole(self, reply: Reply) -> Json:
        message = {"role": "assistant", "content": reply.text or (None if reply.calls else "")}
        thought = {"reasoning_content": text} if (text := self.reasoning(reply)) else {}
        choice = {
            "index": 0,
            "message": message | thought | _extras(reply),
            "finish_reason": _finish_reason(reply),
        }
        return self._body("chat.completion", [choice]) | _usage(reply) | extension(reply)

    def opening(self) -> Frames:
        yield self._chunk({"role": "assistant", "content": ""})

    def event(self, event: Event) -> Frames:
        if isinstance(event, TextDelta):
            yield self._chunk({"content": event.text})
        elif isinstance(event, ReasoningDelta):
            yield self._chunk({"reasoning_content": event.text})

    def closing(self, reply: Reply) -> Frames:
        if extras := _extras(reply, indexed=True):
            yield self._chunk(extras)
        yield self._chunk({}, _finish_reason(reply), **extension(reply))
        if self.question.with_usage:
            yield frame(self._body("chat.completion.chunk", []) | _usage(reply))
        yield "data: [DONE]\n\n"

    def failure(self, error: ChatError) -> Frames:
        yield frame(error_body(error))

    def _chunk(self, delta: Json, finish_reason: str | None = None, **more: object) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return frame(self._body("chat.completion.chunk", [choice]) | more)

    def _body(self, kind: str, choices: list[Json]) -> Json:
        about = {"id": f"chatcmpl-{self.turn_id}", "object": kind, "created": self.created}
        return about | {"model": self.question.model, "choices": choices}


def _extras(reply: Reply, *, indexed: bool = False) -> Json:
    def listed(kind: str, items: list[Json]) -> list[Json]:
        place = [{"index": index} if indexed else {} for index in range(len(items))]
        return [{"type": kind, **at, **item} for at, item in zip(place, items, strict=True)]

    calls = [
        {"id": call.id, "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}
        for call in reply.calls
    ]
    images = [{"image_url": {"url": data_url(image)}} for image in reply.answer.images]
    extras = {
        "tool_calls": listed("function", calls),
        "annotations": listed("url_citation", [{"url_citation": c} for c in url_citations(reply)]),
        "images": listed("image_url", images),
    }
    return {key: value for key, value in extras.items() if value}


def _finish_reason(reply: Reply) -> str:
    return "tool_calls" if reply.calls else "stop" if reply.whole else "length"


def _usage(reply: Reply) -> Json:
    counts = {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens}
    return {"usage": counts | {"total_tokens": sum(counts.values())}}
