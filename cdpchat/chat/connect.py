"""Making a client that works through Chrome."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cdpchat._blocks import advising
from cdpchat.chat.chrome.backend import open_backend
from cdpchat.chat.client import Client
from cdpchat.chat.scheduler import open_scheduler
from cdpchat.errors import InvalidRequest
from cdpchat_policy import Policy


@advising(
    "Write `async with cdpchat.connect() as chat:`, under trio.run. In a plain script or a "
    "notebook, write `with cdpchat.sync.connect() as chat:`."
)
@asynccontextmanager
async def connect(
    *,
    home: str | os.PathLike[str] | None = None,
    cdp_url: str | None = None,
    policy: Policy | None = None,
) -> AsyncIterator[Client]:
    """Open a client. Chrome is reached on first use, and leaving the block stops all its turns.

    The arguments override `CDPCHAT_HOME`, `CDPCHAT_CDP_URL` and `config.toml`.
    """
    if policy is not None and not isinstance(policy, Policy):
        raise InvalidRequest("policy must be a cdpchat.Policy.")
    async with (
        open_backend(home=home, cdp_url=cdp_url, policy=policy) as backend,
        open_scheduler(backend) as scheduler,
    ):
        yield Client(scheduler)
