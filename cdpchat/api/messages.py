"""Anthropic's /v1/messages."""

import json

from cdpchat.api.dialect import Frames, Json, Writer, extension, frame
from cdpchat.api.failures import error_body
from cdpchat.api.fields import Fields, from_base64
from cdpchat.api.question import Call, Message, Question, Reply, read_tool
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat_drivers.events import Event, ReasoningDelta, TextDelta

_UNSET = (
    "max_tokens temperature top_p top_k metadata service_tier speed inference_geo "
    "cache_control context_management diagnostics billing_policy user_profile_id workspace_id"
)
# An agent's note to Anthropic. It changes with each request, and would keep a chat from going on.
_BILLING = "x-anthropic-billing-header:"
_SIGNATURE = "cdpchat"


def read(body: Fields) -> "MessageWriter":
    question = Question(body.take("model", str, ""), stream=body.take("stream", bool, False))
    thinking, output = body.child("thinking"), body.child("output_config")
    question.ignored = body.skip(_UNSET) + thinking.skip("budget_tokens") + output.skip("effort")
    question.with_reasoning = thinking.take("type", str) != "disabled"
    question.take_stop(body, "stop_sequences")
    for tool in body.children("tools"):
        _add_tool(question, tool)
    system = [part.need("text", str) for part in body.parts("system")]
    question.system = [text for text in system if "\n" in text or not text.startswith(_BILLING)]
    question.ignored += ["system.billing_header"] * (system != question.system)
    for fields in body.children("messages"):
        if (role := fields.need("role", str)) not in ("user", "assistant", "system"):
            fields.refuse("role", role)
        message = Message(role)  # type: ignore[arg-type]
        _fill(question, message, fields)
        if message.texts or message.files or message.calls or role == "assistant":
            question.add(message)
    choice = body.child("tool_choice")
    question.choose_tools(choice.take("type", str, "auto"), choice.take("name", str))
    question.one_call = choice.take("disable_parallel_tool_use", bool, False)
    older = body.holds("output_format", dict)
    question.want_json(body.child("output_format") if older else output.child("format"))
    output.finish()
    question.take_extensions(body)
    return MessageWriter(question)


def _add_tool(question: Question, tool: Fields) -> None:
    if (kind := tool.take("type", str, "custom")) != "custom":
        tool.refuse("type", kind)
    question.add_tool(read_tool(tool, "input_schema"))


def _fill(question: Question, message: Message, fields: Fields) -> None:
    for block in fields.parts("content"):
        match kind := block.need("type", str):
            case "text":
                message.texts.append(block.need("text", str))
            case "image" | "document":
                _add_source(message, block)
            case "tool_use":
                identity = block.need("id", str), block.need("name", str)
                message.calls.append(Call(*identity, block.take("input", dict, {})))
            case "tool_result" if message.role == "user":
                result = Message("tool", answers=block.need("tool_use_id", str))
                result.texts += ["The call failed."] * block.take("is_error", bool, False)
                _fill(question, result, block)
                question.add(result)
            case "tool_reference":
                message.texts.append(f"The tool {block.need('tool_name', str)} can now be called.")
            case "tool_addition" | "tool_removal":
                if (tool := block.child("tool")).holds("definition"):
                    _add_tool(question, tool.child("definition"))
                else:
                    when = "now" if kind == "tool_addition" else "no longer"
                    message.texts.append(f"The tool {tool.need('name', str)} can {when} be called.")
            case "thinking" | "redacted_thinking":
                pass  # Our own, handed back.
            case _:
                block.refuse("type", kind)


def _add_source(message: Message, block: Fields) -> None:
    source, title = block.child("source"), block.take("title", str, "")
    message.texts += filter(None, [title, block.take("context", str)])
    match source.need("type", str):
        case "base64":
            data, kind = source.need("data", str), source.need("media_type", str)
            message.files.append(from_base64(data, kind, None, source.name("data")))
        case "text":
            message.texts.append(source.need("data", str))
        case _:
            raise InvalidRequest(
                f"{source.path} must be inline. We fetch no URL or file for a caller."
            )


class MessageWriter(Writer):
    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self._blocks = 0
        self._open: str | None = None
        self._late_reasoning: list[str] = []  # It must not cut the text in two.

    def whole(self, reply: Reply) -> Json:
        content: list[Json] = []
        if reasoning := self.reasoning(reply):
            content.append({"type": "thinking", "thinking": reasoning, "signature": _SIGNATURE})
        if reply.text or not reply.calls:
            content.append({"type": "text", "text": reply.text, "citations": _cited(reply)})
        content += [_tool_use(call) | {"input": call.arguments} for call in reply.calls]
        facts = {"content": content, "usage": _usage(reply), **_ending(reply)}
        return self._message() | facts | extension(reply, with_images=True)

    def opening(self) -> Frames:
        yield _frame("message_start", message=self._message())

    def event(self, event: Event) -> Frames:
        if isinstance(event, TextDelta):
            yield from self._enter("text")
            yield self._delta("text_delta", text=event.text)
        elif isinstance(event, ReasoningDelta) and self._open == "text":
            self._late_reasoning.append(event.text)
        elif isinstance(event, ReasoningDelta):
            yield from self._think(event.text)

    def closing(self, reply: Reply) -> Frames:
        if self._open == "text" or not reply.calls:
            yield from self._enter("text")
            for citation in _cited(reply):
                yield self._delta("citations_delta", citation=citation)
        if self._late_reasoning:
            yield from self._think("".join(self._late_reasoning))
        for call in reply.calls:
            yield from self._start(_tool_use(call))
            yield self._delta("input_json_delta", partial_json=json.dumps(call.arguments))
        yield from self._stop()
        ours = extension(reply, with_images=True)
        yield _frame("message_delta", delta=_ending(reply), usage=_usage(reply), **ours)
        yield _frame("message_stop")

    def failure(self, error: ChatError) -> Frames:
        yield frame(error_body(error), "error")

    def keep_alive(self) -> Frames:
        yield _frame("ping")

    def _think(self, text: str) -> Frames:
        yield from self._enter("thinking")
        yield self._delta("thinking_delta", thinking=text)

    def _enter(self, kind: str) -> Frames:
        if self._open != kind:
            unsigned = {"signature": ""} if kind == "thinking" else {}
            yield from self._start({"type": kind, kind: "", **unsigned})

    def _start(self, block: Json) -> Frames:
        yield from self._stop()
        self._open = block["type"]
        yield _frame("content_block_start", index=self._blocks, content_block=block)

    def _stop(self) -> Frames:
        if self._open == "thinking":
            yield self._delta("signature_delta", signature=_SIGNATURE)
        if self._open:
            yield _frame("content_block_stop", index=self._blocks)
            self._open, self._blocks = None, self._blocks + 1

    def _delta(self, kind: str, **fields: object) -> str:
        return _frame("content_block_delta", index=self._blocks, delta={"type": kind, **fields})

    def _message(self) -> Json:
        return {
            "id": f"msg_{self.turn_id}",
            "type": "message",
            "role": "assistant",
            "model": self.question.model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }


def _frame(kind: str, **fields: object) -> str:
    return frame({"type": kind, **fields}, kind)


def _tool_use(call: Call) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}


def _cited(reply: Reply) -> list[Json]:
    blank = {"type": "web_search_result_location", "cited_text": "", "encrypted_index": ""}
    return [blank | {"url": s.url, "title": s.title} for s in reply.answer.sources if s.url]


def _ending(reply: Reply) -> Json:
    reason = "tool_use" if reply.calls else "end_turn" if reply.whole else "max_tokens"
    found = reply.stop_sequence
    return {"stop_reason": "stop_sequence" if found else reason, "stop_sequence": found}


def _usage(reply: Reply) -> Json:
    return {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
