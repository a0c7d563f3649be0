"""The browsers that a client uses, each reached on first use and again after a loss."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Protocol

import trio
from attrs import Factory, define, evolve, frozen

from cdpchat._background import open_background_nursery
from cdpchat.browser.attach import (
    Absent,
    Endpoint,
    everyday_endpoint,
    given_endpoint,
)
from cdpchat.browser.launch import ensure_chrome, running_chrome, throwaway_chrome
from cdpchat.cdp import CdpError, Connection, open_cdp
from cdpchat.cdp.liveness import end_when_silent
from cdpchat.chat.backend import OthersFirst
from cdpchat.chat.chrome.lease import Handover, Lease, take_lease
from cdpchat.errors import ChatError
from cdpchat.extension.places import Places
from cdpchat.settings.config import Config
from cdpchat.settings.home import Home
from cdpchat_drivers.site import Site

if TYPE_CHECKING:
    from cdpchat.extension.link import ExtensionEndpoint

COMES_BACK_S = 8.0  # How long a browser may take to restart.
RETRY_S = 0.25
APPROVAL_SHOWS_S = 1.0
MAX_READERS = 5


class Browser(Protocol):
    """A Chrome in which sites can be asked."""

    @property
    def keeps_chats(self) -> bool:
        """Whether its sites' conversations outlast this process, and so can be returned to."""

    @property
    def readers(self) -> trio.Semaphore:
        """Bounds the tabs that read answers back, which take no lease."""

    def lease(
        self, config: Config, site: Site, others_first: OthersFirst
    ) -> AbstractAsyncContextManager[tuple[Site, Lease]]:
        """The right to the site's tab, and the site as this browser reaches it."""

    def connection(
        self,
        config: Config,
        *,
        may_start: bool = True,
        patient: bool = False,
        on_approval: Callable[[], None] = ...,
    ) -> AbstractAsyncContextManager[Connection]:
        """The connection, for a block. If `patient`, wait for a browser that is restarting."""


@define
class _Attempt:
    """One try at connecting. Each makes Chrome ask the user, so all callers share the one."""

    settings: tuple[object, ...]
    endpoint: "Endpoint | ExtensionEndpoint"
    ended: trio.Event = Factory(trio.Event)
    outcome: Connection | ChatError | None = None
    users: int = 0
    scope: trio.CancelScope = Factory(trio.CancelScope)


class UsersBrowser:
    """The Chrome in which the user is signed in: our own profile's, or one that they named."""

    keeps_chats = True

    def __init__(self, home: Home, nursery: trio.Nursery) -> None:
        self.readers = trio.Semaphore(MAX_READERS)
        self._home = home
        self._nursery = nursery
        self._attempt: _Attempt | None = None
        self._starting = trio.Lock()

    @asynccontextmanager
    async def lease(
        self, config: Config, site: Site, others_first: OthersFirst
    ) -> AsyncIterator[tuple[Site, Lease]]:
        async with take_lease(self._home.state_dir / "tabs", site.name, others_first) as lease:
            yield site, lease

    @asynccontextmanager
    async def connection(
        self,
        config: Config,
        *,
        may_start: bool = True,
        patient: bool = False,
        on_approval: Callable[[], None] = lambda: None,
    ) -> AsyncIterator[Connection]:
        attempt, connection = await self._reach(config, may_start, patient, on_approval)
        try:
            # A link that falls silent is noticed while it is in use. An idle one is left alone.
            async with open_background_nursery() as nursery:
                nursery.start_soon(end_when_silent, connection)
                yield connection
        finally:
            self._release(attempt)

    def is_connected(self, config: Config) -> bool:
        attempt = self._usable_attempt(config)
        return attempt is not None and attempt.ended.is_set()

    async def _reach(
        self, config: Config, may_start: bool, patient: bool, on_approval: Callable[[], None]
    ) -> tuple[_Attempt, Connection]:
        give_up = trio.current_time() + COMES_BACK_S
        while True:
            try:
                attempt = await self._join_attempt(config, may_start)
                try:
                    return attempt, await _outcome(attempt, on_approval)
                except BaseException:
                    self._release(attempt)
                    raise
            except Absent:
                if not patient or trio.current_time() > give_up:
                    raise
            await trio.sleep(RETRY_S)

    async def _join_attempt(self, config: Config, may_start: bool) -> _Attempt:
        async with self._starting:
            if (attempt := self._usable_attempt(config)) is None:
                endpoint = await self._endpoint(config, may_start)
                old, attempt = self._attempt, _Attempt(_settings(config), endpoint)
                self._attempt = attempt
                self._nursery.start_soon(_stay_connected, attempt)
                if old:
                    self._close_if_unwanted(old)
            attempt.users += 1
            return attempt

    def _release(self, attempt: _Attempt) -> None:
        attempt.users -= 1
        self._close_if_unwanted(attempt)

    def _close_if_unwanted(self, attempt: _Attempt) -> None:
        """After a change of settings, the old connection lasts only while turns still use it."""
        if attempt is not self._attempt and not attempt.users:
            attempt.scope.cancel()

    def _usable_attempt(self, config: Config) -> _Attempt | None:
        attempt = self._attempt
        if attempt is None or attempt.settings != _settings(config):
            return None
        alive = isinstance(attempt.outcome, Connection) and not attempt.outcome.closed
        return attempt if alive or attempt.outcome is None else None

    async def _endpoint(self, config: Config, may_start: bool) -> "Endpoint | ExtensionEndpoint":
        if config.cdp_url:
            return given_endpoint(config.cdp_url)
        if config.extension:
            from cdpchat.extension.link import ExtensionEndpoint  # Most users do without.

            return ExtensionEndpoint(Places(self._home))
        if config.everyday_chrome:
            return await trio.to_thread.run_sync(everyday_endpoint, config.everyday_chrome_dir)
        home = self._home
        if may_start:
            url = await ensure_chrome(config.chrome or None, home.profile_dir, home.state_dir)
            return Endpoint(url, "dedicated")
        if running := await running_chrome(home.state_dir):
            return Endpoint(running, "dedicated")
        raise Absent("Chrome is closed. The next question starts it, as does `cdpchat login`.")


def _settings(config: Config) -> tuple[object, ...]:
    return config.cdp_url, config.extension, config.everyday_chrome, config.everyday_chrome_dir


async def _outcome(attempt: _Attempt, on_approval: Callable[[], None]) -> Connection:
    with trio.move_on_after(APPROVAL_SHOWS_S):
        await attempt.ended.wait()
    if not attempt.ended.is_set() and attempt.endpoint.asks_user:
        on_approval()
    await attempt.ended.wait()
    if isinstance(failure := attempt.outcome, ChatError):
        raise type(failure)(failure.message) from failure  # Each turn fills in its own.
    assert isinstance(attempt.outcome, Connection)
    return attempt.outcome


async def _stay_connected(attempt: _Attempt) -> None:
    try:
        with attempt.scope:
            async with attempt.endpoint.open() as connection:
                attempt.outcome = connection
                attempt.ended.set()
                await connection.wait_closed()
    except (CdpError, ChatError) as error:
        attempt.outcome = error if isinstance(error, ChatError) else attempt.endpoint.explain(error)
        attempt.ended.set()


@frozen
class _Stage:
    connection: Connection
    site_url: str
    lease: Lease


class DemoBrowser:
    """A throw-away Chrome, with the stand-in site that it is shown. No other process reaches it."""

    keeps_chats = False

    def __init__(self, nursery: trio.Nursery) -> None:
        self.readers = trio.Semaphore(MAX_READERS)
        self._nursery = nursery
        self._stage: _Stage | None = None

    @asynccontextmanager
    async def lease(
        self, config: Config, site: Site, others_first: OthersFirst
    ) -> AsyncIterator[tuple[Site, Lease]]:
        stage = await self._staged(config)
        yield evolve(site, url=stage.site_url), stage.lease

    @asynccontextmanager
    async def connection(
        self,
        config: Config,
        *,
        may_start: bool = True,
        patient: bool = False,
        on_approval: Callable[[], None] = lambda: None,
    ) -> AsyncIterator[Connection]:
        yield (await self._staged(config)).connection

    async def _staged(self, config: Config) -> _Stage:
        if self._stage is None or self._stage.connection.closed:
            self._stage = await self._nursery.start(_stage_demo, config.chrome or None)
        assert self._stage is not None
        return self._stage


async def _stage_demo(chrome: str | None, task_status: trio.TaskStatus[_Stage]) -> None:
    from cdpchat.demo.server import serve_demo  # Only this browser needs an HTTP server.

    async with throwaway_chrome(chrome) as url, serve_demo() as site_url, open_cdp(url) as cdp:
        task_status.started(_Stage(cdp, site_url, Lease(Handover())))
        await cdp.wait_closed()
