"""What each tool does: a thin translation of the service's calls."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

import jsonschema
import trio
from mcp import MCPError
from mcp_types import INVALID_PARAMS, CallToolResult

from cdpchat._trace import Trace, internal_error
from cdpchat._values import find_flaw
from cdpchat.chat.options import TurnOptions
from cdpchat.chat.service import Row, Service, TurnTask
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.mcp.fitting import REST_PREFIX, Drafter, Value, plain
from cdpchat.mcp.forms import Form
from cdpchat.mcp.pages import TurnPage, View, comparison, last_words, rest_page
from cdpchat.mcp.progress import Progress, Report
from cdpchat.mcp.results import Results
from cdpchat.mcp.schemas import DEFAULT_WAIT_S, LISTED_SESSIONS, TOOLS
from cdpchat.mcp.seen import read_since
from cdpchat_policy import quoted


class Tools:
    """The tools, one method for each. An instance serves one call."""

    def __init__(self, service: Service, report: Report, results: Results, form: Form) -> None:
        self._service = service
        self._progress = Progress(report)
        self._results, self._form = results, form
        self._called_at = trio.current_time()

    async def call(self, name: str, arguments: dict[str, Any]) -> CallToolResult:
        if name not in TOOLS:
            raise MCPError(INVALID_PARAMS, f"There is no such tool. Known: {', '.join(TOOLS)}.")
        # Models often write null for an argument that they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            _validate(name, given)
            if isinstance(given.get("schema"), str):
                given["schema"] = _read_schema(given["schema"])
            return self._result(await getattr(self, name)(**given))
        except ChatError as error:
            return self._result(error.to_json())
        except Exception as error:  # The SDK would log its message, which may quote the prompt.
            return self._result(internal_error(error, Trace(name), sent="unknown").to_json())

    async def ask_web_chat(
        self,
        provider: str,
        prompt: str,
        wait_s: float = DEFAULT_WAIT_S,
        include_reasoning: bool = True,
        **options: Unpack[TurnOptions],
    ) -> Drafter:
        entry = await self._service.start(provider, prompt, options, join=True)
        await self._wait({"": entry.turn}, wait_s)
        view = View(include_reasoning=include_reasoning)
        return TurnPage(entry.turn, view, joined=entry.joined).draft

    async def compare_web_chats(
        self,
        prompt: str,
        providers: list[str],
        model: object = None,
        wait_s: float = DEFAULT_WAIT_S,
        include_reasoning: bool = True,
        **options: object,
    ) -> Drafter:
        entries = await self._service.start_all(providers, prompt, model, options, join=True)
        await self._wait({f"{name}: ": entry.turn for name, entry in entries.items()}, wait_s)
        view = View(include_reasoning=include_reasoning)
        pages = {name: TurnPage(e.turn, view, joined=e.joined) for name, e in entries.items()}
        return partial(comparison, pages)

    async def get_chat_result(
        self,
        turn_id: str,
        wait_s: float = DEFAULT_WAIT_S,
        offset: float = 0,
        since: str = "",
        include_reasoning: bool = True,
    ) -> Drafter:
        if turn_id.startswith(REST_PREFIX):
            return partial(rest_page, turn_id, self._results.rest(turn_id), int(offset))
        read_since(since)  # A bad one is refused before the wait.
        turn = await self._service.find(turn_id)
        await self._wait({"": turn}, wait_s)
        return TurnPage(turn, View(int(offset), since, include_reasoning)).draft

    async def read_web_chat(self, target: str) -> dict[str, Any]:
        return (await self._service.screen(await self._service.read(target))).to_json()

    async def cancel_chat(
        self, session: str | None = None, session_id: str | None = None, turn_id: str | None = None
    ) -> Drafter:
        names = {session, session_id} - {None}
        if len(names) > 1 or not (names or turn_id):
            raise InvalidRequest("Give one session, or a turn_id. list_chat_sessions shows both.")
        sessions = self._service.sessions
        stopped = await sessions.stop(
            [turn_id] if turn_id else await sessions.stoppable(names.pop())
        )
        return partial(last_words, [self._last_word(turn) for turn in stopped])

    async def list_chat_sessions(self, limit: float = LISTED_SESSIONS) -> dict[str, Any]:
        return await self._service.sessions.listing(int(limit))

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
        self,
        prompt: str = "",
        provider: str | None = None,
        include_text: bool = True,
        **files: list[str],
    ) -> dict[str, Any]:
        if provider:
            await self._service.site(provider)
        context_files = files.get("context_files", []) + files.get("filePaths", [])
        attachments, exclude = files.get("attachments", []), files.get("exclude", [])
        report = await self._service.preview(prompt, context_files, attachments, exclude)
        return {key: value for key, value in report.items() if include_text or key != "redacted"}

    async def _wait(self, turns: Mapping[str, TurnTask], wait_s: float) -> None:
        """Wait for the turns, and report each one's progress under its prefix."""
        async with self._service.attending(turns.values()):
            with trio.move_on_at(self._called_at + wait_s):
                async with trio.open_nursery() as nursery:
                    for prefix, turn in turns.items():
                        nursery.start_soon(self._progress.follow, turn, prefix)

    def _result(self, outcome: Value | Drafter) -> CallToolResult:
        draft_at = partial(plain, outcome) if isinstance(outcome, dict) else outcome
        return self._results.make(draft_at, self._form)

    def _last_word(self, row: Row) -> tuple[Value, TurnPage | None]:
        turn = self._service.own(row["turn_id"])
        if turn and turn.ended.is_set():
            return {"turn_id": turn.id}, TurnPage(turn, View())
        collect = f'For what it had said, call get_chat_result(turn_id="{row["turn_id"]}").'
        return row | ({} if row["sent"] == "no" else {"next": collect}), None


def _read_schema(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InvalidRequest('schema must be JSON, such as {"type": "object"}.') from None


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
    # Programs may give these as objects, as not every model can. The scheduler checks them.
    objects = ("schema", "model", "mode") if tool == "compare_web_chats" else ("schema",)
    arguments = {k: v for k, v in arguments.items() if not (k in objects and isinstance(v, dict))}
    for error in jsonschema.Draft202012Validator(schema).iter_errors(arguments):
        raise InvalidRequest(
            f"{error.path[0]} must have {error.validator} {error.validator_value}."
        )
