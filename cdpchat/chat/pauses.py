"""Leaving a site alone after it has said that the account is at its limit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from cdpchat.errors import RateLimited

USUAL_PAUSE_S = 300.0  # If the site names no time.
MAX_PAUSE_S = 24 * 3600.0


class Pauses:
    """When each site may be asked again. Servers keep these, since their clients ask in a loop."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}

    @contextmanager
    def heeded(self, provider: str) -> Iterator[None]:
        """Around a turn: refuse it during a pause, and begin one if it meets a limit."""
        if (left := self._until.get(provider, -math.inf) - trio.current_time()) > 0:
            wait = f"{math.ceil(left)} s" if left < 90 else f"{math.ceil(left / 60)} min"
            raise RateLimited(
                f"{provider} has reported a usage limit, so nothing is sent to it for {wait} more. "
                "Ask another provider, or restart cdpchat to try sooner.",
                retry_after_s=math.ceil(left),
            )
        try:
            yield
        except RateLimited as limit:
            length = min(limit.retry_after_s or USUAL_PAUSE_S, MAX_PAUSE_S)
            self._until[provider] = trio.current_time() + length
            raise
