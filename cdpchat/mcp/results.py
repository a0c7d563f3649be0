"""Tool results. Text and structured content each carry the whole, since clients show only one."""

import base64
import json
from collections.abc import Iterable
from typing import Any

from mcp_types import CallToolResult, ImageContent, TextContent

from cdpchat.answer import Answer, list_sources
from cdpchat.chat.compare import Outcomes
from cdpchat.errors import ChatError


def plain_result(value: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return _result(value, _as_json(value), [], is_error=is_error)


def answer_result(answer: Answer) -> CallToolResult:
    return _result(answer.to_json(), _as_prose(answer), [answer], is_error=False)


def comparison_result(outcomes: Outcomes) -> CallToolResult:
    value = {name: outcome.to_json() for name, outcome in outcomes.items()}
    text = "\n\n".join(f"## {name}\n\n{_as_prose(outcome)}" for name, outcome in outcomes.items())
    answers = [outcome for outcome in outcomes.values() if isinstance(outcome, Answer)]
    return _result(value, text, answers, is_error=not answers)


def _as_prose(outcome: Answer | ChatError) -> str:
    if isinstance(outcome, ChatError):
        return _as_json(outcome.to_json())
    facts = {k: v for k, v in outcome.to_json().items() if v and k not in ("text", "sources")}
    return "\n\n".join(filter(None, [outcome.text, list_sources(outcome), _as_json(facts)]))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _result(
    value: dict[str, Any], text: str, answers: Iterable[Answer], *, is_error: bool
) -> CallToolResult:
    images = [
        ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.media_type)
        for answer in answers
        for image in answer.images
    ]
    return CallToolResult(
        content=[TextContent(text=text), *images], structured_content=value, is_error=is_error
    )
