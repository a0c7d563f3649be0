"""The MCP server that clients see. Everything that it offers belongs to a bridge."""

import warnings
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import mcp_types as types
import trio
from attrs import Factory, define
from mcp import MCPError
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import ListenHandler
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, event_to_notification

from cdpchat._version import __version__
from cdpchat.gateway.directory import Directory
from cdpchat.gateway.link import KINDS
from cdpchat.gateway.peer import Json

CALL_LIMIT_S = 3600.0
MAX_UNSENT_EVENTS = 100
MAX_SUBSCRIPTIONS = 1000

LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]
ITEM_TYPES: dict[str, Any] = {
    "tools": types.Tool,
    "prompts": types.Prompt,
    "resources": types.Resource,
    "resourceTemplates": types.ResourceTemplate,
}
_LIST_TYPES: dict[str, Any] = {
    "tools": types.ListToolsResult,
    "prompts": types.ListPromptsResult,
    "resources": types.ListResourcesResult,
    "resourceTemplates": types.ListResourceTemplatesResult,
}


@define
class Visitor:
    """What we know of a client. It lasts for a session, or in the newer era for one request."""

    workspace: str | None
    level: str = "debug"
    subscriptions: set[str] = Factory(set)


class Proxy(Server[Any]):
    """The gateway's MCP server, which passes each request to the bridge that can answer it."""

    def __init__(self, directory: Directory, visitor_of: Callable[[Any], Visitor]) -> None:
        super().__init__("cdpchat-gateway", version=__version__)
        self._directory, self._visitor_of = directory, visitor_of
        for kind, (method, _) in KINDS.items():
            self.add_request_handler(
                method, types.PaginatedRequestParams, partial(self._list, kind)
            )
        handlers: list[tuple[str, Any, Callable[[Any, Any], Awaitable[Any]]]] = [
            ("tools/call", types.CallToolRequestParams, self._call_tool),
            ("prompts/get", types.GetPromptRequestParams, self._get_prompt),
            ("resources/read", types.ReadResourceRequestParams, self._read),
            ("resources/subscribe", types.SubscribeRequestParams, self._subscribe),
            ("resources/unsubscribe", types.UnsubscribeRequestParams, self._unsubscribe),
            ("completion/complete", types.CompleteRequestParams, self._complete),
            ("logging/setLevel", types.SetLevelRequestParams, self._set_level),
            ("subscriptions/listen", types.SubscriptionsListenRequestParams, self._listen),
        ]
        for method, params_type, handler in handlers:
            self.add_request_handler(method, params_type, handler)
        self.add_notification_handler(
            "notifications/initialized", types.NotificationParams, self._follow_session
        )

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(True, True, True))

    async def _list(self, kind: str, context: Any, params: object) -> Any:
        items = self._directory.listed(self._visitor_of(context).workspace, kind)
        return _LIST_TYPES[kind].model_validate({kind: items})

    async def _call_tool(self, context: Any, params: types.CallToolRequestParams) -> Any:
        arguments = {"arguments": params.arguments or {}}
        result = await self._forward(
            context, "tools", params.name, lambda n: arguments | {"name": n}
        )
        return _shaped(types.CallToolResult, result)

    async def _get_prompt(self, context: Any, params: types.GetPromptRequestParams) -> Any:
        given = {"arguments": params.arguments or {}}
        result = await self._forward(context, "prompts", params.name, lambda n: given | {"name": n})
        return _shaped(types.GetPromptResult, result)

    async def _read(self, context: Any, params: types.ReadResourceRequestParams) -> Any:
        result = await self._forward(context, "resources", params.uri, lambda uri: {"uri": uri})
        return _shaped(types.ReadResourceResult, result)

    async def _complete(self, context: Any, params: types.CompleteRequestParams) -> Any:
        given = params.model_dump(by_alias=True, exclude_none=True, exclude={"meta"})
        kind, key = ("prompts", "name") if "name" in given["ref"] else ("resourceTemplates", "uri")
        result = await self._forward(
            context, kind, given["ref"][key], lambda n: given | {"ref": given["ref"] | {key: n}}
        )
        return _shaped(types.CompleteResult, result)

    async def _subscribe(self, context: Any, params: Any) -> types.EmptyResult:
        subscriptions = self._visitor_of(context).subscriptions
        if len(subscriptions) >= MAX_SUBSCRIPTIONS:
            raise MCPError(
                types.INVALID_REQUEST, f"The limit is {MAX_SUBSCRIPTIONS} subscriptions."
            )
        await self._forward(
            context, "resources", params.uri, lambda uri: {"uri": uri}, "resources/subscribe"
        )
        subscriptions.add(params.uri)
        return types.EmptyResult()

    async def _unsubscribe(self, context: Any, params: Any) -> types.EmptyResult:
        """The server is not told, since other clients may still want it."""
        self._visitor_of(context).subscriptions.discard(params.uri)
        return types.EmptyResult()

    async def _set_level(self, context: Any, params: Any) -> types.EmptyResult:
        self._visitor_of(context).level = params.level
        return types.EmptyResult()

    async def _forward(
        self, context: Any, kind: str, name: str, params: Callable[[str], Json], method: str = ""
    ) -> Json:
        visitor, session = self._visitor_of(context), context.session

        async def log(line: Json) -> None:
            if line.get("level") in LEVELS[LEVELS.index(visitor.level) :]:
                with warnings.catch_warnings(action="ignore"):  # The newer era deprecates logging.
                    sending = session.send_log_message(
                        line["level"], line.get("data"), line.get("logger"), context.request_id
                    )
                await sending

        source, own_name = self._directory.find(visitor.workspace, kind, name)
        with trio.move_on_after(CALL_LIMIT_S):
            return await source.bridge.call(
                source.server,
                method or context.method,
                params(own_name),
                session.report_progress,
                log,
            )
        raise MCPError(types.INTERNAL_ERROR, "The call was cancelled after an hour.")

    async def _follow_session(self, context: Any, params: object) -> None:
        """It runs for as long as a session of the older era does."""
        visitor = self._visitor_of(context)
        heard, events = trio.open_memory_channel[ServerEvent](MAX_UNSENT_EVENTS)

        def hear(event: ServerEvent) -> None:
            if not isinstance(event, ResourceUpdated) or event.uri in visitor.subscriptions:
                with suppress(trio.WouldBlock):  # This client has stopped reading.
                    heard.send_nowait(event)

        with self._directory.listening(visitor.workspace, hear):
            async for event in events:
                await context.session.send_notification(event_to_notification(event, {}))

    async def _listen(self, context: Any, params: types.SubscriptionsListenRequestParams) -> Any:
        for uri in (params.notifications.resource_subscriptions or [])[:MAX_SUBSCRIPTIONS]:
            with suppress(MCPError):
                await self._subscribe(context, types.SubscribeRequestParams(uri=uri))
        bus = _WorkspaceBus(self._directory, self._visitor_of(context).workspace)
        return await ListenHandler(bus)(context, params)


def _shaped(kind: Any, result: Json) -> Any:
    try:
        return kind.model_validate(result)
    except ValueError:  # The SDK would blame the client's parameters.
        message = f"The call was made, but the server's reply is no valid {kind.__name__}."
        raise MCPError(types.INTERNAL_ERROR, message) from None


@define
class _WorkspaceBus:
    _directory: Directory
    _workspace: str | None

    async def publish(self, event: ServerEvent) -> None:
        raise NotImplementedError("only bridges have news")

    def subscribe(self, listener: Callable[[ServerEvent], None]) -> Callable[[], None]:
        stack = ExitStack()
        stack.enter_context(self._directory.listening(self._workspace, listener))
        return stack.close
