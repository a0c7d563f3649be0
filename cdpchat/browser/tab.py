"""One tab of our own, attached for as long as a turn needs it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from cdpchat._background import open_background_nursery
from cdpchat.browser.drawing import Drawing
from cdpchat.browser.link import COMMAND_LIMIT_S, Link
from cdpchat.browser.page import Page
from cdpchat.browser.tap import Tap
from cdpchat.cdp import CdpError, CommandError, Connection, page, target
from cdpchat_drivers.site import Site

PROBE_LIMIT_S = 5.0


class Tab:
    def __init__(self, link: Link, site: Site) -> None:
        self.link = link
        self.page = Page(link, site)
        self.tap = Tap(link, site)
        self.drawing = Drawing(link, self.page)

    async def _answer_dialogs(self, task_status: trio.TaskStatus[None]) -> None:
        async with self.link.session.listen(page.JavascriptDialogOpening) as dialogs:
            task_status.started()
            async for dialog in dialogs:
                # We agree to leave a page, and to nothing else on the user's behalf.
                accept = dialog.type in ("beforeunload", "alert")
                with suppress(CommandError):  # The user answered first.
                    await self.link.execute(page.HandleJavaScriptDialog(accept=accept))


@asynccontextmanager
async def open_tab(
    connection: Connection, target_id: str, site: Site, limit_s: float = COMMAND_LIMIT_S
) -> AsyncIterator[Tab]:
    """Work a tab while it stays hidden. Detaching undoes it all, so an idle tab costs nothing."""
    async with connection.open_session(target_id) as session, open_background_nursery() as nursery:
        link = Link(session)
        tab = Tab(link, site)
        for service in (tab._answer_dialogs, tab.page.follow, tab.tap.run, tab.drawing.run):
            await nursery.start(link.serve, service)
        switches = [page.Enable(), *tab.tap.switches(), *Drawing.switches]
        await link.execute_all(*switches, limit_s=limit_s)
        yield tab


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


async def show(connection: Connection, url: str) -> None:
    """Open a page in front, for the user. It is theirs: we never attach to it."""
    await connection.execute(target.CreateTarget(url=url))
