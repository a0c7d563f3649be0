"""One tab of our own, attached for as long as a turn needs it."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from cdpchat._background import open_background_nursery
from cdpchat._trace import Trace
from cdpchat.browser.drawing import Drawing
from cdpchat.browser.link import COMMAND_LIMIT_S, Link, patience
from cdpchat.browser.page import Page
from cdpchat.browser.tap import Tap
from cdpchat.browser.workers import Workers
from cdpchat.cdp import CommandError, Connection, page
from cdpchat_drivers.site import Site


class Tab:
    """A tab that we are attached to: its page, its traffic, its workers and its drawing."""

    def __init__(self, link: Link, site: Site) -> None:
        self.link = link
        self.page = Page(link, site)
        self.tap = Tap(link, site, lambda: self.page.state.user_sent)
        self.workers = Workers(link, self.page, self.tap)
        self.drawing = Drawing(link, self.page)

    async def answer_dialogs(self, task_status: trio.TaskStatus[None]) -> None:
        async with self.link.session.listen(page.JavascriptDialogOpening) as dialogs:
            task_status.started()
            async for dialog in dialogs:
                # We agree to leave a page, and to nothing else on the user's behalf.
                accept = dialog.type in ("beforeunload", "alert")
                with suppress(CommandError):  # The user answered first.
                    await self.link.execute(page.HandleJavaScriptDialog(accept=accept))


@asynccontextmanager
async def open_tab(
    connection: Connection,
    target_id: str,
    site: Site,
    trace: Trace,
    limit_s: float = COMMAND_LIMIT_S,
) -> AsyncIterator[Tab]:
    """Work a tab while it stays hidden. `limit_s` is for getting hold of it.

    Detaching undoes all but a page's watcher, which has to be told to rest.
    """
    with patience(limit_s) as getting_hold:
        async with (
            connection.open_session(target_id) as session,
            open_background_nursery() as nursery,
        ):
            link = Link(session, trace)
            tab = Tab(link, site)
            parts = (tab.page.follow, tab.tap.run, tab.workers.run, tab.drawing.run)
            for service in (tab.answer_dialogs, *parts):
                await nursery.start(link.serve, service, name=service.__qualname__)
            traffic = filter(None, (Tap.network_switch, tab.tap.hold_switch, Workers.switch))
            await link.execute_all(page.Enable(), *traffic, *Drawing.switches)
            getting_hold.deadline = math.inf
            yield tab
