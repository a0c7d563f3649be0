"""Making a client that works through Chrome."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from cdpchat._background import open_background_nursery
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.browsers import Browsers
from cdpchat.chat.client import Client, open_client
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.store.store import Store
from cdpchat_policy import Policy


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
    async with open_backend(home, cdp_url, policy) as backend, open_client(backend) as client:
        yield client


@asynccontextmanager
async def open_backend(
    home: str | os.PathLike[str] | None = None,
    cdp_url: str | None = None,
    policy: Policy | None = None,
    *,
    redact: bool = False,
    confined: bool = False,
) -> AsyncIterator[BrowserBackend]:
    """`redact` turns the policy's blocks into redactions; `confined` keeps files to its roots."""
    located = Home.locate(home)
    with closing(Store(located.store_file, located.state_dir / "owners")) as store:
        async with open_background_nursery() as nursery:
            browsers = Browsers(located, nursery)
            yield BrowserBackend(located, browsers, store, cdp_url, policy, redact, confined)
