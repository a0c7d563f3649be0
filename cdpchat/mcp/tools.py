"""What each tool does: a thin translation of the client's calls."""

import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Unpack

import jsonschema
import trio
from mcp import MCPError
from mcp_types import INVALID_PARAMS, CallToolResult

from cdpchat.chat import oversight
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.client import Client
from cdpchat.chat.options import SharedOptions, TurnOptions
from cdpchat.chat.turn import Turn
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.mcp.results import answer_result, comparison_result, plain_result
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
        self._reporting = trio.Lock()
        self._counts = itertools.count(1)

    async def call(self, name: str, arguments: dict[str, Any]) -> CallToolResult:
        if name not in TOOLS:
            raise MCPError(INVALID_PARAMS, f"There is no such tool. Known: {', '.join(TOOLS)}.")
        # Models often write null for an argument that they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            _validate(name, given)
            outcome = await getattr(self, name)(**given)
        except ChatError as error:
            return plain_result(error.to_json(), is_error=True)
        return outcome if isinstance(outcome, CallToolResult) else plain_result(outcome)

    async def ask_web_chat(
        self, provider: str, prompt: str, **options: Unpack[TurnOptions]
    ) -> CallToolResult:
        async with self._client.stream(provider, prompt, **options) as turn:
            await self._report_progress(turn)
        return answer_result(turn.answer)

    async def compare_web_chats(
        self,
        prompt: str,
        providers: list[str],
        model: object = None,
        **options: Unpack[SharedOptions],
    ) -> CallToolResult:
        async with (
            self._client._stream_all(providers, prompt, model, options) as turns,
            trio.open_nursery() as nursery,
        ):
            for name, turn in turns.items():
                nursery.start_soon(self._report_progress, turn, f"{name}: ")
        return comparison_result({name: turn._result for name, turn in turns.items()})

    async def _report_progress(self, turn: Turn, prefix: str = "") -> None:
        """Until the turn ends, well or badly."""
        with suppress(ChatError):
            while True:
                event: Event | None = Status("working")
                with trio.move_on_after(HEARTBEAT_S):
                    event = await anext(turn, None)
                if event is None:
                    return
                if message := _progress(event):
                    async with self._reporting:  # The counts must arrive in order.
                        await self._report(next(self._counts), None, prefix + message)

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
    return {"turn_id": turn.id, **turn._result.to_json()}
