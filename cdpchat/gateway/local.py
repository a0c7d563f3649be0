"""One of a bridge's stdio servers: keeping it running, and knowing what it offers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import trio
from mcp import MCPError
from mcp_types import INTERNAL_ERROR, METHOD_NOT_FOUND

from cdpchat._background import open_background_nursery
from cdpchat._values import TOO_DEEP, find_flaw
from cdpchat._version import __version__
from cdpchat.gateway.backoff import Backoff
from cdpchat.gateway.child import open_child
from cdpchat.gateway.config import ServerConfig
from cdpchat.gateway.link import KINDS, Catalog
from cdpchat.gateway.peer import Json, Peer, Progress, open_peer
from cdpchat_policy import quoted

PROTOCOL = "2025-11-25"
START_LIMIT_S = 120.0  # The first run of `npx` downloads the server.
LIST_LIMIT_S = 30.0
MAX_PAGES = 100
MAX_SUBSCRIPTIONS = 1000


class LocalServer:
    """One MCP server of a bridge, which is started again if it ends.

    `on_news` is given its other notifications, and `changed` is called as its catalog does.
    """

    def __init__(
        self,
        name: str,
        config: ServerConfig,
        roots: Sequence[Path],
        changed: Callable[[], None],
        on_news: Callable[["LocalServer", str, Json], Awaitable[None]],
    ) -> None:
        self.name, self.config = name, config
        self.catalog: Catalog | None = None  # None while it is down.
        self.tried = trio.Event()
        self.calls: set[int] = set()
        self._roots, self._changed, self._on_news = roots, changed, on_news
        self._peer: Peer | None = None
        self._stale = trio.Event()
        self._subscriptions: dict[str, None] = {}

    async def run(self, say: Callable[[str], None]) -> None:
        backoff = Backoff()
        while True:
            try:
                await self._run_once(say)
                problem = "ended"
            except OSError as error:
                problem = (
                    f"cannot be started ({quoted(self.config.command)}: {error.strerror}). "
                    'Check its "command", which is the program alone; the rest goes in "args"'
                )
            except (MCPError, trio.TooSlowError):
                problem = "did not answer as an MCP server"
            self._peer = self.catalog = None
            self.tried.set()
            self._changed()
            say(f"Server {self.name} {problem}. Starting it again shortly.")
            await backoff.wait()

    async def request(self, method: str, params: Json, on_progress: Progress) -> Json:
        if self._peer is None:
            raise MCPError(INTERNAL_ERROR, f"Server {self.name} is restarting. Nothing was done.")
        if method == "resources/subscribe" and len(self._subscriptions) >= MAX_SUBSCRIPTIONS:
            raise MCPError(INTERNAL_ERROR, f"The limit is {MAX_SUBSCRIPTIONS} subscriptions.")
        result = await self._peer.request(method, params, on_progress)
        if method == "resources/subscribe":
            self._subscriptions[params["uri"]] = None
        return result

    async def _run_once(self, say: Callable[[str], None]) -> None:
        async with (
            open_child(self.config) as child,
            open_peer(child.receive, child.send, self._answer, self._hear) as peer,
            open_background_nursery() as nursery,
        ):
            with trio.CancelScope() as alive:

                async def end_after(wait: Callable[[], Awaitable[object]]) -> None:
                    await wait()
                    alive.cancel()

                # A child of its own may keep the pipes open after it has died.
                nursery.start_soon(end_after, child.process.wait)
                nursery.start_soon(end_after, peer.closed.wait)
                with trio.fail_after(START_LIMIT_S):
                    offers = await self._greet(peer)
                self._peer = peer
                say(f"Server {self.name} is running.")
                while True:
                    self._stale = trio.Event()
                    self.catalog = {kind: await _list(peer, kind, offers) for kind in KINDS}
                    self.tried.set()
                    self._changed()
                    await self._stale.wait()

    async def _greet(self, peer: Peer) -> Json:
        us = {"name": "cdpchat-bridge", "version": __version__}
        hello = {"protocolVersion": PROTOCOL, "capabilities": {"roots": {}}, "clientInfo": us}
        offers = (await peer.request("initialize", hello)).get("capabilities")
        await peer.notify("notifications/initialized", {})
        for uri in list(self._subscriptions):
            with suppress(MCPError):
                await peer.request("resources/subscribe", {"uri": uri})
        return offers if isinstance(offers, dict) else {}

    async def _answer(self, context: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        if method != "roots/list":
            raise MCPError(METHOD_NOT_FOUND, "The bridge does not forward this to a client.")
        return {"roots": [{"uri": root.as_uri(), "name": root.name} for root in self._roots]}

    async def _hear(self, context: Any, method: str, params: Mapping[str, Any] | None) -> None:
        if method.endswith("/list_changed"):
            self._stale.set()
        else:
            await self._on_news(self, method, dict(params or {}))


async def _list(peer: Peer, kind: str, offers: Json) -> list[Json]:
    method, key = KINDS[kind]
    items: list[Json] = []
    cursor: Json = {}
    # Many a server offers resources, and has no list of templates.
    with trio.move_on_after(LIST_LIMIT_S), suppress(MCPError):
        for _ in range(MAX_PAGES if method.partition("/")[0] in offers else 0):
            page = await peer.request(method, cursor)
            listed = page[kind] if isinstance(page.get(kind), list) else []
            items += [item for item in listed if _is_fit(item, key)]
            if not page.get("nextCursor"):
                break
            cursor = {"cursor": page["nextCursor"]}
    return items


def _is_fit(item: object, key: str) -> bool:
    """One that is too deep would make the whole announcement unreadable."""
    is_too_deep = (flaw := find_flaw(item)) and flaw[1] == TOO_DEEP
    return isinstance(item, dict) and isinstance(item.get(key), str) and not is_too_deep
