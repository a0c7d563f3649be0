"""Tool calls, for a model that can only write text."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cdpchat._schemas import FENCED, misfit, parse_json
from cdpchat._values import find_flaw
from cdpchat.api.question import Call, Tool, find_tool, qualified
from cdpchat_policy import quoted

# From the first line that may begin a call, a stream waits for the end.
MAY_BE_A_CALL = re.compile(r"[ \t]*(```|~~~|\\?<tool_call|\{)")

_KEYS = {"name", "namespace", "arguments", "id", "type"}
_BLOCK = re.compile(
    FENCED + r"|^[ \t]*<tool_call>(?P<tagged>.*?)(?:</tool_call>|\Z)",
    re.DOTALL | re.MULTILINE,
)


class MalformedCall(Exception):
    """Its message says what is wrong, to the model and to the caller, and follows "because"."""


def list_tools(tools: Sequence[Tool]) -> str:
    listed = "\n".join(
        json.dumps(
            {"name": tool.name, "description": tool.description, "parameters": tool.schema},
            ensure_ascii=False,
        )
        for tool in tools
    )
    return f"<tools>\n{listed}\n</tools>"


def describe_tools(tools: Sequence[Tool]) -> str:
    return (
        f"I can run these tools for you, on my computer:\n\n{list_tools(tools)}\n\n"
        "To call one, write a code block in exactly this form, with valid JSON:\n\n"
        f"{write_call(Call('', 'TOOL_NAME', {'PARAMETER': 'VALUE'}))}\n\n"
        "Write one block for each call, then end your reply. I will send the results. Never make "
        "a result up. If you need no tool, just answer."
    )


def write_call(call: Call) -> str:
    body = json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
    return f"```tool_call\n{body}\n```"


def read_calls(
    text: str,
    tools: Sequence[Tool],
    turn_id: str,
    is_over: Callable[[str], bool] = lambda words: False,
) -> tuple[str, list[Call]]:
    """The text without its calls, and the calls. One that is malformed spoils them all.

    A call counts only if the reply `is_over` by none of the words before it.
    """
    words, position = "", 0
    calls: list[Call] = []
    for start, end, code in calls_in(text):
        words, position = words + text[position:start], end
        if not is_over(words):
            calls.append(_call(code, tools, f"call_{turn_id}_{len(calls) + 1}"))
    return words + text[position:], calls


def calls_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the code of each."""
    if _has_the_shape(text):
        yield 0, len(text), text
        return
    for block in _BLOCK.finditer(text):
        code = block["code"] or block["tagged"] or ""
        declared = block["tagged"] is not None or block["language"].strip() == "tool_call"
        if declared or _has_the_shape(code):  # A page may not show a block's language.
            yield block.start(), block.end(), code


def _has_the_shape(code: str) -> bool:
    return isinstance(value := _parsed(code), dict) and value.keys() == {"name", "arguments"}


def _call(code: str, tools: Sequence[Tool], call_id: str) -> Call:
    try:
        value = parse_json(code)
    except ValueError as error:
        raise MalformedCall(f"a call is not valid JSON ({error})") from None
    if not isinstance(value, dict) or not isinstance(name := value.get("name"), str):
        raise MalformedCall('a call is not a JSON object with "name" and "arguments"')
    if not (tool := find_tool(tools, qualified(str(value.get("namespace") or ""), name))):
        known = ", ".join(tool.name for tool in tools)
        raise MalformedCall(f"there is no tool {quoted(name)}; the tools are {known}")
    arguments = value.get("arguments", {})
    if isinstance(arguments, str):
        arguments = {"input": arguments} if tool.kind == "freeform" else _parsed(arguments)
    if value.keys() - _KEYS or not isinstance(arguments, dict):
        raise MalformedCall(f'the arguments of {tool.name} are not one object under "arguments"')
    if problem := find_flaw(arguments):
        raise MalformedCall(f"an argument of {tool.name} {problem[1]}")
    if fault := misfit(arguments, tool.schema):
        raise MalformedCall(f"the arguments of {tool.name} do not fit its schema: {fault}")
    return Call(call_id, tool.name, arguments)


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return None
