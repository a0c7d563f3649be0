"""Tool results as they leave, and the memory of what did not fit them."""

import base64
from typing import Any

from mcp_types import CallToolResult, ImageContent, TextContent

from cdpchat._recent import Recent
from cdpchat.errors import NotFound
from cdpchat.mcp.fitting import Drafter, as_json, fit
from cdpchat.mcp.forms import Form

MAX_RESTS = 200
MAX_REST_CHARS = 64 * 2**20


class Results:
    """Makes one server's results. What they leave out is kept in memory only."""

    def __init__(self) -> None:
        self._rests = Recent[str](MAX_RESTS, room=MAX_REST_CHARS, size=len)

    def make(self, draft_at: Drafter, form: Form) -> CallToolResult:
        draft = fit(draft_at, form)
        for rest_id, rest in draft.rests.items():
            self._rests.keep(rest_id, as_json(rest))
        images = [
            ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.media_type)
            for image in draft.images
        ]
        value: dict[str, Any] = {"structured_content": draft.value} if form.structured else {}
        return CallToolResult(
            content=[TextContent(text=draft.text), *images], is_error=draft.is_error, **value
        )

    def rest(self, rest_id: str) -> str:
        if (rest := self._rests.get(rest_id)) is None:
            raise NotFound(
                "That rest is no longer kept. For an answer's, call get_chat_result with the "
                "turn's own id. For a preview's or a list's, repeat that call."
            )
        return rest
