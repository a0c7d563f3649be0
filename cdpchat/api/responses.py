"""The requests of OpenAI's /v1/responses."""

import json

from attrs import evolve

from cdpchat._recent import Recent
from cdpchat.api.chat_completions import ROLES, UNSET, inline_file
from cdpchat.api.fields import Fields, from_data_url
from cdpchat.api.question import (
    Call,
    Message,
    Question,
    Tool,
    arguments_of,
    qualified,
    read_schema,
    read_tool,
)
from cdpchat.api.response_writer import Items, ResponseWriter
from cdpchat.errors import InvalidRequest

MAX_ITEMS = 2_000
MAX_ITEM_CHARS = 32 * 2**20  # Of them all.
_MAX_ID_CHARS = 64  # Ours are shorter, and one that is not ours is remembered too.
_ALSO_UNSET = (
    "reasoning include truncation max_tool_calls stream_options client_metadata "
    "context_management access_programs storage_routing"
)
_FREEFORM = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_SEARCH = "tool_search"


def recent_items() -> Items:
    """Where output items are kept, for clients that hand back only their ids."""
    return Recent(MAX_ITEMS, room=MAX_ITEM_CHARS, size=len)


def read(items: Items, body: Fields) -> ResponseWriter:
    question = Question(body.take("model", str, ""), stream=body.take("stream", bool, False))
    text = body.child("text")
    question.ignored = body.skip(f"{UNSET} {_ALSO_UNSET}") + text.skip("verbosity")
    question.take_stop(body, "stop")
    body.only("background", False)
    body.only("top_logprobs", 0)
    question.system.append(body.take("instructions", str, ""))
    if previous := body.take("previous_response_id", str):
        question.previous_turn = previous.removeprefix("resp_")[:_MAX_ID_CHARS]
    if body.holds("input", str):
        question.add(Message("user", [body.need("input", str)]))
    _read_tools(question, body)
    for item in body.children("input"):
        _read_item(question, item, items)
    if body.holds("tool_choice", dict):
        question.choose_tools("", body.child("tool_choice").need("name", str))
    else:
        question.choose_tools(body.take("tool_choice", str, "auto"))
    question.one_call = not body.take("parallel_tool_calls", bool, True)
    question.want_json(text.child("format"))
    text.finish()
    question.take_extensions(body)
    return ResponseWriter(question, items)


def _read_tools(question: Question, holder: Fields, namespace: str = "") -> list[str]:
    """Returns their names."""
    names = []
    for fields in holder.children("tools"):
        match kind := fields.need("type", str):
            case "function":
                tool = read_tool(fields, "parameters")
            case "custom":
                grammar = fields.child("format").take("definition", str, "")
                about = f"{fields.take('description', str, '')}\n{grammar}".strip()
                tool = Tool(fields.need("name", str), about, _FREEFORM, "freeform")
            case "tool_search" if fields.take("execution", str) == "client":
                schema = read_schema(fields, "parameters")
                tool = Tool(_SEARCH, fields.take("description", str, ""), schema, "search")
            case "namespace" if not namespace:
                names += _read_tools(question, fields, fields.need("name", str))
                continue
            case "tool_search" | "web_search" | "web_search_preview":
                # Every tool is described anyway, and a web chat searches as it sees fit.
                _ignore(question, f"tools.{kind}")
                continue
            case _:
                fields.refuse("type", kind)
        question.add_tool(tool := evolve(tool, namespace=namespace))
        names.append(tool.name)
    return names


def _ignore(question: Question, name: str) -> None:
    question.ignored += [name] * (name not in question.ignored)


def _referred_to(item: Fields, items: Items) -> Fields:
    if (kept := items.get(item.need("id", str))) is None:
        raise InvalidRequest(
            f"{item.path} refers to an item that this server does not remember. Set `store` to "
            "false, so that your client sends the items themselves."
        )
    return Fields(json.loads(kept), item.path)


def _read_item(question: Question, item: Fields, items: Items) -> None:
    is_reference = item.holds("id") and not item.holds("role")
    match kind := item.take("type", str, "item_reference" if is_reference else "message"):
        case "item_reference":
            _read_item(question, _referred_to(item, items), items)
        case "message":
            if (role := item.need("role", str)) not in ROLES:
                item.refuse("role", role)
            question.add(_filled(Message(ROLES[role]), item, "content"))
        case "function_call" | "custom_tool_call":
            freeform = item.take("input", str)
            arguments = arguments_of(item.take("arguments", str, ""))
            given = arguments if freeform is None else {"input": freeform}
            name = qualified(item.take("namespace", str, ""), item.need("name", str))
            question.add(Message("assistant", calls=[Call(item.need("call_id", str), name, given)]))
        case "tool_search_call":
            call = Call(item.take("call_id", str, ""), _SEARCH, item.take("arguments", object))
            question.add(Message("assistant", calls=[call]))
        case "tool_search_output":
            found = f"Tools found: {', '.join(_read_tools(question, item)) or 'none'}."
            question.add(Message("tool", [found], answers=item.take("call_id", str, "")))
        case "additional_tools":
            _read_tools(question, item)
        case "configuration_update":
            _ignore(question, f"input.{kind}")
        case "function_call_output" | "custom_tool_call_output":
            question.add(
                _filled(Message("tool", answers=item.need("call_id", str)), item, "output")
            )
        case "reasoning" | "image_generation_call":
            pass  # Our own, handed back. The site has them.
        case _:
            item.refuse("type", kind)


def _filled(message: Message, item: Fields, key: str) -> Message:
    for part in item.parts(key):
        match kind := part.need("type", str):
            case "text" | "input_text" | "output_text":
                message.texts.append(part.need("text", str))
            case "refusal":
                message.texts.append(part.need("refusal", str))
            case "input_image":
                part.only("file_id")
                url = part.need("image_url", str)
                message.files.append(from_data_url(url, None, part.name("image_url")))
            case "input_file":
                message.files.append(inline_file(part))
            case _:
                part.refuse("type", kind)
    return message
