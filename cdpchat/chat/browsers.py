"""The browsers that a client uses, each reached on first use and again after a loss."""

import trio
from attrs import frozen

from cdpchat.browser.launch import ensure_chrome, running_chrome, throwaway_chrome
from cdpchat.cdp import AddressError, CdpError, Connection, open_cdp
from cdpchat.cdp.address import check_address
from cdpchat.chat.lease import Handover, Lease
from cdpchat.errors import CdpUnavailable, InvalidRequest
from cdpchat.settings.config import Config
from cdpchat.settings.home import Home


@frozen
class DemoStage:
    """A throw-away browser, and the stand-in site that it is shown."""

    connection: Connection
    site_url: str
    lease: Lease


class Browsers:
    def __init__(self, home: Home, nursery: trio.Nursery) -> None:
        self._home = home
        self._nursery = nursery
        self._users: tuple[str, Connection] | None = None
        self._users_lock = trio.Lock()
        self._demo: DemoStage | None = None

    async def users(self, config: Config, *, may_start: bool = True) -> Connection:
        """The browser in which the user is signed in."""
        async with self._users_lock:
            if self._users is None or self._users[0] != config.cdp_url or self._users[1].closed:
                url = await self._address(config, may_start)
                try:
                    self._users = (config.cdp_url, await self._nursery.start(_stay_connected, url))
                except CdpError as error:
                    raise CdpUnavailable(
                        f"No browser answers: {error}. Start Chrome with debugging at that "
                        "address, or unset CDPCHAT_CDP_URL to let cdpchat start its own."
                    ) from error
            return self._users[1]

    async def demo(self, config: Config) -> DemoStage:
        if self._demo is None or self._demo.connection.closed:
            self._demo = await self._nursery.start(_stage_demo, config.chrome or None)
        assert self._demo is not None
        return self._demo

    async def _address(self, config: Config, may_start: bool) -> str:
        if config.cdp_url:
            try:
                return check_address(config.cdp_url).url
            except AddressError as error:
                raise InvalidRequest(f"CDPCHAT_CDP_URL (or cdp_url) is refused: {error}.") from None
        home = self._home
        if may_start:
            return await ensure_chrome(config.chrome or None, home.profile_dir, home.state_dir)
        if url := await running_chrome(home.state_dir):
            return url
        raise CdpUnavailable("Chrome is not running. It starts with the first question, or login.")


async def _stay_connected(url: str, task_status: trio.TaskStatus[Connection]) -> None:
    async with open_cdp(url) as connection:
        task_status.started(connection)
        await connection.wait_closed()


async def _stage_demo(chrome: str | None, task_status: trio.TaskStatus[DemoStage]) -> None:
    from cdpchat.demo.server import serve_demo  # Only this provider needs an HTTP server.

    async with throwaway_chrome(chrome) as url, serve_demo() as site_url, open_cdp(url) as cdp:
        task_status.started(DemoStage(cdp, site_url, Lease(Handover())))
        await cdp.wait_closed()
