"""Opening, probing and closing tabs, which the browser does for us."""

from collections.abc import Callable
from contextlib import suppress

import trio

from cdpchat.cdp import CdpError, CommandError, Connection, Disconnected, page, target

PROBE_LIMIT_S = 5.0


async def create_tab(connection: Connection) -> str:
    created = await connection.execute(target.CreateTarget(url="about:blank", background=True))
    return created.target_id


async def responds(connection: Connection, target_id: str) -> bool:
    """Whether a tab from an earlier turn can be used. One that crashed or hangs is closed."""
    with trio.move_on_after(PROBE_LIMIT_S), suppress(CdpError):
        async with connection.open_session(target_id) as session:
            await session.execute(page.GetFrameTree())
            return True
    await close_tab(connection, target_id)
    return False


async def address_of(connection: Connection, target_id: str) -> str | None:
    """None if there is no such tab. The browser answers, so the tab is not woken."""
    if not target_id:  # That would mean the browser itself.
        return None
    try:
        info = await connection.execute(target.GetTargetInfo(target_id=target_id))
    except CommandError:
        return None
    return info.target_info.url


async def close_tab(connection: Connection, target_id: str) -> None:
    with suppress(CommandError):
        tabs = (await connection.execute(target.GetTargets())).target_infos
        if [tab.target_id for tab in tabs if tab.type == "page"] == [target_id]:
            await create_tab(connection)  # Chrome quits with its last tab.
        await connection.execute(target.CloseTarget(target_id=target_id))


async def close_discarded(connection: Connection, was_ours: Callable[[str], bool]) -> None:
    """Memory Saver leaves a tab with a new id and no page, which is known only by its address."""
    for tab in (await connection.execute(target.GetTargets())).target_infos:
        if tab.type == "page" and not tab.attached and was_ours(tab.url):
            try:
                with trio.move_on_after(PROBE_LIMIT_S), suppress(CommandError):
                    async with connection.open_session(tab.target_id):
                        pass
            except Disconnected:
                await close_tab(connection, tab.target_id)


async def show(connection: Connection, url: str) -> None:
    """Open a page in front, for the user. It is theirs: we never attach to it."""
    await connection.execute(target.CreateTarget(url=url))
