"""The page's workers, whose requests the tab's own session does not fully see.

A Web Worker's requests are held by the page's session, but reported only on the worker's. With a
service worker it is the other way round: the page's session reports the page's request, and what
reaches the network is the worker's copy of it, which only the worker's session can hold.
"""

import math
from contextlib import suppress
from functools import partial

import trio

from cdpchat._background import open_background_nursery
from cdpchat._recent import Recent
from cdpchat._signal import Signal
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
from cdpchat.errors import SiteChanged

MAX_WORKERS = 100
MAX_FORWARDED = 2000
READY_LIMIT_S = 5.0
RETRY_S = 0.1

_RESUME = runtime.RunIfWaitingForDebugger()

# A service worker that had started before our hold takes it up only once it has made a request, and
# that request is not held. So we have it make one that goes no further than Chrome's cache.
# The value is its scope, if it is the version that serves the pages.
# Until a worker has loaded its script it has no `caches`, and the request would crash the tab.
_PRIME = runtime.Evaluate(
    expression="""'caches' in self && WorkerGlobalScope.prototype.fetch
      .call(self, location.href, { method: "HEAD", mode: "same-origin", cache: "only-if-cached" })
      .catch(() => {})
      .then(() => self.registration.active === self.serviceWorker && self.registration.scope)""",
    await_promise=True,
    return_by_value=True,
)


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
        self._holding: dict[Session, str] = {}  # The scopes of those whose sends we can hold.
        self._scope: str | None = None  # That of the page's service worker; "" if unregistered.
        self._running: dict[str, str | None] = {}  # The browser's service workers: version, target.
        self._stirred = Signal()  # One of them has started, stopped or come into use.
        self._send_is_near = trio.Event()

    def expect_send(self) -> None:
        """Begin the work of `ready` while the prompt is typed, so that the press need not wait."""
        self._send_is_near.set()

    async def ready(self) -> None:
        """Before the press: see to it that the page's service worker cannot pass the gate.

        Chrome lets an idle one sleep, and tells us of it only once it has woken. If that were left
        to the send, the send would be gone by then.
        """
        if not self._has_gap():
            return
        await self._wake()
        if not await self._link.until(lambda: not self._has_gap(), READY_LIMIT_S):
            self._link.trace("gate: the page's service worker is out of its reach")

    def _has_gap(self) -> bool:
        """Whether the page's sends go through a service worker that we cannot hold yet."""
        is_held = any(self._scope in (scope, "") for scope in self._holding.values())
        return bool(self._page.state.service_worker and self._tap.hold_switch) and not is_held

    async def _wake(self) -> None:
        self._scope = scope = await self._page.watcher.service_worker_scope()
        if self._has_gap():
            wake = serviceworker.StartWorker(scope_url=scope)
            if await self._hear_of_versions():
                with suppress(CommandError):
                    await self._link.execute(wake)
            else:
                await self._page.watcher.wake_service_worker()

    async def _hear_of_versions(self) -> bool:
        """False through our extension, to which Chrome tells nothing of service workers."""
        try:
            await self._link.execute(serviceworker.Enable())
        except CommandError:
            return False
        return True

    async def _wake_early(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await self._send_is_near.wait()
        if self._has_gap():
            with suppress(SiteChanged):
                await self._wake()

    async def _note_versions(self, task_status: trio.TaskStatus[None]) -> None:
        async with self._link.session.listen(serviceworker.WorkerVersionUpdated) as updates:
            task_status.started()
            async for update in updates:
                for version in update.versions:
                    if version.running_status == "running":
                        self._running[version.version_id] = version.target_id
                    else:
                        self._running.pop(version.version_id, None)
                self._stirred.notify()

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async with (
            self._link.session.listen(target.AttachedToTarget) as arrivals,
            open_background_nursery() as nursery,
        ):
            for service in (self._note_versions, self._wake_early):
                await nursery.start(self._link.serve, service, name=service.__qualname__)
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
                self._holding.pop(session, None)
                # With nobody to rule on them, its requests would stay held.
                await fast.post(session, fetch.Disable())

    async def _enable(self, session: Session, *, holding: bool = False) -> None:
        # A busy or sleeping worker does not reply, but it takes its commands in order.
        await fast.post(session, self._tap.network_switch)
        if holding and self._tap.hold_switch:
            with trio.move_on_after(READY_LIMIT_S):
                await session.execute(self._tap.hold_switch)
        await fast.post(session, _RESUME)

    async def _prime(self, session: Session) -> None:
        """Make the hold take effect, and count on it once this is the version in use."""
        is_told = True
        with suppress(CdpError):
            is_told = await self._hear_of_versions()
        while True:
            seen = self._stirred.count
            if session.target_id in self._running.values() or not is_told:
                with suppress(CdpError):  # It has been put to sleep.
                    if isinstance(scope := (await session.execute(_PRIME)).result.value, str):
                        self._holding[session] = scope
                        self._link.changed.notify()
                        return
            if self._stirred.count == seen:
                with trio.move_on_after(math.inf if is_told else RETRY_S):
                    await self._stirred.wait()

    async def _follow_service_worker(self, session: Session) -> None:
        unfinished = Recent[str](MAX_FORWARDED)  # Their addresses.
        async with (
            session.listen(
                fetch.RequestPaused,
                network.RequestWillBeSent,
                network.LoadingFinished,
                network.LoadingFailed,
                inspector.TargetCrashed,
                inspector.TargetReloadedAfterCrash,
            ) as events,
            open_background_nursery() as nursery,
        ):
            await self._enable(session, holding=True)
            if self._tap.hold_switch:
                nursery.start_soon(self._prime, session)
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
