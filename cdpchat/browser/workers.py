"""The page's workers, whose requests the tab's own session does not fully see.

A Web Worker's requests are held by the page's session, but reported only on the worker's. With a
service worker it is the other way round: the page's session reports the page's request, and what
reaches the network is the worker's copy of it, which only the worker's session can hold.
"""

from contextlib import suppress
from functools import partial

import trio

from cdpchat._background import open_background_nursery
from cdpchat._recent import Recent
from cdpchat.browser.link import Link
from cdpchat.browser.page import Page
from cdpchat.browser.tap import Tap
from cdpchat.cdp import (
    CdpError,
    CommandError,
    Session,
    fast,
    fetch,
    inspector,
    network,
    runtime,
    target,
)
from cdpchat.cdp.protocol import serviceworker

MAX_WORKERS = 100
MAX_FORWARDED = 2000
READY_LIMIT_S = 5.0

_RESUME = runtime.RunIfWaitingForDebugger()


class Workers:
    """Puts each worker of a tab under its tap, before a new one has run any script."""

    switch = target.SetAutoAttach(
        auto_attach=True,
        wait_for_debugger_on_start=True,
        flatten=True,
        # A new worklet waits for us too, and so has to be let go.
        filter=[target.FilterEntry(type=kind) for kind in ("worker", "service_worker", "worklet")],
    )

    def __init__(self, link: Link, watched: Page, tap: Tap) -> None:
        self._link, self._page, self._tap = link, watched, tap
        self._holding: set[Session] = set()  # The service workers whose sends we can hold.

    async def ready(self) -> None:
        """Before the press: see to it that the page's service worker cannot pass the gate.

        Chrome lets an idle one sleep, and tells us of it only once it has woken. If that were left
        to the send, the send would be gone by then.
        """
        if self._holding or not (self._page.state.service_worker and self._tap.hold_switch):
            return
        wake = serviceworker.StartWorker(
            scope_u_r_l=await self._page.watcher.service_worker_scope()
        )
        with suppress(CommandError):
            await self._link.execute_all(serviceworker.Enable(), wake, serviceworker.Disable())
        if not await self._link.until(lambda: self._holding, READY_LIMIT_S):
            self._link.trace("gate: the page's service worker is out of its reach")

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async with (
            self._link.session.listen(target.AttachedToTarget) as arrivals,
            open_background_nursery() as nursery,
        ):
            task_status.started()
            async for arrival in arrivals:
                kind = arrival.target_info.type
                self._link.trace("page: it has a %s", kind.replace("_", " "))
                watched = kind != "worklet" and len(nursery.child_tasks) < MAX_WORKERS
                follow = partial(self._follow, arrival, watched)
                await nursery.start(self._link.serve, follow, name=kind)

    async def _follow(
        self, arrival: target.AttachedToTarget, watched: bool, task_status: trio.TaskStatus[None]
    ) -> None:
        task_status.started()
        # A worker may end at any time, and that is no failure of the tab's.
        with suppress(CdpError), fast.child_session(self._link.session, arrival) as session:
            if not watched:
                await fast.post(session, _RESUME)
            elif arrival.target_info.type != "service_worker":
                await self._tap.follow(session, partial(self._enable, session))
            else:
                with suppress(CdpError):
                    await self._follow_service_worker(session)
                self._holding.discard(session)
                # With nobody to rule on them, its requests would stay held.
                await fast.post(session, fetch.Disable())

    async def _enable(self, session: Session, *, holding: bool = False) -> None:
        # A busy or sleeping worker does not reply, but it takes its commands in order.
        await fast.post(session, self._tap.network_switch)
        if holding and self._tap.hold_switch:
            with trio.move_on_after(READY_LIMIT_S):
                await session.execute(self._tap.hold_switch)
                self._holding.add(session)
                self._link.changed.notify()
        await fast.post(session, _RESUME)

    async def _follow_service_worker(self, session: Session) -> None:
        unfinished = Recent[str](MAX_FORWARDED)  # Their addresses.
        async with session.listen(
            fetch.RequestPaused,
            network.RequestWillBeSent,
            network.LoadingFinished,
            network.LoadingFailed,
            inspector.TargetCrashed,
            inspector.TargetReloadedAfterCrash,
        ) as events:
            await self._enable(session, holding=True)
            async for event in events:
                match event:
                    case fetch.RequestPaused():
                        await self._tap.judge_forwarded(session, event)
                    case network.RequestWillBeSent():
                        unfinished.keep(event.request_id, event.request.url)
                    case network.LoadingFailed() if not _was_given_up(event):
                        self._tap.note_break(unfinished.pop(event.request_id, ""))
                    case network.LoadingFinished() | network.LoadingFailed():
                        unfinished.pop(event.request_id, None)
                    case inspector.TargetCrashed():  # It was put to sleep.
                        while unfinished:
                            self._tap.note_break(unfinished.popitem()[1])
                    case inspector.TargetReloadedAfterCrash():
                        await fast.post(session, _RESUME)
                self._link.changed.notify()


def _was_given_up(failure: network.LoadingFailed) -> bool:
    """Whether the page aborted it, which reaches the worker as the vaguest of errors."""
    return bool(failure.canceled) or failure.error_text == "net::ERR_FAILED"
