"""What the front ends offer beside asking: status, signing in and listing models."""

from collections.abc import Callable, Sequence
from typing import Any

import trio
from attrs import asdict

from cdpchat import demo
from cdpchat.browser.attach import everyday_endpoint
from cdpchat.browser.targets import show
from cdpchat.cdp import CdpError, browser
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.client import Client
from cdpchat.chat.sessions import turn_row
from cdpchat.errors import CdpUnavailable, ChatError, InvalidRequest
from cdpchat.settings.sites import describe_sites, site_names

ANSWER_LIMIT_S = 15.0
STATUS_LIMIT_S = 4.0

_UNASKED = "Not connected yet. Chrome will ask for your approval at the first question."
_UNANSWERED = "Chrome does not respond. It may be waiting for your approval; if not, restart it."


async def status(backend: BrowserBackend, client: Client) -> dict[str, Any]:
    """The connection and the queues. It starts no browser and touches no tab."""
    providers = await trio.to_thread.run_sync(describe_sites, backend.home)
    ledger = client._roster.ledger
    turns = await ledger.read(ledger.store.under_way)
    for provider in providers:
        states = [turn.state for turn in turns if turn.provider == provider["name"]]
        provider |= {"running": states.count("running"), "queued": states.count("queued")}
    return {
        "browser": await _browser_status(backend),
        "config_dir": str(backend.home.config_dir),
        "providers": providers,
        "turns": [turn_row(turn) for turn in turns],
    }


async def login(
    backend: BrowserBackend,
    providers: Sequence[str],
    on_approval: Callable[[], None] = lambda: None,
) -> list[str]:
    """Show the sites (by default all of them) to the user, and return their names."""
    names = providers or await trio.to_thread.run_sync(site_names, backend.home)
    sites = {route.name: route.site for route in [await backend.route(name) for name in names]}
    if sites.pop(demo.NAME, None) and not sites:
        raise InvalidRequest(f"{demo.NAME} needs no account. Just ask it.")
    connection = await backend.browsers.users(await backend.config(), on_approval=on_approval)
    try:
        with trio.fail_after(ANSWER_LIMIT_S):
            for site in sites.values():
                await show(connection, site.url)
    except (CdpError, trio.TooSlowError) as error:
        raise CdpUnavailable("Chrome did not open the page. Restart it, then try again.") from error
    return list(sites)


async def readiness(
    backend: BrowserBackend, client: Client, providers: Sequence[str]
) -> dict[str, ChatError | None]:
    """What keeps each site from being asked, if anything. Nothing is sent."""
    problems: dict[str, ChatError | None] = dict.fromkeys(providers)

    async def try_site(name: str) -> None:
        try:
            route = await backend.route(name)
            async with client._roster.queue(route).place():
                await route.try_opening()
        except ChatError as error:
            problems[name] = error

    async with trio.open_nursery() as nursery:
        for name in problems:
            nursery.start_soon(try_site, name)
    return problems


async def models(backend: BrowserBackend, client: Client, provider: str) -> dict[str, Any]:
    site = (await backend.route(provider)).site
    offered = [asdict(model) for model in await client.models(provider)]
    return {"provider": site.name, "models": offered, "modes": list(site.modes)}


async def _browser_status(backend: BrowserBackend) -> dict[str, Any]:
    config = await backend.config()
    try:
        if config.everyday_chrome and not (config.cdp_url or backend.browsers.is_connected(config)):
            await trio.to_thread.run_sync(everyday_endpoint, config.everyday_chrome_dir)
            return {"connected": False, "problem": _UNASKED}
        with trio.fail_after(STATUS_LIMIT_S):
            connection = await backend.browsers.users(config, may_start=False)
            version = await connection.execute(browser.GetVersion())
    except CdpUnavailable as error:
        return {"connected": False, "problem": error.message}
    except (CdpError, trio.TooSlowError):
        return {"connected": False, "problem": _UNANSWERED}
    return {"connected": True, "version": version.product}
