"""The gateway's two ports: one for clients, and one for bridges."""

import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import cattrs
import trio
from attrs import evolve, frozen
from mcp import MCPError
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types import INVALID_PARAMS, INVALID_REQUEST
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from cdpchat._recent import Recent
from cdpchat.gateway import link
from cdpchat.gateway.directory import Connection, Directory
from cdpchat.gateway.peer import MAX_LINK_BYTES, Closed, Json, open_peer
from cdpchat.gateway.proxy import ITEM_TYPES, Proxy, Visitor
from cdpchat.settings.config import GatewayConfig
from cdpchat.web.guard import Guard
from cdpchat.web.listen import listen
from cdpchat.web.tokens import Token

MAX_REQUEST_BYTES = 16 * 2**20
MAX_OPEN_REQUESTS = 1000
MAX_SESSIONS = 2000
MAX_BRIDGES = 200


@frozen
class Door:
    listener: socket.socket
    token: Token


async def serve_gateway(
    directory: Directory,
    clients: Door,
    bridges: Door,
    config: GatewayConfig,
    *,
    task_status: trio.TaskStatus[None],
) -> None:
    """Serve until cancelled."""
    guard = partial(Guard, refuse=_refusal, hosts=config.allowed_hosts)
    streamable = _Streamable(directory)
    for_clients = guard(
        _client_routes(directory, streamable),
        clients.token,
        max_in_flight=MAX_OPEN_REQUESTS,
        origins=config.allowed_origins,
        # The older transport posts to a secret address, which it was given on showing the token.
        open_paths=("/health", "/messages/"),
        token_in_query=("/mcp", "/sse"),
    )
    sockets = Starlette(routes=[WebSocketRoute("/{_:path}", partial(_hold_bridge, directory))])
    for_bridges = guard(sockets, bridges.token, max_in_flight=MAX_BRIDGES, open_paths=())
    async with streamable.manager.run(), trio.open_nursery() as nursery:
        await nursery.start(listen, for_clients, clients.listener)
        await nursery.start(
            partial(listen, for_bridges, bridges.listener, max_message_bytes=MAX_LINK_BYTES)
        )
        task_status.started()


def _client_routes(directory: Directory, streamable: ASGIApp) -> Starlette:
    older = SseServerTransport("/messages/", max_request_body_size=MAX_REQUEST_BYTES)

    async def sse(request: Request) -> ASGIApp:
        visitor = Visitor(_workspace_of(request))

        async def stream(scope: Scope, receive: Receive, send: Send) -> None:
            proxy = Proxy(directory, lambda _: visitor)
            async with older.connect_sse(scope, receive, send) as (incoming, outgoing):
                await proxy.run(incoming, outgoing, proxy.create_initialization_options())

        return stream

    async def post(request: Request) -> ASGIApp:
        return older.handle_post_message

    async def health(request: Request) -> Response:
        counts = {key: len(items) for key, items in directory.describe().items()}
        return JSONResponse({"status": "ok"} | (counts if request.scope["admitted"] else {}))

    async def bridges(request: Request) -> Response:
        return JSONResponse(directory.describe())

    async def two_workspaces(request: Request, error: Exception) -> Response:
        return _refusal(400, "", str(error))

    routes = [
        Route("/mcp", streamable),
        Route("/sse", sse),
        Route("/messages/", post, methods=["POST"]),
        Route("/health", health),
        Route("/bridges", bridges),
    ]
    return Starlette(routes=routes, exception_handlers={_Ambiguous: two_workspaces})


class _Ambiguous(Exception):
    pass


class _Streamable:
    """A session keeps the workspace that it began with, should a later request name none."""

    def __init__(self, directory: Directory) -> None:
        self.manager = StreamableHTTPSessionManager(
            Proxy(directory, lambda context: context.request.scope["visitor"]),
            max_request_body_size=MAX_REQUEST_BYTES,
            max_sessions=MAX_SESSIONS,
        )
        self._visitors = Recent[Visitor](10 * MAX_SESSIONS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        workspace, session = _workspace_of(request), request.headers.get("mcp-session-id", "")
        visitor = self._visitors.get(session, Visitor(workspace))
        if workspace not in (None, visitor.workspace):
            visitor = evolve(visitor, workspace=workspace)

        async def note_session(message: Message) -> None:
            begun = Headers(raw=list(message.get("headers", []))).get("mcp-session-id")
            if begun:
                self._visitors.keep(begun, self._visitors.get(begun, visitor))
            await send(message)

        await self.manager.handle_request({**scope, "visitor": visitor}, receive, note_session)


def _workspace_of(request: HTTPConnection) -> str | None:
    """An empty name is a name too: it finds no bridge, and so does not open every workspace."""
    headers = request.headers.getlist("x-workspace-id")
    named = {name.encode("latin-1").decode(errors="replace") for name in headers}
    named.update(request.query_params.getlist("workspaceId"))
    if len(named) > 1:
        raise _Ambiguous("workspaceId and x-workspace-id name different workspaces.")
    return named.pop() if named else None


def _refusal(status: int, code: str, message: str) -> Response:
    error = {"code": INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)


async def _hold_bridge(directory: Directory, websocket: WebSocket) -> None:
    bridge: Connection | None = None

    async def receive() -> str:
        message = await websocket.receive()
        if message["type"] == "websocket.disconnect":
            raise Closed
        return str(message.get("text") or "")

    async def send(text: str) -> None:
        try:
            await websocket.send_text(text)
        except (WebSocketDisconnect, RuntimeError):
            raise Closed from None

    async def on_request(context: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        nonlocal bridge
        about = _announcement(method, params or {})
        bridge = bridge or Connection(peer, about)
        directory.announce(bridge, about)
        return {}

    async def on_notify(context: Any, method: str, params: Mapping[str, Any] | None) -> None:
        if bridge and params and method == link.UPDATED:
            directory.resource_updated(bridge, params["server"], params["uri"])
        elif bridge and params and method == link.LOGGED and params["call"] in bridge.logs:
            await bridge.logs[params["call"]](params["params"])

    await websocket.accept()
    try:
        async with open_peer(receive, send, on_request, on_notify) as peer:
            await peer.hold()
    finally:
        if bridge:
            directory.remove(bridge)


def _announcement(method: str, params: Mapping[str, Any]) -> link.Announcement:
    """One server's bad entry is left out, or it would spoil the list for all."""

    def is_sound(kind: str, item: Json) -> bool:
        with suppress(ValueError, KeyError):
            ITEM_TYPES[kind].model_validate(item, by_name=False)
            return kind != "tools" or item["inputSchema"].get("type") == "object"
        return False

    if method != link.ANNOUNCE or params.get("version") != link.VERSION:
        raise MCPError(INVALID_PARAMS, "Run the same release of cdpchat on both sides.")
    about = cattrs.structure(params, link.Announcement)
    servers = {
        name: {kind: [i for i in items if is_sound(kind, i)] for kind, items in catalog.items()}
        for name, catalog in about.servers.items()
    }
    return evolve(about, servers=servers)
