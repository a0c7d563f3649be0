"""The bridge: local servers on one side, the gateway on the other, and the checks in between."""

import secrets
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import trio
from attrs import asdict
from mcp import MCPError
from mcp_types import CONNECTION_CLOSED, INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND
from trio_websocket import (
    ConnectionClosed,
    ConnectionRejected,
    HandshakeError,
    WebSocketConnection,
    open_websocket_url,
)

from cdpchat._background import open_background_nursery
from cdpchat.errors import BlockedByPolicy, ChatError
from cdpchat.gateway import link
from cdpchat.gateway.backoff import Backoff
from cdpchat.gateway.config import BridgeConfig
from cdpchat.gateway.local import LocalServer
from cdpchat.gateway.peer import MAX_LINK_BYTES, Closed, Json, Peer, open_peer
from cdpchat.gateway.placeholders import refuse_placeholders
from cdpchat.gateway.scope import Scope
from cdpchat.gateway.screening import Screen
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.store.records import digest
from cdpchat.web.tokens import Token

SERVERS_START_S = 10.0
CONNECT_LIMIT_S = 10.0

_FORWARDED = "tools/call prompts/get resources/read resources/subscribe completion/complete"


class Bridge:
    """Runs a project's MCP servers, and relays a gateway's calls to them through the checks."""

    def __init__(
        self, config: BridgeConfig, home: Home, token: Token, say: Callable[[str], None]
    ) -> None:
        self.servers = {
            name: LocalServer(name, server, config.scope, self._note_change, self._pass_on)
            for name, server in config.servers.items()
        }
        self.gateway: Peer | None = None
        self._config, self._home, self._token, self._say = config, home, token, say
        self._instance = secrets.token_hex(8)
        self._changed = trio.Event()

    async def run(self) -> None:
        """Until cancelled."""
        async with trio.open_nursery() as nursery:
            for server in self.servers.values():
                nursery.start_soon(server.run, self._say)
            with trio.move_on_after(SERVERS_START_S):  # So as to appear with its tools.
                for server in self.servers.values():
                    await server.tried.wait()
            backoff, last_problem = Backoff(), ""
            while True:
                if (problem := await self._connect()) != last_problem:
                    self._say(f"The gateway {problem}. Trying again.")
                last_problem = "" if "lost" in problem else problem
                await backoff.wait()

    async def _connect(self) -> str:
        """Returns what went wrong."""
        try:
            async with open_websocket_url(
                self._config.gateway_url,
                extra_headers=[(b"authorization", f"Bearer {self._token.value}".encode())],
                max_message_size=MAX_LINK_BYTES,
                receive_buffer_size=2**16,
                connect_timeout=CONNECT_LIMIT_S,
                disconnect_timeout=1,
            ) as websocket:
                return await self._serve(websocket)
        except ConnectionRejected as refusal:
            return f"refused us (HTTP {refusal.status_code}): check the port and the bridges' token"
        except (OSError, HandshakeError):
            return "cannot be reached"

    async def _serve(self, websocket: WebSocketConnection) -> str:
        async def carry(action: Callable[..., Any], *arguments: str) -> Any:
            try:
                return await action(*arguments)
            except ConnectionClosed:
                raise Closed from None

        async def ignore(*_: object) -> None:
            pass

        receive, send = (partial(carry, f) for f in (websocket.get_message, websocket.send_message))
        async with open_peer(receive, send, self._call, ignore) as peer:
            try:
                with trio.fail_after(CONNECT_LIMIT_S):
                    await self._announce(peer)
            except (MCPError, ChatError, trio.TooSlowError) as error:
                return f"did not take us: {error}"
            self._say(f"Connected, as workspace {self._config.workspace_id}.")
            self.gateway = peer
            async with open_background_nursery() as nursery:
                nursery.start_soon(self._announce_changes, peer)
                await peer.hold()
            self.gateway = None
        return "was lost"

    def _note_change(self) -> None:
        self._changed.set()

    async def _announce_changes(self, peer: Peer) -> None:
        while True:
            await self._changed.wait()
            with suppress(MCPError, ChatError):
                await self._announce(peer)

    async def _announce(self, peer: Peer) -> None:
        self._changed = trio.Event()
        config = self._config
        announcement = link.Announcement(
            bridge_id=config.bridge_id,
            client_name=config.client_name,
            workspace_id=config.workspace_id,
            origin=digest(socket.gethostname(), str(config.path), *map(str, config.scope)),
            instance=self._instance,
            servers=await trio.to_thread.run_sync(self._catalogs),
        )
        await peer.request(link.ANNOUNCE, asdict(announcement))

    def _catalogs(self) -> dict[str, link.Catalog]:
        scope = self._scope()
        screen, catalogs = Screen(scope.policy.redacting()), {}
        for name, server in self.servers.items():
            if catalog := server.catalog:
                cwd = server.config.cwd
                within = [each for each in catalog["resources"] if scope.allows(each["uri"], cwd)]
                catalogs[name] = screen.clean_labels(catalog | {"resources": within})
        return catalogs

    def _scope(self) -> Scope:
        """The policy is read at each use, so that an edit needs no restart."""
        home, config = self._home, self._config
        own = (home.config_dir, home.data_dir)
        private = [config.path, home.config_file]
        return Scope(config.scope, load_config(home).policy, own, private)

    async def _screened(self, value: Any) -> Any:
        return await trio.to_thread.run_sync(lambda: Screen(self._scope().policy).clean(value))

    async def _call(self, context: Any, method: str, call: Mapping[str, Any] | None) -> Json:
        call = call or {}
        server, asked = self.servers.get(call.get("server", "")), call.get("method")
        if method != link.CALL or server is None or asked not in _FORWARDED.split():
            raise MCPError(METHOD_NOT_FOUND, "The bridge has no such method or server.")
        try:
            return await self._forward(context, server, call)
        except ChatError as error:
            if asked != "tools/call":
                raise MCPError(INVALID_PARAMS, error.message) from None
            return {"content": [{"type": "text", "text": error.message}], "isError": True}

    async def _forward(self, context: Any, server: LocalServer, call: Mapping[str, Any]) -> Json:
        async def progress(done: float, total: float | None, message: str | None) -> None:
            try:
                message = await self._screened(message) if message else None
            except ChatError:
                message = None
            await context.progress(done, total, message)

        def check(arguments: object) -> None:
            self._scope().check(arguments, server.config.cwd)

        params = call["params"]
        if call["method"] == "tools/call":
            await trio.to_thread.run_sync(refuse_placeholders, params.get("arguments"))
        await trio.to_thread.run_sync(check, {k: v for k, v in params.items() if k != "name"})
        server.calls.add(call["call"])
        try:
            result = await server.request(call["method"], params, progress)
        except MCPError as error:
            if error.code == CONNECTION_CLOSED:
                message = f"Server {server.name} ended during the call, which was not repeated."
                raise MCPError(INTERNAL_ERROR, message) from None
            raise MCPError(error.code, *await self._screened([error.message, error.data])) from None
        finally:
            server.calls.discard(call["call"])
        try:
            await trio.to_thread.run_sync(check, {"uri": _embedded_uris(result)})
        except BlockedByPolicy:
            raise BlockedByPolicy("The result holds a file that may not leave.") from None
        screened: Json = await self._screened(result)
        return screened

    async def _pass_on(self, server: LocalServer, method: str, params: Json) -> None:
        with suppress(ChatError):
            if method == "notifications/resources/updated" and (gateway := self.gateway):
                await gateway.notify(
                    link.UPDATED, {"server": server.name, "uri": params.get("uri")}
                )
            # A log line names no call, so it can be given to a client only if there is just one.
            elif method == "notifications/message" and len(calls := list(server.calls)) == 1:
                logged = {"call": calls[0], "params": await self._screened(params)}
                if self.gateway:
                    await self.gateway.notify(link.LOGGED, logged)


def _embedded_uris(value: object) -> list[object]:
    if isinstance(value, dict):
        own = [value["uri"]] if "uri" in value and value.keys() & {"text", "blob"} else []
        return own + _embedded_uris(list(value.values()))
    return (
        [uri for item in value for uri in _embedded_uris(item)] if isinstance(value, list) else []
    )
