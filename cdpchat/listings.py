"""The entries of a client's two lists: its providers, and its sessions."""

from datetime import datetime

from attrs import frozen


@frozen
class Provider:
    """A site that can be asked. `url` is None for the demo, and for a scripted one."""

    name: str
    url: str | None
    modes: tuple[str, ...]


@frozen
class Session:
    """A conversation that can be continued by its `name`. `turn_id` is that of its last turn."""

    name: str
    provider: str
    conversation_url: str | None
    turn_id: str
    last_used: datetime
