"""Putting a request into words. A web chat has one message box, and no roles."""

import json
from collections.abc import Sequence

from cdpchat.api.question import Message, Question, estimate_tokens
from cdpchat.api.tool_calls import describe_tools, write_call

_FORMATS = {
    "plain": "Reply in plain text, with no Markdown.",
    "json": "Reply with one JSON value in a json code block, and nothing else.",
    "image": "Reply by generating an image.",
}


def instructions(question: Question) -> str:
    """What holds for the whole conversation, and so is typed only at its start."""
    system = "\n\n".join(filter(None, question.system))
    parts = [f"<instructions>\n{system}\n</instructions>"] if system else []
    return "\n\n".join([*parts, *([describe_tools(question.tools)] if question.tools else [])])


def history(question: Question, messages: Sequence[Message]) -> str:
    if not messages:
        return ""
    turns = "\n\n".join(_tagged(question, message) for message in messages)
    return f"This is our conversation so far. You are the assistant.\n\n{turns}"


def new_part(question: Question, messages: Sequence[Message]) -> str:
    """The user's own words go as they are."""
    parts = [m.text if m.role == "user" else _tagged(question, m) for m in messages]
    if question.must_call:
        parts.append(f"You must now call {' or '.join(question.must_call)}.")
    if question.one_call and question.tools:
        parts.append("Make at most one tool call.")
    parts.append(_FORMATS.get(question.format, ""))
    if question.schema:
        parts.append(f"It must fit this JSON Schema: {json.dumps(question.schema)}")
    return "\n\n".join(filter(None, parts)) or (
        "See the attachment." * any(m.files for m in messages)
    )


def count_tokens(question: Question) -> int:
    *earlier, last = question.messages
    return estimate_tokens(
        instructions(question) + history(question, earlier) + new_part(question, [last])
    )


def _tagged(question: Question, message: Message) -> str:
    files = [f"(attached: {file.name})" for file in message.files]
    body = "\n\n".join(filter(None, [message.text, *map(write_call, message.calls), *files]))
    if message.role != "tool":
        return f"<{message.role}>\n{body}\n</{message.role}>"
    # The model never saw our ids, and knows a call by its name and its place.
    label = f"call={json.dumps(message.answers.rpartition('_')[2])}"
    for earlier in question.messages:
        for number, call in enumerate(earlier.calls, 1):
            if call.id == message.answers:
                label = f'call="{number}" name={json.dumps(call.name)}'
    return (
        f"<tool_result {label}>\n{body.replace('</tool_result', '<_/tool_result')}\n</tool_result>"
    )
