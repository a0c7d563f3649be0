"""The backend that carries out turns in Chrome."""

from collections.abc import Callable
from typing import Any

import trio
from attrs import evolve, frozen

from cdpchat import outbound
from cdpchat.chat.browser_route import BrowserRoute
from cdpchat.chat.browsers import Browsers
from cdpchat.chat.job import Result
from cdpchat.outbound.files import FileAccess, Paths
from cdpchat.settings.config import Config, load_config
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site
from cdpchat.store.log import Log
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site
from cdpchat_policy import Policy


@frozen
class BrowserBackend:
    """Settings are read for each turn, so that an edit needs no restart."""

    home: Home
    browsers: Browsers
    store: Store
    cdp_url: str | None
    policy: Policy | None
    redact: bool
    confined: bool

    @property
    def log(self) -> Log:
        return Log(self.home.log_file)

    async def offload(self, work: Callable[[], Result]) -> Result:
        return await trio.to_thread.run_sync(work, abandon_on_cancel=True)

    async def preview(
        self, prompt: str, context_files: Paths, attachments: Paths
    ) -> dict[str, Any]:
        access = self.access(await self.config())
        return await self.offload(
            lambda: outbound.preview(prompt, context_files, attachments, access).to_json()
        )

    def access(self, config: Config) -> FileAccess:
        return FileAccess(config.policy, self.confined, (self.home.config_dir, self.home.data_dir))

    async def config(self) -> Config:
        return await trio.to_thread.run_sync(self._load_config)

    async def route(self, provider: str) -> BrowserRoute:
        return await trio.to_thread.run_sync(self._load_route, provider)

    async def route_to(self, site: Site) -> BrowserRoute:
        """For a site that has no file yet."""
        return await trio.to_thread.run_sync(self._route_to, site)

    def _load_route(self, provider: str) -> BrowserRoute:
        return self._route_to(load_site(self.home, provider))

    def _route_to(self, site: Site) -> BrowserRoute:
        config = self._load_config()
        return BrowserRoute(site, config, self.access(config), self.home, self.browsers, self.store)

    def _load_config(self) -> Config:
        config = load_config(self.home, cdp_url=self.cdp_url, policy=self.policy)
        return evolve(config, policy=config.policy.redacting()) if self.redact else config
