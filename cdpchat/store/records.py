"""What the store holds. No field has room for a prompt, an answer, a title or a file's name."""

import hashlib
from typing import Any

from attrs import Factory, frozen

from cdpchat.errors import Sent

UNDER_WAY = ("queued", "running")


def digest(*parts: str | bytes) -> str:
    """Stands in for what may be compared, but not kept."""
    whole = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.hexdigest()[:32]


@frozen
class Conversation:
    """How to get back to a session's conversation.

    Some sites give a conversation no address. It then lives only as long as the tab still shows
    the same `document`, at the address whose digest is `page`. `files` maps the digest of each
    context file's name to that of the text last sent.
    """

    url: str | None = None
    document: float | None = None
    page: str | None = None
    temporary: bool = False
    model: str | None = None
    files: dict[str, str] = Factory(dict)
    marks: list[int] = Factory(list)  # Of its last prompt, as in an anchor.
    uploads: int = 0  # How many files its messages have had.
    anchor: dict[str, Any] | None = None  # Of its last turn, by which its thread is known.
    project: str | None = None  # The digest of the address of the one that we began it in.
    by_client: bool = False  # An MCP or HTTP client began it, and not the user.


@frozen
class Place:
    """Where a turn's answer is.

    `message_id` is from the site's stream, and `anchor` is how the page watcher knows the turn
    again. `page` and `blank` are digests of the tab's address now, and of a new chat's. With
    `research`, the answer is the report of a run that the turn began.
    """

    url: str | None = None
    message_id: str | None = None
    anchor: dict[str, Any] | None = None
    target_id: str | None = None
    document: float | None = None
    page: str | None = None
    blank: str | None = None
    research: bool = False
    by_client: bool = False  # An MCP or HTTP client asked, and not the user.
    detached: bool = False  # Its process left it running on purpose.


@frozen(kw_only=True)
class TurnRecord:
    """A turn as the store has it.

    `state` is one of `UNDER_WAY`, an answer's, or `failed` with an `error` code. A turn
    whose process died stays under way in the store, and is read as `interrupted`.
    """

    id: str
    provider: str
    session: str
    started_at: float
    state: str = "queued"
    error: str | None = None
    sent: Sent = "no"
    place: Place = Place()
    temporary: bool = False
    model: str | None = None
    model_requested: str | None = None
    duration_ms: int = 0
    stopping: bool = False
    joined: bool = False
    holds_tab: bool = False

    @property
    def under_way(self) -> bool:
        return self.state in UNDER_WAY


@frozen
class SessionRecord:
    """A name that the user gave to a conversation with one provider."""

    name: str
    provider: str
    conversation: Conversation
    last_turn_id: str
    used_at: float
