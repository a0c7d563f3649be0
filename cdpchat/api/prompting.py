"""Putting a request into words. A web chat has one message box, and no roles."""

import json
from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from cdpchat._schemas import ASK_FOR_JSON, ask_to_fit
from cdpchat.api.history import Chat
from cdpchat.api.question import Message, Question, estimate_tokens
from cdpchat.api.tool_calls import MalformedCall, describe_tools, list_tools, write_call
from cdpchat.outbound.parts import Attachment
from cdpchat.store.records import digest
from cdpchat_drivers.site import Site

PREAMBLE_FILE = "conversation.txt"
_FORMATS = {
    "plain": "Reply in plain text, with no Markdown.",
    "json": ASK_FOR_JSON,
    "image": "Reply by generating an image.",
}


def compose(
    question: Question, site: Site, unseen: Sequence[Message], chat: Chat | None
) -> tuple[str, list[Attachment]]:
    """The prompt and the files that bring a chat up to date. None is one that knows nothing."""
    earlier, news = split(unseen)
    files = _named_apart([file for message in unseen for file in message.files])
    told = [_instructions(question, chat or Chat()), _history(question, earlier, chat)]
    if not (prompt := _new_part(question, news)):
        return "", files
    preamble = _joined(*told)
    if not site.upload or len(preamble) + len(prompt) <= site.inline_chars:
        return _joined(preamble, prompt), files
    if len(prompt) > site.inline_chars:  # The user's own words are typed, however long.
        results = [message for message in news if message.role == "tool"]
        preamble = _joined(preamble, *_tagged(question, results))
        prompt = _new_part(question, [message for message in news if message.role != "tool"])
    if not preamble:
        return prompt, files
    files.append(Attachment(PREAMBLE_FILE, "text/plain", preamble.encode(errors="replace")))
    return _joined(
        f"First read all of {PREAMBLE_FILE}, and follow it. It belongs here.", prompt
    ), files


def correction(question: Question, problem: MalformedCall) -> str:
    said = (
        f"I ran none of the tool calls in your last reply, because {problem}. Write them again, "
        "corrected, each in its own tool_call code block. If you meant no call, answer without one."
    )
    return _new_part(question, [Message("user", [said])])


def chat_after(question: Question, context: Counter[str]) -> Chat:
    """What a chat knows once `compose` has brought it up to date."""
    tools = {tool.name: digest(list_tools([tool])) for tool in question.tools}
    return Chat(digest(*question.system), tools, context)


def split(messages: Sequence[Message]) -> tuple[list[Message], list[Message]]:
    """The messages up to the assistant's last, and those since."""
    spoken = (n for n, message in enumerate(messages, 1) if message.role == "assistant")
    count = max(spoken, default=0)
    return list(messages[:count]), list(messages[count:])


def count_tokens(question: Question) -> int:
    *earlier, last = question.messages
    told = _instructions(question, Chat()) + _history(question, earlier, None)
    return estimate_tokens(told + _new_part(question, [last]))


def body(message: Message) -> str:
    files = [f"(attached: {file.name})" for file in message.files]
    return _joined(message.text, *map(write_call, message.calls), *files)


def _instructions(question: Question, chat: Chat) -> str:
    """What holds for the whole conversation, and so is typed only if it is new to the chat."""
    after, system = chat_after(question, Counter()), _joined(*question.system)
    parts = [chat.aside]
    if system and after.system != chat.system:
        parts.append(f"<instructions>\n{system}\n</instructions>")
    if gone := [name for name in chat.tools if name not in after.tools]:
        parts.append(f"These tools can no longer be called: {', '.join(gone)}.")
    if new := [t for t in question.tools if after.tools[t.name] != chat.tools.get(t.name)]:
        added = f"These tools are new, or have changed:\n\n{list_tools(new)}"
        parts.append(added if chat.tools else describe_tools(new))
    return _joined(*parts)


def _history(question: Question, messages: Sequence[Message], chat: Chat | None) -> str:
    if not messages:
        return ""
    heading = (
        "These messages are part of our conversation too. They replace any earlier version."
        if chat
        else "This is our conversation so far."
    )
    return _joined(f"{heading} You are the assistant.", *_tagged(question, messages))


def _new_part(question: Question, messages: Sequence[Message]) -> str:
    """The user's own words go as they are."""
    tagged = zip(messages, _tagged(question, messages), strict=True)
    parts = [message.text if message.role == "user" else text for message, text in tagged]
    if question.must_call:
        parts.append(f"You must now call {' or '.join(question.must_call)}.")
    if question.one_call and question.tools:
        parts.append("Make at most one tool call.")
    parts.append(_FORMATS.get(question.format, ""))
    if question.schema:
        parts.append(ask_to_fit(question.schema))
    return _joined(*parts) or ("See the attachment." * any(m.files for m in messages))


def _tagged(question: Question, messages: Sequence[Message]) -> list[str]:
    # The model never saw our ids, and knows a call by its name and its place.
    labels = {
        call.id: f'call="{number}" name={json.dumps(call.name)}'
        for message in question.messages
        for number, call in enumerate(message.calls, 1)
    }
    return [
        _result(m, labels) if m.role == "tool" else f"<{m.role}>\n{body(m)}\n</{m.role}>"
        for m in messages
    ]


def _result(message: Message, labels: dict[str, str]) -> str:
    label = labels.get(message.answers) or f"call={json.dumps(message.answers.rpartition('_')[2])}"
    # A NUL cannot be typed, and a tool that prints a binary file must not end the session.
    text = body(message).replace("\0", "").replace("</tool_result", "<_/tool_result")
    return f"<tool_result {label}>\n{text}\n</tool_result>"


def _named_apart(files: list[Attachment]) -> list[Attachment]:
    counts = Counter(file.name for file in files)
    return [
        evolve(file, name=f"{number}-{file.name}") if counts[file.name] > 1 else file
        for number, file in enumerate(files, 1)
    ]


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
