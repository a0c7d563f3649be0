"""A mapping that forgets its oldest entries."""

from typing import TypeVar

T = TypeVar("T")


class Recent(dict[str, T]):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def keep(self, key: str, value: T) -> None:
        self.pop(key, None)
        self[key] = value
        if len(self) > self._limit:
            del self[next(iter(self))]
