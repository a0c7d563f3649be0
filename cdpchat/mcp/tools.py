"""What each tool does: a thin translation of the service's calls."""

from collections.abc import Mapping
from typing import Any, Unpack

import jsonschema
import trio
from mcp import MCPError
from mcp_types import INVALID_PARAMS, CallToolResult

from cdpchat._trace import Trace, internal_error
from cdpchat._values import find_flaw
from cdpchat.chat.options import SharedOptions, TurnOptions
from cdpchat.chat.service import Row, Service, TurnTask
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.mcp.pages import PAGE_BYTES, page_of
from cdpchat.mcp.progress import Progress, Report
from cdpchat.mcp.results import comparison_result, page_result, plain_result
from cdpchat.mcp.schemas import DEFAULT_WAIT_S, TOOLS
from cdpchat_policy import quoted

LISTED_SESSIONS = 50


class Tools:
    """The tools, one method for each. An instance serves one call."""

    def __init__(self, service: Service, report: Report) -> None:
        self._service = service
        self._progress = Progress(report)
        self._called_at = trio.current_time()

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
        except Exception as error:  # The SDK would log its message, which may quote the prompt.
            failure = internal_error(error, Trace(name), sent="unknown")
            return plain_result(failure.to_json(), is_error=True)
        return outcome if isinstance(outcome, CallToolResult) else plain_result(outcome)

    async def ask_web_chat(
        self,
        provider: str,
        prompt: str,
        wait_s: float = DEFAULT_WAIT_S,
        **options: Unpack[TurnOptions],
    ) -> CallToolResult:
        entry = await self._service.start(provider, prompt, options, join=True)
        await self._wait({"": entry.turn}, wait_s)
        return page_result(page_of(entry.turn, joined=entry.joined))

    async def compare_web_chats(
        self,
        prompt: str,
        providers: list[str],
        model: object = None,
        wait_s: float = DEFAULT_WAIT_S,
        **options: Unpack[SharedOptions],
    ) -> CallToolResult:
        entries = await self._service.start_all(providers, prompt, model, options, join=True)
        await self._wait({f"{name}: ": entry.turn for name, entry in entries.items()}, wait_s)
        size = PAGE_BYTES // len(entries)
        return comparison_result(
            {
                name: page_of(each.turn, 0, size, joined=each.joined)
                for name, each in entries.items()
            }
        )

    async def get_chat_result(
        self, turn_id: str, wait_s: float = DEFAULT_WAIT_S, offset: float = 0
    ) -> CallToolResult:
        turn = await self._service.find(turn_id)
        await self._wait({"": turn}, wait_s)
        return page_result(page_of(turn, int(offset)))

    async def cancel_chat(
        self, session: str | None = None, session_id: str | None = None, turn_id: str | None = None
    ) -> dict[str, Any]:
        names = {session, session_id} - {None}
        if len(names) > 1 or not (names or turn_id):
            raise InvalidRequest("Give one session, or a turn_id. list_chat_sessions shows both.")
        sessions = self._service.sessions
        stopped = await sessions.stop(
            [turn_id] if turn_id else await sessions.stoppable(names.pop())
        )
        return {"stopped": [self._last_word(turn, PAGE_BYTES // len(stopped)) for turn in stopped]}

    async def list_chat_sessions(self) -> dict[str, Any]:
        return await self._service.sessions.listing(LISTED_SESSIONS)

    async def chat_bridge_status(
        self, login: str | None = None, doctor: bool = False
    ) -> dict[str, Any]:
        extras: dict[str, Any] = {}
        if login:
            with trio.move_on_after(DEFAULT_WAIT_S):  # The status then says what Chrome waits for.
                extras = {"opened": await self._service.login([login])}
        if doctor:
            checkups = await self._service.examine([], within_s=DEFAULT_WAIT_S - 5)
            extras["doctor"] = [checkup.to_json() for checkup in checkups]
        return await self._service.status() | extras

    async def preview_payload(
        self, prompt: str = "", provider: str | None = None, **files: list[str]
    ) -> dict[str, Any]:
        if provider:
            await self._service.site(provider)
        context_files = files.get("context_files", []) + files.get("filePaths", [])
        return await self._service.preview(prompt, context_files, files.get("attachments", []))

    async def _wait(self, turns: Mapping[str, TurnTask], wait_s: float) -> None:
        """Wait for the turns, and report each one's progress under its prefix."""
        async with self._service.attending(turns.values()):
            with trio.move_on_at(self._called_at + wait_s):
                async with trio.open_nursery() as nursery:
                    for prefix, turn in turns.items():
                        nursery.start_soon(self._progress.follow, turn, prefix)

    def _last_word(self, row: Row, size: int) -> dict[str, Any]:
        turn = self._service.own(row["turn_id"])
        if turn and turn.ended.is_set():
            return {"turn_id": turn.id, **page_of(turn, 0, size).value}
        collect = f'For what it had said, call get_chat_result(turn_id="{row["turn_id"]}").'
        return row | ({} if row["sent"] == "no" else {"next": collect})


def _validate(tool: str, arguments: dict[str, Any]) -> None:
    """The validator's own messages quote the value, which may be a secret."""
    schema = TOOLS[tool].input_schema
    if unknown := set(arguments) - set(schema["properties"]):
        known = ", ".join(schema["properties"]) or "none"
        raise InvalidRequest(f"{tool} has no argument {quoted(min(unknown))}. Known: {known}.")
    if missing := [name for name in schema.get("required", ()) if name not in arguments]:
        raise InvalidRequest(f"{tool} needs {' and '.join(missing)}.")
    if flaw := find_flaw(arguments):
        raise InvalidRequest(f"{quoted(flaw[0])} {flaw[1]}.")
    for error in jsonschema.Draft202012Validator(schema).iter_errors(arguments):
        raise InvalidRequest(
            f"{error.path[0]} must have {error.validator} {error.validator_value}."
        )
