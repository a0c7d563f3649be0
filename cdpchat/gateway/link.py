"""What a bridge and a gateway say to each other, as JSON-RPC over a WebSocket."""

from attrs import Factory, frozen

from cdpchat.gateway.peer import Json

VERSION = 1
ANNOUNCE = "bridge/announce"  # A request with an `Announcement`, made again at each change.
CALL = "bridge/call"  # The gateway's request: {server, method, params, call}.
UPDATED = "bridge/updated"  # A notification: {server, uri}.
LOGGED = "bridge/logged"  # A notification: {call, params}.

# Each kind of thing on offer: the method that lists it, and the field that names it.
KINDS = {
    "tools": ("tools/list", "name"),
    "prompts": ("prompts/list", "name"),
    "resources": ("resources/list", "uri"),
    "resourceTemplates": ("resources/templates/list", "uriTemplate"),
}
Catalog = dict[str, list[Json]]


@frozen(kw_only=True)
class Announcement:
    """`origin` is the same each time that one configuration runs. `instance` is of one process."""

    version: int = VERSION
    bridge_id: str
    client_name: str
    workspace_id: str
    origin: str
    instance: str
    servers: dict[str, Catalog] = Factory(dict)
