"""Routing: first the workspace, then the bridge, then the thing that a client names."""

import itertools
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from attrs import Factory, define, frozen
from mcp import MCPError
from mcp.shared.subscriptions import (
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
    ToolsListChanged,
)
from mcp_types import CONNECTION_CLOSED, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST

from cdpchat.gateway import link
from cdpchat.gateway.peer import Json, Peer, Progress
from cdpchat.store.records import digest
from cdpchat_policy import quoted

MAX_CALLS = 256  # In flight on one bridge.
MAX_NAME_CHARS = 64

Log = Callable[[Json], Awaitable[None]]

_CHANGES: dict[str, ServerEvent] = {
    "tools": ToolsListChanged(),
    "prompts": PromptsListChanged(),
    "resources": ResourcesListChanged(),
    "resourceTemplates": ResourcesListChanged(),
}


@define(eq=False)
class Connection:
    """A bridge, as the gateway holds it."""

    peer: Peer
    about: link.Announcement
    logs: dict[int, Log] = Factory(dict)  # For each call in flight.
    _numbers: Iterator[int] = Factory(itertools.count)

    async def call(
        self, server: str, method: str, params: Json, on_progress: Progress, on_log: Log
    ) -> Json:
        if len(self.logs) >= MAX_CALLS:
            raise MCPError(INTERNAL_ERROR, f"The bridge has {MAX_CALLS} calls running. Try later.")
        self.logs[number := next(self._numbers)] = on_log
        call = {"server": server, "method": method, "params": params, "call": number}
        try:
            return await self.peer.request(link.CALL, call, on_progress)
        except MCPError as error:
            if error.code != CONNECTION_CLOSED:
                raise
            message = "The bridge was lost. The call may or may not have run, and was not repeated."
            raise MCPError(INTERNAL_ERROR, message) from None
        finally:
            del self.logs[number]


@frozen
class Source:
    """One server of one bridge. Its `tag` does not depend on who connected first."""

    bridge: Connection
    server: str
    tag: str

    def items(self, kind: str) -> list[Json]:
        return self.bridge.about.servers[self.server].get(kind, [])

    def qualified(self, kind: str, name: str) -> str:
        if kind.startswith("resource"):
            return f"cdpchat-{self.tag}:{name}"
        words = re.sub(r"[^A-Za-z0-9_-]", "_", f"{name}__{self.server}")
        return f"{words[: MAX_NAME_CHARS - 9]}_{digest(self.tag, name)[:8]}"


class Directory:
    """The bridges that are connected to a gateway, and what each of them offers."""

    def __init__(self) -> None:
        self.bridges: list[Connection] = []
        self._listeners: dict[object, tuple[str | None, Callable[[ServerEvent], None]]] = {}

    def announce(self, bridge: Connection, about: link.Announcement) -> None:
        before = bridge.about.servers if bridge in self.bridges else {}
        # A bridge that reconnects may be back before we have missed its old link.
        self.bridges = [b for b in self.bridges if b.about.instance != about.instance] + [bridge]
        bridge.about = about
        self._tell_of_changes(about.workspace_id, before, about.servers)

    def remove(self, bridge: Connection) -> None:
        with suppress(ValueError):
            self.bridges.remove(bridge)
            self._tell_of_changes(bridge.about.workspace_id, bridge.about.servers, {})

    def resource_updated(self, bridge: Connection, server: str, uri: str) -> None:
        for source in self._all_sources():
            if (source.bridge, source.server) == (bridge, server):
                for name in (uri, source.qualified("resources", uri)):
                    self._tell(bridge.about.workspace_id, ResourceUpdated(uri=name))

    @contextmanager
    def listening(
        self, workspace: str | None, hear: Callable[[ServerEvent], None]
    ) -> Iterator[None]:
        self._listeners[key := object()] = workspace, hear
        try:
            yield
        finally:
            del self._listeners[key]

    def listed(self, workspace: str | None, kind: str) -> list[Json]:
        """A name that several share is replaced, for each of them."""
        key = link.KINDS[kind][1]
        found = [
            (source, item) for source in self._sources(workspace) for item in source.items(kind)
        ]
        counts = Counter(item[key] for _, item in found)
        return [
            item if counts[item[key]] == 1 else _renamed(source, kind, item)
            for source, item in found
        ]

    def find(self, workspace: str | None, kind: str, name: str) -> tuple[Source, str]:
        """Who has it, and by what name. A qualified name goes on working when it is not needed."""
        sources, key = self._sources(workspace), link.KINDS[kind][1]
        for source in sources if kind.startswith("resource") else ():
            if name.startswith(prefix := source.qualified(kind, "")):
                return source, name.removeprefix(prefix)
        owners = [s for s in sources if any(item[key] == name for item in s.items(kind))]
        for source in () if owners else sources:
            for item in source.items(kind):
                if source.qualified(kind, item[key]) == name:
                    return source, item[key]
        if not owners and kind == "resources" and not name.startswith("cdpchat-"):
            owners = _may_have(sources, name)
        if len(owners) == 1:
            return owners[0], name
        choices = ", ".join(source.qualified(kind, name) for source in owners)
        problem = (
            f"is offered by several servers. Use one of: {choices}" if owners else "is unknown"
        )
        raise MCPError(INVALID_PARAMS, f"{quoted(name)} {problem}.")

    def describe(self) -> Json:
        workspaces = sorted({bridge.about.workspace_id for bridge in self.bridges})
        bridges = [
            {
                "bridgeId": about.bridge_id,
                "clientName": about.client_name,
                "workspaceId": about.workspace_id,
                "servers": list(about.servers),
                "tools": [
                    t["name"] for each in about.servers.values() for t in each.get("tools", [])
                ],
            }
            for about in (bridge.about for bridge in self.bridges)
        ]
        tools = [tool["name"] for tool in self.listed(None, "tools")]
        return {"bridges": bridges, "workspaces": workspaces, "tools": tools}

    def _sources(self, workspace: str | None) -> list[Source]:
        if workspace is None:
            return self._all_sources()
        if all(bridge.about.workspace_id != workspace for bridge in self.bridges):
            message = f"No bridge is connected for workspace {quoted(workspace)}. Start one there."
            raise MCPError(INVALID_REQUEST, message)
        return [s for s in self._all_sources() if s.bridge.about.workspace_id == workspace]

    def _all_sources(self) -> list[Source]:
        def identity(about: link.Announcement) -> str:
            return digest(about.workspace_id, about.bridge_id, about.origin)

        copies = Counter(identity(bridge.about) for bridge in self.bridges)
        sources = []
        for bridge in self.bridges:
            known_as = identity(bridge.about)
            known_as += bridge.about.instance * (copies[known_as] > 1)
            sources += [Source(bridge, s, digest(known_as, s)[:8]) for s in bridge.about.servers]
        return sorted(sources, key=lambda source: source.tag)

    def _tell_of_changes(
        self, workspace: str, before: dict[str, link.Catalog], after: dict[str, link.Catalog]
    ) -> None:
        def of(servers: dict[str, link.Catalog], kind: str) -> list[list[Json]]:
            return [catalog[kind] for catalog in servers.values() if catalog.get(kind)]

        for event in {_CHANGES[kind] for kind in link.KINDS if of(before, kind) != of(after, kind)}:
            self._tell(workspace, event)

    def _tell(self, workspace: str, event: ServerEvent) -> None:
        for wanted, hear in list(self._listeners.values()):
            if wanted in (None, workspace):
                hear(event)


def _renamed(source: Source, kind: str, item: Json) -> Json:
    """The description says whose it is, or a model could not choose among them."""
    key, about = link.KINDS[kind][1], source.bridge.about
    whose = f"[{about.workspace_id}, {about.client_name}, {source.server}]"
    description = f"{whose} {item.get('description') or ''}".strip()
    return item | {key: source.qualified(kind, item[key]), "description": description}


def _may_have(sources: list[Source], uri: str) -> list[Source]:
    """For a resource that nobody lists."""

    def fits(template: Json) -> bool:
        return uri.startswith(template["uriTemplate"].partition("{")[0])

    templated = [source for source in sources if any(map(fits, source.items("resourceTemplates")))]
    return templated or [source for source in sources if source.items("resources")]
