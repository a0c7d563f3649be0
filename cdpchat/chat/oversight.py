"""What the front ends offer beside asking: status, signing in, listing and stopping."""

from collections.abc import Sequence
from typing import Any

import trio
from attrs import asdict

from cdpchat import demo
from cdpchat.browser.tab import show
from cdpchat.cdp import CdpError, browser
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.client import Client
from cdpchat.chat.turn import Turn, stop_all
from cdpchat.errors import CdpUnavailable, ChatError, InvalidRequest, NotFound
from cdpchat.settings.sites import load_site, site_names
from cdpchat_policy import quoted

ANSWER_LIMIT_S = 15.0


async def status(backend: BrowserBackend, client: Client) -> dict[str, Any]:
    """The connection and the queues. It starts no browser and touches no tab."""
    providers = await trio.to_thread.run_sync(_providers, backend)
    for provider in providers:
        phases = [_phase(t) for t in client._running.values() if t.provider == provider["name"]]
        provider["queued"] = phases.count("queued")
        provider["running"] = len(phases) - provider["queued"]
    return {
        "browser": await _browser_status(backend),
        "config_dir": str(backend.home.config_dir),
        "providers": providers,
    }


async def login(backend: BrowserBackend, providers: Sequence[str]) -> list[str]:
    """Show the sites (by default all of them) to the user, and return their names."""
    names = providers or await trio.to_thread.run_sync(site_names, backend.home)
    sites = {route.name: route.site for route in [await backend.route(name) for name in names]}
    if sites.pop(demo.NAME, None) and not sites:
        raise InvalidRequest(f"{demo.NAME} needs no account. Just ask it.")
    connection = await backend.browsers.users(await backend.config())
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
            async with client._queue(route).place():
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


def sessions(client: Client) -> list[dict[str, Any]]:
    """Each session with its latest turn; those that are under way come first."""
    rows = [
        _row(
            turn.session,
            turn.provider,
            turn.id,
            _phase(turn),
            turn._job.transcript.conversation_url,
        )
        for turn in client._running.values()
    ]
    active = {(row["session"], row["provider"]) for row in rows}
    return rows + [
        _row(s.name, s.provider, s.last_turn_id, "idle", s.conversation.url)
        for s in client._sessions
        if (s.name, s.provider) not in active
    ]


async def stop_turns(client: Client, *, session: str | None, turn_id: str | None) -> list[Turn]:
    """Stop one turn, or all of a session's, and return those that were under way."""
    if turn_id is not None:
        named = client._find(turn_id)
        turns = [named] if named.id in client._running else []
    else:
        turns = [turn for turn in client._running.values() if turn.session == session]
        if not turns and all(known.name != session for known in client._sessions):
            raise NotFound(f"There is no session {quoted(session)}. List them to see the names.")
    await stop_all(turns)
    return turns


def _phase(turn: Turn) -> str:
    return turn._job.transcript.phase


def _row(session: str, provider: str, turn_id: str, phase: str, url: str | None) -> dict[str, Any]:
    return {
        "session": session,
        "provider": provider,
        "turn_id": turn_id,
        "state": phase if phase in ("idle", "queued") else "running",
        "conversation_url": url,
    }


def _providers(backend: BrowserBackend) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for name in site_names(backend.home):
        try:
            site = load_site(backend.home, name)
            url = None if name == demo.NAME else site.url
            rows.append({"name": name, "url": url, "modes": list(site.modes)})
        except ChatError as error:
            rows.append({"name": name, "url": None, "problem": error.message})
    return rows


async def _browser_status(backend: BrowserBackend) -> dict[str, Any]:
    config = await backend.config()
    try:
        with trio.fail_after(ANSWER_LIMIT_S):
            connection = await backend.browsers.users(config, may_start=False)
            version = await connection.execute(browser.GetVersion())
    except CdpUnavailable as error:
        return {"connected": False, "problem": error.message}
    except (CdpError, trio.TooSlowError):
        return {"connected": False, "problem": "Chrome does not respond. Restart it."}
    return {"connected": True, "version": version.product}
