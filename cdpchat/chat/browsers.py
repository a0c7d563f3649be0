"""The browsers that a client uses, each reached on first use and again after a loss."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio
from attrs import Factory, define, frozen

from cdpchat._background import open_background_nursery
from cdpchat.browser.attach import (
    APPROVAL_LIMIT_S,
    Absent,
    Endpoint,
    everyday_endpoint,
    given_endpoint,
)
from cdpchat.browser.launch import ensure_chrome, running_chrome, throwaway_chrome
from cdpchat.cdp import CdpError, Connection, open_cdp
from cdpchat.cdp.liveness import end_when_silent
from cdpchat.chat.lease import Handover, Lease
from cdpchat.errors import ChatError
from cdpchat.settings.config import Config
from cdpchat.settings.home import Home

COMES_BACK_S = 8.0  # How long a browser may take to restart.
RETRY_S = 0.25
APPROVAL_SHOWS_S = 1.0
MAX_READERS = 5


@frozen
class DemoStage:
    """A throw-away browser, and the stand-in site that it is shown."""

    connection: Connection
    site_url: str
    lease: Lease


@define
class _Attempt:
    """It belongs to no caller: each attempt makes Chrome ask the user, so all share the one."""

    choice: tuple[object, ...]
    ended: trio.Event = Factory(trio.Event)
    outcome: Connection | ChatError | None = None


class Browsers:
    def __init__(self, home: Home, nursery: trio.Nursery) -> None:
        self.readers = trio.Semaphore(MAX_READERS)
        self._home = home
        self._nursery = nursery
        self._attempt: _Attempt | None = None
        self._starting = trio.Lock()
        self._demo: DemoStage | None = None

    async def users(
        self,
        config: Config,
        *,
        may_start: bool = True,
        patient: bool = False,
        on_approval: Callable[[], None] = lambda: None,
    ) -> Connection:
        """The browser in which the user is signed in. If `patient`, it may be restarting."""
        give_up = trio.current_time() + COMES_BACK_S
        while True:
            try:
                return await self._connect(config, may_start, on_approval)
            except Absent:
                if not patient or trio.current_time() > give_up:
                    raise
            await trio.sleep(RETRY_S)

    def is_connected(self, config: Config) -> bool:
        attempt = self._usable_attempt(config)
        return attempt is not None and attempt.ended.is_set()

    @asynccontextmanager
    async def watching(self, connection: Connection) -> AsyncIterator[None]:
        """Notice a link that falls silent. An idle one is left alone."""
        async with open_background_nursery() as nursery:
            nursery.start_soon(end_when_silent, connection)
            yield

    async def demo(self, config: Config) -> DemoStage:
        if self._demo is None or self._demo.connection.closed:
            self._demo = await self._nursery.start(_stage_demo, config.chrome or None)
        assert self._demo is not None
        return self._demo

    async def _connect(
        self, config: Config, may_start: bool, on_approval: Callable[[], None]
    ) -> Connection:
        async with self._starting:
            if (attempt := self._usable_attempt(config)) is None:
                endpoint = await self._endpoint(config, may_start)
                attempt = self._attempt = _Attempt(_choice(config))
                self._nursery.start_soon(_stay_connected, endpoint, attempt)
        with trio.move_on_after(APPROVAL_SHOWS_S):
            await attempt.ended.wait()
        if not attempt.ended.is_set() and any(attempt.choice):
            on_approval()
        await attempt.ended.wait()
        if isinstance(failure := attempt.outcome, ChatError):
            raise type(failure)(failure.message) from failure  # Each turn fills in its own.
        assert isinstance(attempt.outcome, Connection)
        return attempt.outcome

    def _usable_attempt(self, config: Config) -> _Attempt | None:
        attempt = self._attempt
        if attempt is None or attempt.choice != _choice(config):
            return None
        alive = isinstance(attempt.outcome, Connection) and not attempt.outcome.closed
        return attempt if alive or attempt.outcome is None else None

    async def _endpoint(self, config: Config, may_start: bool) -> Endpoint:
        if config.cdp_url:
            return given_endpoint(config.cdp_url)
        if config.everyday_chrome:
            return await trio.to_thread.run_sync(everyday_endpoint, config.everyday_chrome_dir)
        home = self._home
        if may_start:
            url = await ensure_chrome(config.chrome or None, home.profile_dir, home.state_dir)
            return Endpoint(url, "dedicated")
        if running := await running_chrome(home.state_dir):
            return Endpoint(running, "dedicated")
        raise Absent("Chrome is closed. The next question starts it, as does `cdpchat login`.")


def _choice(config: Config) -> tuple[object, ...]:
    return config.cdp_url, config.everyday_chrome, config.everyday_chrome_dir


async def _stay_connected(endpoint: Endpoint, attempt: _Attempt) -> None:
    try:
        async with open_cdp(endpoint.url, handshake_timeout_s=APPROVAL_LIMIT_S) as connection:
            attempt.outcome = connection
            attempt.ended.set()
            await connection.wait_closed()
    except CdpError as error:
        attempt.outcome = endpoint.explain(error)
        attempt.ended.set()


async def _stage_demo(chrome: str | None, task_status: trio.TaskStatus[DemoStage]) -> None:
    from cdpchat.demo.server import serve_demo  # Only this provider needs an HTTP server.

    async with throwaway_chrome(chrome) as url, serve_demo() as site_url, open_cdp(url) as cdp:
        task_status.started(DemoStage(cdp, site_url, Lease(Handover())))
        await cdp.wait_closed()
