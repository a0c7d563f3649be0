"""The backend that carries out turns in Chrome."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

import trio
from attrs import evolve, frozen

from cdpchat import demo
from cdpchat._background import open_background_nursery
from cdpchat.chat.addresses import is_on
from cdpchat.chat.backend import Result
from cdpchat.chat.chrome.connections import DemoBrowser, UsersBrowser
from cdpchat.chat.chrome.provider import ChromeProvider
from cdpchat.errors import InvalidRequest
from cdpchat.listings import Provider
from cdpchat.outbound.files import FileAccess
from cdpchat.settings.config import Config, load_config
from cdpchat.settings.home import Home
from cdpchat.settings.sites import describe_sites, load_site
from cdpchat.store.log import Log
from cdpchat.store.store import Store
from cdpchat_drivers.site import Site
from cdpchat_policy import Policy


@frozen(kw_only=True)
class ChromeBackend:
    """A home's sites, in Chrome. Settings are read for each turn, so an edit needs no restart."""

    home: Home
    store: Store
    users_browser: UsersBrowser
    demo_browser: DemoBrowser
    cdp_url: str | None
    policy: Policy | None
    redact: bool
    confined: bool
    encoding: str | None

    @property
    def log(self) -> Log:
        return Log(self.home.log_file)

    async def offload(self, work: Callable[[], Result]) -> Result:
        return await trio.to_thread.run_sync(work, abandon_on_cancel=True)

    def access(self, config: Config) -> FileAccess:
        own_dirs = (self.home.config_dir, self.home.data_dir)
        config_file = None if self.policy else self.home.config_file
        return FileAccess(config.policy, self.confined, own_dirs, self.encoding, config_file)

    async def config(self) -> Config:
        return await trio.to_thread.run_sync(self._load_config)

    async def provider(self, name: str) -> ChromeProvider:
        return await trio.to_thread.run_sync(self._load_provider, name)

    async def providers(self) -> list[Provider]:
        rows = await trio.to_thread.run_sync(describe_sites, self.home)
        return [Provider(r["name"], r["url"], tuple(r["modes"])) for r in rows if "modes" in r]

    async def provider_at(self, url: str) -> ChromeProvider:
        return await trio.to_thread.run_sync(self._load_provider_at, url)

    async def provider_for(self, site: Site) -> ChromeProvider:
        """For a site that has no file yet."""
        return await trio.to_thread.run_sync(self._provider_for, site)

    def _load_provider(self, name: str) -> ChromeProvider:
        return self._provider_for(load_site(self.home, name))

    def _load_provider_at(self, url: str) -> ChromeProvider:
        """Of several sites on one host, the one whose own address shares most with it."""
        rows = (row for row in describe_sites(self.home) if row["url"])
        sites = [site for row in rows if is_on(site := load_site(self.home, row["name"]), url)]
        if not sites:
            raise InvalidRequest(
                "That address is on none of the sites that `cdpchat sites` lists. "
                "`cdpchat sites learn` adds one."
            )
        return self._provider_for(
            max(sites, key=lambda site: url.startswith(site.url) * len(site.url))
        )

    def _provider_for(self, site: Site) -> ChromeProvider:
        config = self._load_config()
        return ChromeProvider(
            site=site,
            config=config,
            access=self.access(config),
            browser=self.demo_browser if site.name == demo.NAME else self.users_browser,
            store=self.store,
            log=self.log,
        )

    def _load_config(self) -> Config:
        config = load_config(self.home, cdp_url=self.cdp_url, policy=self.policy)
        return evolve(config, policy=config.policy.redacting()) if self.redact else config


@asynccontextmanager
async def open_backend(
    *,
    home: str | os.PathLike[str] | None = None,
    cdp_url: str | None = None,
    policy: Policy | None = None,
    redact: bool = False,
    confined: bool = False,
    encoding: str | None = None,
) -> AsyncIterator[ChromeBackend]:
    """`redact` turns the policy's blocks into redactions; `confined` keeps files to its roots.

    `encoding` is for files that are not Unicode.
    """
    located = Home.locate(home)
    with closing(Store(located.store_file, located.state_dir / "owners")) as store:
        async with open_background_nursery() as nursery:
            yield ChromeBackend(
                home=located,
                store=store,
                users_browser=UsersBrowser(located, nursery),
                demo_browser=DemoBrowser(nursery),
                cdp_url=cdp_url,
                policy=policy,
                redact=redact,
                confined=confined,
                encoding=encoding,
            )
