"""The one request and the one reply that every protocol is translated to and from."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from attrs import Factory, define, evolve, frozen

from cdpchat._schemas import Schema, check_schema
from cdpchat._values import find_flaw
from cdpchat.answer import Answer
from cdpchat.api.fields import Fields
from cdpchat.errors import InvalidRequest
from cdpchat.outbound.parts import Attachment
from cdpchat.store.records import digest
from cdpchat_policy import quoted

FORMATS = ("markdown", "plain", "json", "image")
MAX_STOPS = 64
MAX_STOP_CHARS = 200


@frozen
class Call:
    id: str
    name: str
    arguments: Any


@define
class Message:
    """One message of the history that a client sent.

    That of a `tool` is the result of the call whose id it `answers`.
    """

    role: Literal["system", "user", "assistant", "tool"]
    texts: list[str] = Factory(list)
    files: list[Attachment] = Factory(list)
    calls: list[Call] = Factory(list)
    answers: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self.texts))


@frozen
class Tool:
    """One of a client's tools. A `freeform` one takes text, which we carry as {"input": ...}."""

    bare_name: str
    description: str
    schema: Schema
    kind: Literal["function", "freeform", "search"] = "function"
    namespace: str = ""

    @property
    def name(self) -> str:
        return qualified(self.namespace, self.bare_name)


@define
class Question:
    """An HTTP request, in terms that belong to no protocol."""

    model: str = ""
    fallback: str = ""  # The provider for a model that we do not know.
    system: list[str] = Factory(list)
    messages: list[Message] = Factory(list)
    tools: list[Tool] = Factory(list)
    must_call: list[str] = Factory(list)  # One of these.
    one_call: bool = False
    format: str = "markdown"
    schema: Schema | None = None
    stop: list[str] = Factory(list)
    stream: bool = False
    with_reasoning: bool = True
    with_usage: bool = False
    previous_turn: str | None = None
    options: dict[str, Any] = Factory(dict)
    ignored: list[str] = Factory(list)

    @property
    def digest(self) -> str:
        """Of what is asked, however the answer is to be delivered."""
        said = [
            digest(m.role, m.text, repr(m.calls), *(file.data for file in m.files))
            for m in self.messages
        ]
        asked = evolve(
            self, messages=[], stream=False, with_reasoning=False, with_usage=False, ignored=[]
        )
        return digest(repr(asked), *said)

    def add(self, message: Message) -> None:
        last = self.messages[-1] if self.messages else None
        if message.role == "system" and last is None and not message.files:
            self.system.append(message.text)
        elif last and last.role == message.role == "assistant":
            last.texts += message.texts
            last.calls += message.calls
        else:
            self.messages.append(message)

    def add_tool(self, tool: Tool) -> None:
        self.tools = [*(known for known in self.tools if known.name != tool.name), tool]

    def take_stop(self, body: Fields, key: str) -> None:
        given = [body.need(key, str)] if body.holds(key, str) else body.take(key, list, [])
        if len(given) > MAX_STOPS or not all(
            isinstance(each, str) and len(each) <= MAX_STOP_CHARS for each in given
        ):
            raise InvalidRequest(
                f"{key} must be at most {MAX_STOPS} strings, of up to {MAX_STOP_CHARS} characters."
            )
        self.stop = list(filter(None, given))

    def choose_tools(self, choice: str, name: str | None = None) -> None:
        names = [tool.name for tool in self.tools]
        if name and (named := find_tool(self.tools, name)):
            name = named.name
        if choice == "none":
            self.tools = []
        elif name is not None and name not in names:
            raise InvalidRequest(f"tool_choice names {quoted(name)}, which is not among the tools.")
        elif name or choice in ("required", "any"):
            self.must_call = [name] if name else names
        elif choice != "auto":
            raise InvalidRequest(f"tool_choice {quoted(choice)} is not supported.")

    def want_json(self, fields: Fields) -> None:
        """Read a response format, in the form of any of the protocols."""
        kind = fields.take("type", str, "text")
        if kind not in ("text", "json_object", "json_schema"):
            fields.refuse("type", kind)
        if kind != "text":
            self.format = "json"
        if kind == "json_schema":
            holder = fields.child("json_schema") if fields.holds("json_schema") else fields
            self.schema = holder.need("schema", dict)
            check_schema(self.schema, holder.name("schema"))
            if description := holder.take("description", str):
                self.schema = {"description": description} | self.schema
        elif kind == "json_object":
            self.schema = {"type": "object"}

    def take_extensions(self, body: Fields) -> None:
        """The fields that are ours, in every protocol. Call it last."""
        for key in ("session", "mode", "timeout_s"):
            self.options[key] = body.take(key, object)
        for key in ("new_chat", "temporary"):
            self.options[key] = body.take(key, bool, False)
        wanted = body.take("outputFormat", str) or body.take("output_format", str) or self.format
        if wanted not in FORMATS or (self.format == "json" != wanted):
            raise InvalidRequest(
                f"outputFormat must be one of {', '.join(FORMATS)}, and fit any response format."
            )
        self.format = wanted
        if self.stop and wanted in ("json", "image"):  # A part of either is of no use.
            self.stop, self.ignored = [], [*self.ignored, "stop"]
        body.finish()
        if not self.messages or self.messages[-1].role == "assistant":
            raise InvalidRequest(
                "The messages must end with one of the user's, or with a tool's result. "
                "A web chat cannot continue a prefilled answer."
            )


@frozen
class Reply:
    """What a question comes to, before a protocol's writer gives it its form.

    `text` is the answer as this caller gets it. Where that is not as the model wrote it, `aside`
    is what the model should hear before its next turn.
    """

    answer: Answer
    text: str
    calls: list[Call]
    input_tokens: int
    stop_sequence: str | None = None
    aside: str = ""

    @property
    def whole(self) -> bool:
        return self.answer.state == "complete" or self.stop_sequence is not None

    @property
    def output_tokens(self) -> int:
        return estimate_tokens(self.answer.text + self.answer.reasoning)


def read_schema(fields: Fields, key: str) -> Schema:
    """Of a tool's arguments."""
    schema = fields.take(key, dict) or {"type": "object"}
    check_schema(schema, fields.name(key))
    return schema


def read_tool(fields: Fields, schema_key: str) -> Tool:
    schema = read_schema(fields, schema_key)
    return Tool(fields.need("name", str), fields.take("description", str, ""), schema)


def qualified(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


def find_tool(tools: Sequence[Tool], name: str) -> Tool | None:
    """A namespace may be left out where that leaves no doubt."""
    found = [t for t in tools if t.name == name] or [t for t in tools if t.bare_name == name]
    return found[0] if len(found) == 1 else None


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 4)


def arguments_of(text: str) -> Any:
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return text
    return text if find_flaw(value) else value
