"""A conversation as its site keeps it, and an entry of a site's list of chats."""

from typing import Any, Literal

from attrs import Factory, asdict, frozen

from cdpchat_drivers.events import Notice, Source


@frozen
class Message:
    """One side's part of a turn. In the Markdown of an answer, `[n]` cites source n."""

    role: Literal["user", "assistant"]
    text: str
    sources: list[Source] = Factory(list)


@frozen(kw_only=True)
class Conversation:
    """The current branch of a conversation, oldest message first.

    One that is not `complete` may lack messages, and its `warnings` say which.
    """

    provider: str
    title: str
    conversation_url: str
    complete: bool
    messages: list[Message]
    warnings: list[Notice] = Factory(list)

    def to_json(self) -> dict[str, Any]:
        """The form that `show --json` gives."""
        return asdict(self)


@frozen
class RecentChat:
    """A chat in a site's own list of them."""

    title: str
    conversation_url: str
