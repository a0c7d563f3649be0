"""From a site's answer to the reply that the caller asked for."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cdpchat.answer import Answer, Image
from cdpchat.api.failures import UnusableAnswer
from cdpchat.api.prose import Prose
from cdpchat.api.question import Call, Question, Reply, fits
from cdpchat.api.tool_calls import MalformedCall, code_blocks, parse_json, read_calls
from cdpchat.errors import ChatError
from cdpchat_drivers.events import warning


def make_reply(question: Question, answer: Answer, prose: Prose, input_tokens: int) -> Reply:
    text, calls = answer.text, list[Call]()
    if question.tools and answer.state == "complete":
        try:
            text, calls = read_calls(text, question.tools, answer.turn_id or "")
            if question.one_call and len(calls) > 1:
                raise MalformedCall("there are several, and only one was allowed")
        except MalformedCall as problem:
            text, calls = answer.text, []
            notice = warning("MALFORMED_TOOL_CALL", f"A call was left as text: {problem}.")
            answer = evolve(answer, warnings=[*answer.warnings, notice])
    if question.must_call and not any(call.name in question.must_call for call in calls):
        raise _unusable(answer, "made no valid call of the tool that was required")
    if question.format == "json" and not calls:
        return Reply(answer, _json_in(question, answer), [], input_tokens)
    text = prose.whole(text)
    if question.format == "plain":
        text = "\n\n".join(_plain(SyntaxTreeNode(MarkdownIt("js-default").parse(text))))
    elif question.format == "image" and not calls:
        if not answer.images:
            raise _unusable(answer, "made no image")
        text = "\n\n".join(f"![image]({data_url(image)})" for image in answer.images)
    return Reply(answer, text, calls, input_tokens)


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"


def _json_in(question: Question, answer: Answer) -> str:
    text = answer.text
    braced = text[text.find("{") : text.rfind("}") + 1]
    for candidate in [text, *code_blocks(text), braced] if answer.state == "complete" else ():
        with suppress(ValueError):
            value = parse_json(candidate)
            if question.schema is None or fits(value, question.schema):
                return json.dumps(value, ensure_ascii=False)
    raise _unusable(answer, "gave no JSON" + " that fits the schema" * bool(question.schema))


def _plain(node: SyntaxTreeNode) -> Iterator[str]:
    """Its blocks."""
    match node.type:
        case "inline":
            yield _words(node)
        case "fence" | "code_block":
            yield node.content.removesuffix("\n")
        case "bullet_list" | "ordered_list":
            items = []
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                mark = f"{number}. " if node.type == "ordered_list" else "- "
                items.append(mark + "\n".join(_plain(item)).replace("\n", "\n" + " " * len(mark)))
            yield "\n".join(items)
        case "table":
            rows = (row for part in node.children for row in part.children)
            yield "\n".join("\t".join(map(_words, row.children)) for row in rows)
        case _:
            for child in node.children:
                yield from _plain(child)


def _words(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if not node.children:
        return node.content if node.token else ""
    text, address = "".join(map(_words, node.children)), node.attrs.get("href")
    return f"{text} ({address})" if address and address != text else text


def _unusable(answer: Answer, problem: str) -> ChatError:
    error = UnusableAnswer(
        f"{answer.provider} {problem}. Its answer is in partial_text.",
        sent="yes",
        partial_text=answer.text,
        conversation_url=answer.conversation_url,
    )
    error.turn_id = answer.turn_id
    return error
