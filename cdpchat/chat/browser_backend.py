"""The backend that carries out turns in Chrome."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

import trio
from attrs import evolve, frozen

from cdpchat import demo, gate
from cdpchat.answer import Model
from cdpchat.browser.tab import Tab, create_tab, open_tab, responds
from cdpchat.cdp import CdpError, Connection
from cdpchat.chat.browsers import Browsers
from cdpchat.chat.exchange import exchange, list_models
from cdpchat.chat.job import Job, Result
from cdpchat.chat.lease import Lease, take_lease
from cdpchat.chat.wishes import check_wishes
from cdpchat.errors import CdpUnavailable
from cdpchat.gate.files import FileAccess, Paths
from cdpchat.settings.config import Config, load_config
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site
from cdpchat_drivers.site import Site
from cdpchat_policy import Policy

NEW_TAB_LIMIT_S = 20.0


@frozen
class BrowserBackend:
    """Settings are read for each turn, so that an edit needs no restart."""

    home: Home
    browsers: Browsers
    cdp_url: str | None
    policy: Policy | None
    redact: bool
    confined: bool

    async def offload(self, work: Callable[[], Result]) -> Result:
        return await trio.to_thread.run_sync(work, abandon_on_cancel=True)

    async def preview(
        self, prompt: str, context_files: Paths, attachments: Paths
    ) -> dict[str, Any]:
        access = self.access(await self.config())
        return await self.offload(
            lambda: gate.preview(prompt, context_files, attachments, access).to_json()
        )

    def access(self, config: Config) -> FileAccess:
        return FileAccess(config.policy, self.confined, (self.home.config_dir, self.home.data_dir))

    async def config(self) -> Config:
        return await trio.to_thread.run_sync(self._load_config)

    async def route(self, provider: str) -> "BrowserRoute":
        return await trio.to_thread.run_sync(
            lambda: BrowserRoute(self, self._load_config(), load_site(self.home, provider))
        )

    def _load_config(self) -> Config:
        config = load_config(self.home, cdp_url=self.cdp_url, policy=self.policy)
        return evolve(config, policy=config.policy.redacting()) if self.redact else config


@frozen
class BrowserRoute:
    backend: BrowserBackend
    config: Config
    site: Site

    @property
    def name(self) -> str:
        return self.site.name

    @property
    def access(self) -> FileAccess:
        return self.backend.access(self.config)

    async def run(self, job: Job) -> None:
        check_wishes(self.site, job)
        async with self._tab(job) as (tab, site, lease):
            try:
                await exchange(tab, site, job, partial(lease.pace, site.min_interval_s))
            finally:
                if site.min_interval_s and job.sent_at is not None:
                    await lease.note_send(job.sent_at)

    async def models(self) -> list[Model]:
        if self.site.models is None:
            return []
        job = Job()
        async with self._tab(job) as (tab, site, _):
            return await list_models(tab, site, job)

    async def try_opening(self) -> None:
        job = Job()
        async with self._tab(job) as (tab, site, _):
            await list_models(tab, evolve(site, models=None), job)

    @asynccontextmanager
    async def _tab(self, job: Job) -> AsyncIterator[tuple[Tab, Site, Lease]]:
        browsers, site = self.backend.browsers, self.site
        try:
            async with AsyncExitStack() as stack:
                if self.name == demo.NAME:
                    stage = await browsers.demo(self.config)
                    connection, lease = stage.connection, stage.lease
                    site = evolve(site, url=stage.site_url)
                else:
                    folder = self.backend.home.state_dir / "tabs"
                    lease = await stack.enter_async_context(take_lease(folder, self.name))
                    connection = await browsers.users(self.config)
                job.enter("opening")
                async with open_tab(
                    connection, await _own_tab(connection, lease, job), site
                ) as tab:
                    yield tab, site, lease
        except CdpError as error:
            advice = "Ask again." if job.sent == "no" else "Look at the site before you ask again."
            raise CdpUnavailable(f"{self.name}: lost the browser: {error}. {advice}") from error


async def _own_tab(connection: Connection, lease: Lease, job: Job) -> str:
    known = lease.handover
    if known.browser == connection.url and await responds(connection, known.target_id):
        return known.target_id
    with job.shielded(NEW_TAB_LIMIT_S):  # A tab that we made and forgot would stay for ever.
        known.target_id = await create_tab(connection)
        known.browser = connection.url
        await lease.save()
        return known.target_id
    await trio.lowlevel.checkpoint()
    raise CdpUnavailable("Chrome did not open a tab. Restart it, then ask again.")
