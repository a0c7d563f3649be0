"""A mapping that forgets its oldest entries."""

import math
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Recent(dict[str, T]):
    """Holds the newest value, and as many more as fit `limit` in number and `room` in size."""

    def __init__(
        self, limit: int, *, room: float = math.inf, size: Callable[[T], int] | None = None
    ) -> None:
        super().__init__()
        self._limit, self._room, self._size = limit, room, size

    def keep(self, key: str, value: T) -> None:
        self.pop(key, None)
        self[key] = value
        while len(self) > self._limit or (len(self) > 1 and self._is_too_large()):
            del self[next(iter(self))]

    def _is_too_large(self) -> bool:
        return self._size is not None and sum(map(self._size, self.values())) > self._room
