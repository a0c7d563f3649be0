"""Tool calls, for a model that can only write text."""

import json
import re
from collections.abc import Sequence
from typing import Any

from cdpchat.api.question import Call, Tool, fits

# From the first line that may begin a call, a stream waits for the end.
MAY_BE_A_CALL = re.compile(r"[ \t]*(```|~~~|\\?<tool_call|\{)")

_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,})(?P<language>[^\n`]*)\n"
    r"(?P<code>.*?)(?:^[ \t]*(?P=fence)[ \t]*$|\Z)"
    r"|^[ \t]*<tool_call>(?P<tagged>.*?)(?:</tool_call>|\Z)",
    re.DOTALL | re.MULTILINE,
)


class MalformedCall(Exception):
    pass


def describe_tools(tools: Sequence[Tool]) -> str:
    listed = "\n".join(
        json.dumps(
            {"name": tool.name, "description": tool.description, "parameters": tool.schema},
            ensure_ascii=False,
        )
        for tool in tools
    )
    return (
        f"I can run these tools for you, on my computer:\n\n<tools>\n{listed}\n</tools>\n\n"
        "To call one, write a code block in exactly this form, with valid JSON:\n\n"
        f"{write_call(Call('', 'TOOL_NAME', {'PARAMETER': 'VALUE'}))}\n\n"
        "Write one block for each call, then end your reply. I will send the results. Never make "
        "a result up. If you need no tool, just answer."
    )


def write_call(call: Call) -> str:
    body = json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
    return f"```tool_call\n{body}\n```"


def read_calls(text: str, tools: Sequence[Tool], turn_id: str) -> tuple[str, list[Call]]:
    """The text without its calls, and the calls. One that is malformed spoils them all."""
    known = {tool.name: tool for tool in tools}
    calls: list[Call] = []

    def take(code: str, *, declared: bool) -> bool:
        value = _parsed(code)
        # A page may not show a block's language, so the shape alone is enough.
        shaped = isinstance(value, dict) and value.keys() == {"name", "arguments"}
        if not (declared or shaped):
            return False
        if not isinstance(value, dict) or not isinstance(name := value.get("name"), str):
            raise MalformedCall("it is not a JSON object with a name")
        if name not in known:
            raise MalformedCall("it names no known tool")
        arguments = value.get("arguments", {})
        arguments = _parsed(arguments) if isinstance(arguments, str) else arguments
        strays = value.keys() - {"name", "arguments", "id", "type"}
        if strays or not (isinstance(arguments, dict) and fits(arguments, known[name].schema)):
            raise MalformedCall(f"its arguments do not fit the schema of {name}")
        calls.append(Call(f"call_{turn_id}_{len(calls) + 1}", name, arguments))
        return True

    def without_call(block: re.Match[str]) -> str:
        declared = block["tagged"] is not None or block["language"].strip() == "tool_call"
        return "" if take(block["code"] or block["tagged"] or "", declared=declared) else block[0]

    rest = "" if take(text, declared=False) else _BLOCK.sub(without_call, text)
    return rest, calls


def parse_json(text: str) -> Any:
    """Raises `ValueError`. A line end inside a string is a model's commonest slip, and harmless."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return json.loads(text, strict=False, parse_constant=refuse)
    except RecursionError:
        raise ValueError("too deep") from None


def code_blocks(text: str) -> list[str]:
    return [block["code"] for block in _BLOCK.finditer(text) if block["code"]]


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return None
