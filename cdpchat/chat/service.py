"""All that a front end can ask of cdpchat.

Front ends import nothing else from this package, but for a turn's options and what
repair gives.
"""

import math
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import trio
from attrs import asdict, evolve

from cdpchat import outbound
from cdpchat.chat.backend import Result
from cdpchat.chat.chrome.backend import ChromeBackend, open_backend
from cdpchat.chat.chrome.status import browser_status, show_pages, show_pages_without_debugging
from cdpchat.chat.scheduler import Scheduler, open_scheduler
from cdpchat.chat.sessions import Row, Sessions, turn_row
from cdpchat.chat.task import TurnTask
from cdpchat.conversation import Conversation
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.extension.origins import as_guest
from cdpchat.outbound.exclusions import Exclusions
from cdpchat.outbound.files import Paths
from cdpchat.outbound.inspection import Inspection
from cdpchat.outbound.report import Report
from cdpchat.outbound.screening import screen_conversation
from cdpchat.settings.config import Config
from cdpchat.settings.sites import describe_sites, site_names
from cdpchat_drivers.site import Site

if TYPE_CHECKING:  # Repair is imported only when it is called for.
    from cdpchat.chat.repair.doctor import Checkup
    from cdpchat.chat.repair.learning import Lesson

__all__ = ["Row", "Service", "TurnTask", "open_service"]


class Service:
    """What the command line, the MCP server and the HTTP API are built on.

    It asks through the same scheduler as the library's `Client`, and so through the policy. It adds
    what only front ends need: sessions, status, signing in and repair.
    """

    def __init__(self, backend: ChromeBackend, scheduler: Scheduler) -> None:
        self.sessions = Sessions(scheduler)
        self._backend = backend
        self._scheduler = scheduler
        # Turns. The scheduler documents these.
        self.start, self.start_all = scheduler.start, scheduler.start_all
        self.stream, self.stream_all = scheduler.stream, scheduler.stream_all
        self.own, self.find, self.result = scheduler.own, scheduler.find, scheduler.result
        self.attending, self.check_options = scheduler.attending, scheduler.check_options
        self.refuse_new, self.shut_down = scheduler.refuse_new, scheduler.shut_down
        self.read, self.history = self.sessions.read, scheduler.history

    async def config(self) -> Config:
        return await self._backend.config()

    async def site(self, provider: str) -> Site:
        return (await self._backend.provider(provider)).site

    async def provider_at(self, url: str) -> str:
        """The name of the site that an address is on."""
        return (await self._scheduler.provider_at(url.strip())).name

    async def keeps_chats(self, provider: str) -> bool:
        """Whether a site's chats outlast this process."""
        return (await self._backend.provider(provider)).browser.keeps_chats

    async def site_names(self) -> list[str]:
        return await self.offload(partial(site_names, self._backend.home))

    async def offload(self, work: Callable[[], Result]) -> Result:
        """Do work that blocks, in a thread."""
        return await self._backend.offload(work)

    async def preview(
        self, prompt: str, context_files: Paths, attachments: Paths, exclude: Sequence[str] = ()
    ) -> dict[str, Any]:
        """What the policy finds in a request. Nothing is sent."""
        inspection = await self.inspect(prompt, context_files, attachments, exclude)
        return await self.offload(Report(inspection).to_json)

    async def inspect(
        self, prompt: str, context_files: Paths, attachments: Paths, exclude: Sequence[str] = ()
    ) -> Inspection:
        """The same with each finding's line, which is only for the user's own eyes."""
        access = evolve(self._backend.access(await self.config()), exclude=Exclusions.read(exclude))
        return await self.offload(
            partial(outbound.inspect, prompt, context_files, attachments, access)
        )

    async def screen(self, conversation: Conversation) -> Conversation:
        """A conversation as the policy lets it go to another model."""
        access = self._backend.access(await self.config())
        return await self.offload(partial(screen_conversation, conversation, access))

    async def models(self, provider: str) -> dict[str, Any]:
        site = await self.site(provider)
        offered = [asdict(model) for model in await self._scheduler.models(provider)]
        return {"provider": site.name, "models": offered, "modes": list(site.modes)}

    async def status(self) -> dict[str, Any]:
        """The connection and the queues. It starts no browser and touches no tab."""
        home = self._backend.home
        providers = await self.offload(partial(describe_sites, home))
        turns = await self.sessions.under_way()
        for provider in providers:
            states = [turn.state for turn in turns if turn.provider == provider["name"]]
            provider |= {"running": states.count("running"), "queued": states.count("queued")}
        return {
            "browser": await browser_status(self._backend.users_browser, await self.config()),
            "config_dir": str(home.config_dir),
            "providers": providers,
            "turns": [turn_row(turn) for turn in turns],
        }

    async def reach_browser(self) -> None:
        """Connect to the user's browser, and start it if need be."""
        await show_pages(self._backend.users_browser, await self.config(), [], lambda: None)

    async def login(
        self,
        names: Collection[str],
        on_approval: Callable[[], None] = lambda: None,
        *,
        debugging: bool = True,
    ) -> list[str]:
        """Show the sites (by default all of them) to the user, and return their names."""
        providers = [await self._backend.provider(n) for n in names or await self.site_names()]
        urls = {each.name: each.site.url for each in providers if each.browser.keeps_chats}
        if not urls:
            raise InvalidRequest(f"{providers[0].name} needs no account. Just ask it.")
        browser, config = self._backend.users_browser, await self.config()
        if debugging:
            await show_pages(browser, config, urls.values(), on_approval)
        else:
            await show_pages_without_debugging(self._backend.home, config, list(urls.values()))
        return list(urls)

    async def readiness(self, names: Sequence[str]) -> dict[str, ChatError | None]:
        """What keeps each site from being asked, if anything. Nothing is sent."""
        problems: dict[str, ChatError | None] = dict.fromkeys(names)

        async def try_site(name: str) -> None:
            try:
                provider = await self._backend.provider(name)
                async with self._scheduler.queue(provider).place():
                    await provider.try_opening()
            except ChatError as error:
                problems[name] = error

        async with trio.open_nursery() as nursery:
            for name in problems:
                nursery.start_soon(try_site, name)
        return problems

    async def examine(
        self, names: Sequence[str], *, probe: bool = False, within_s: float = math.inf
    ) -> "list[Checkup]":
        """Run `doctor` on these sites: by default, on every one with an account."""
        from cdpchat.chat.repair import doctor

        return await doctor.examine_all(self._backend, names, probe=probe, within_s=within_s)

    async def learn(self, site: Site, say: Callable[[str], None]) -> "Lesson":
        """Work out a site's controls, by sending it two probes."""
        from cdpchat.chat.repair import learning

        provider = await self._backend.provider_for(site)
        with as_guest(self._backend.home, site.url) if provider.config.extension else nullcontext():
            return await learning.learn(provider, say)


@asynccontextmanager
async def open_service(
    *, redact: bool = False, confined: bool = False, encoding: str | None = None
) -> AsyncIterator[Service]:
    """Leaving the block stops every turn that still runs. See `open_backend` for the arguments.

    A `confined` service is for MCP and HTTP clients.
    """
    async with (
        open_backend(redact=redact, confined=confined, encoding=encoding) as backend,
        open_scheduler(backend, for_clients=confined) as scheduler,
    ):
        yield Service(backend, scheduler)
