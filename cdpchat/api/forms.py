"""From a site's answer to the reply that the caller asked for."""

import base64
import json
from collections.abc import Iterator

from attrs import evolve
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cdpchat._schemas import json_in, unusable
from cdpchat.answer import Answer, Image
from cdpchat.api.prompting import count_tokens
from cdpchat.api.prose import Prose
from cdpchat.api.question import Question, Reply
from cdpchat.api.stop_sequences import cut
from cdpchat.api.tool_calls import MalformedCall, calls_in, read_calls
from cdpchat_drivers.events import WarningCode, warning
from cdpchat_policy.redaction import placeholder_in

_PLACEHOLDER_IN_CALL = (
    "the call of {tool} holds a placeholder for a value that was redacted, and would have put it "
    "in place of the real one. An edit has to leave that line out, or be made by hand"
)
_ALTERS_JSON = (
    "a placeholder stands for a value with a backslash or a quotation mark, which cannot be put "
    "back into a call. An edit has to leave that line out, or be made by hand"
)


def make_reply(
    question: Question, answer: Answer, written: str, prose: Prose, *, may_mend: bool
) -> Reply:
    """`written` is the answer's text before personal data was put back.

    If a call is malformed and the caller `may_mend` it, this raises `MalformedCall`.
    """
    reply = Reply(answer, answer.text, [], count_tokens(question))
    if question.tools and answer.state == "complete":
        reply = _with_calls(question, reply, written, prose, may_mend=may_mend)
    if question.must_call and not any(call.name in question.must_call for call in reply.calls):
        raise unusable(answer, "made no valid call of the tool that was required", reply.aside)
    if question.format == "json" and not reply.calls:
        return evolve(reply, text=_json_in(question, reply))
    if question.format == "image" and not reply.calls:
        if not answer.images:
            raise unusable(answer, "made no image")
        images = (f"![image]({data_url(image)})" for image in answer.images)
        return evolve(reply, text="\n\n".join(images))
    return _as_words(question, reply, prose)


def _as_words(question: Question, reply: Reply, prose: Prose) -> Reply:
    text, found = _words_until_stop(question, prose, reply.text)
    if reply.aside:
        text = f"{text}\n\n[cdpchat] {reply.aside}" if text else f"[cdpchat] {reply.aside}"
    if not found:
        return evolve(reply, text=text)
    ended = f"Your last reply was ended before {json.dumps(found)}. I saw none of the rest."
    aside = f"{reply.aside} {ended}".lstrip()
    return evolve(reply, text=text, aside=aside, stop_sequence=None if reply.calls else found)


def _words_until_stop(question: Question, prose: Prose, markdown: str) -> tuple[str, str | None]:
    text = prose.whole(markdown)
    if question.format == "plain":
        text = "\n\n".join(_plain(SyntaxTreeNode(MarkdownIt("js-default").parse(text))))
    return cut(text, question.stop)


def with_warning(answer: Answer, code: WarningCode, message: str) -> Answer:
    return evolve(answer, warnings=[*answer.warnings, warning(code, message)])


def _with_calls(
    question: Question, reply: Reply, written: str, prose: Prose, *, may_mend: bool
) -> Reply:
    """Either all the calls are passed on, or none is, and then `aside` says why."""

    def is_over(words: str) -> bool:
        return bool(question.stop and _words_until_stop(question, prose, words)[1])

    if _json_marks(written) != _json_marks(reply.text):
        return evolve(reply, aside=f"No tool was run, because {_ALTERS_JSON}.")
    try:
        text, calls = read_calls(reply.text, question.tools, reply.answer.turn_id or "", is_over)
        if question.one_call and len(calls) > 1:
            raise MalformedCall("there are several, and only one is allowed")
    except MalformedCall as problem:
        if may_mend:
            raise
        answer = with_warning(
            reply.answer, "MALFORMED_TOOL_CALL", f"A call was left as text: {problem}."
        )
        return evolve(reply, answer=answer, aside=f"No tool was run, because {problem}.")
    for call in calls:
        if placeholder_in(call.arguments):
            reason = _PLACEHOLDER_IN_CALL.format(tool=call.name)
            return evolve(reply, text=text, aside=f"No tool was run, because {reason}.")
    return evolve(reply, text=text, calls=calls)


def _json_marks(text: str) -> int:
    """How many characters of a text's calls have a meaning inside a JSON string."""
    return sum(code.count("\\") + code.count('"') for _, _, code in calls_in(text))


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"


def _json_in(question: Question, reply: Reply) -> str:
    try:
        value = json_in(reply.text if reply.whole else "", question.schema)
    except ValueError as problem:
        raise unusable(reply.answer, str(problem), reply.aside) from None
    return json.dumps(value, ensure_ascii=False)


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
