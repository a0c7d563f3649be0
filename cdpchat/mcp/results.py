"""Tool results. Text and structured content each carry the whole, since clients show only one."""

import base64
import json
from collections.abc import Iterable, Mapping
from typing import Any

from mcp_types import CallToolResult, ImageContent, TextContent

from cdpchat.answer import Image
from cdpchat.mcp.pages import Page


def plain_result(value: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return _result(value, _as_json(value), [], is_error=is_error)


def page_result(page: Page) -> CallToolResult:
    return _result(page.value, _as_prose(page), page.images, is_error="error" in page.value)


def comparison_result(pages: Mapping[str, Page]) -> CallToolResult:
    value = {name: page.value for name, page in pages.items()}
    text = "\n\n".join(f"## {name}\n\n{_as_prose(page)}" for name, page in pages.items())
    images = [image for page in pages.values() for image in page.images]
    return _result(value, text, images, is_error=all("error" in each for each in value.values()))


def _as_prose(page: Page) -> str:
    """The text as it is, since JSON would escape its every line, and the rest as JSON."""
    facts = {key: value for key, value in page.value.items() if value and key != "text"}
    return "\n\n".join(filter(None, [page.value.get("text"), _as_json(facts)]))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _result(
    value: dict[str, Any], text: str, images: Iterable[Image], *, is_error: bool
) -> CallToolResult:
    shown = [
        ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.media_type)
        for image in images
    ]
    return CallToolResult(
        content=[TextContent(text=text), *shown], structured_content=value, is_error=is_error
    )
