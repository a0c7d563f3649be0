"""Which conversation each session continues. Sessions last as long as their client."""

from collections.abc import Iterator

from attrs import frozen

from cdpchat.chat.job import Conversation

MAX_SESSIONS = 10_000


@frozen
class Session:
    name: str
    provider: str
    conversation: Conversation
    last_turn_id: str


class Sessions:
    def __init__(self) -> None:
        self._by_key: dict[tuple[str, str], Session] = {}

    def __iter__(self) -> Iterator[Session]:
        """Most recently used first."""
        return reversed(self._by_key.values())

    def conversation(self, name: str, provider: str) -> Conversation | None:
        session = self._by_key.get((name, provider))
        return session.conversation if session else None

    def remember(self, session: Session) -> None:
        key = (session.name, session.provider)
        self._by_key.pop(key, None)
        self._by_key[key] = session
        if len(self._by_key) > MAX_SESSIONS:
            del self._by_key[next(iter(self._by_key))]
