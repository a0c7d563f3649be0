"""What each tool does: a thin translation of the client's calls."""

import itertools
import json
from collections.abc import Awaitable, Callable
from typing import Any, Unpack

import jsonschema
import trio
from mcp import MCPError
from mcp_types import INVALID_PARAMS, CallToolResult, TextContent

from cdpchat.answer import Answer, list_sources
from cdpchat.chat import oversight
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.client import Client
from cdpchat.chat.options import TurnOptions
from cdpchat.chat.turn import Turn
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.mcp.schemas import TOOLS
from cdpchat_drivers.events import Event, Status, TextDelta, TextReplace
from cdpchat_policy import quoted

HEARTBEAT_S = 10.0
REWRITE_CHARS = 2000

Report = Callable[[float, float | None, str | None], Awaitable[None]]


class Tools:
    def __init__(self, backend: BrowserBackend, client: Client, report: Report) -> None:
        self._backend = backend
        self._client = client
        self._report = report

    async def call(self, name: str, arguments: dict[str, Any]) -> CallToolResult:
        if name not in TOOLS:
            raise MCPError(INVALID_PARAMS, f"There is no such tool. Known: {', '.join(TOOLS)}.")
        # Models often write null for an argument that they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            _validate(name, given)
            outcome = await getattr(self, name)(**given)
        except ChatError as error:
            return _result(error.to_json(), is_error=True)
        if isinstance(outcome, Answer):
            return _result(outcome.to_json(), _as_prose(outcome))
        return _result(outcome)

    async def ask_web_chat(
        self, provider: str, prompt: str, **options: Unpack[TurnOptions]
    ) -> Answer:
        async with self._client.stream(provider, prompt, **options) as turn:
            for count in itertools.count(1):
                event: Event | None = Status("working")
                with trio.move_on_after(HEARTBEAT_S):
                    event = await anext(turn, None)
                if event is None:
                    break
                if message := _progress(event):
                    await self._report(count, None, message)
        return turn.answer

    async def cancel_chat(
        self, session: str | None = None, session_id: str | None = None, turn_id: str | None = None
    ) -> dict[str, Any]:
        sessions = {session, session_id} - {None}
        if len(sessions) > 1 or not (sessions or turn_id):
            raise InvalidRequest("Give one session, or a turn_id. list_chat_sessions shows both.")
        turns = await oversight.stop_turns(
            self._client, session=session or session_id, turn_id=turn_id
        )
        return {"stopped": [_outcome(turn) for turn in turns]}

    async def list_chat_sessions(self) -> dict[str, Any]:
        return {"sessions": oversight.sessions(self._client)}

    async def chat_bridge_status(self, login: str | None = None) -> dict[str, Any]:
        opened = {"opened": await oversight.login(self._backend, [login])} if login else {}
        return await oversight.status(self._backend, self._client) | opened

    async def preview_payload(
        self, prompt: str = "", provider: str | None = None, **files: list[str]
    ) -> dict[str, Any]:
        if provider:
            await self._backend.route(provider)
        context_files = files.get("context_files", []) + files.get("filePaths", [])
        return await self._backend.preview(prompt, context_files, files.get("attachments", []))


def _validate(tool: str, arguments: dict[str, Any]) -> None:
    """The validator's own messages quote the value, which may be a secret."""
    schema = TOOLS[tool].input_schema
    for error in jsonschema.Draft202012Validator(schema).iter_errors(arguments):
        if error.validator == "additionalProperties":
            unknown = min(set(arguments) - set(schema["properties"]))
            known = ", ".join(schema["properties"]) or "none"
            raise InvalidRequest(f"{tool} has no argument {quoted(unknown)}. Known: {known}.")
        if error.validator == "required":
            raise InvalidRequest(f"{tool} needs {' and '.join(schema['required'])}.")
        raise InvalidRequest(
            f"{error.path[0]} must have {error.validator} {error.validator_value}."
        )


def _progress(event: Event) -> str | None:
    match event:
        case TextDelta(text):
            return text
        case TextReplace(text):
            return f"[rewritten] {text[-REWRITE_CHARS:]}"
        case Status(phase):
            return f"[{phase}]"
    return None


def _outcome(turn: Turn) -> dict[str, Any]:
    try:
        return turn.answer.to_json()
    except ChatError as error:
        return {"turn_id": turn.id, **error.to_json()}


def _as_prose(answer: Answer) -> str:
    """The whole result, for clients that show a model no structured content."""
    rest = answer.to_json()
    del rest["text"], rest["sources"]
    facts = json.dumps({key: value for key, value in rest.items() if value}, ensure_ascii=False)
    return "\n\n".join(filter(None, [answer.text, list_sources(answer), facts]))


def _result(
    value: dict[str, Any], text: str | None = None, *, is_error: bool = False
) -> CallToolResult:
    content = TextContent(type="text", text=text or json.dumps(value, ensure_ascii=False))
    return CallToolResult(content=[content], structured_content=value, is_error=is_error)
