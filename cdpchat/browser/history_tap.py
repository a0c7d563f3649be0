"""What a page fetches about one conversation: its history, and whether more is on its way."""

import base64
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import unquote, urlsplit

import trio
from attrs import define

from cdpchat._background import open_background_nursery
from cdpchat._recent import Recent
from cdpchat.browser.bodies import Bodies
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.link import Link
from cdpchat.browser.responses import Response, as_request, path_matches
from cdpchat.cdp import network
from cdpchat_drivers.history import History, PastTurn, Sink
from cdpchat_drivers.site import Site, WireHooks
from cdpchat_drivers.wire import WireError

MAX_OPEN_REQUESTS = 200
MAX_HISTORY_BYTES = 256 * 2**20

Result = TypeVar("Result")


@define
class _Load:
    response: Response
    sink: Sink | None
    is_ours: bool  # It names the conversation.

    @property
    def is_awaited(self) -> bool:
        """A stream may stay open for good, so only its first words are waited for."""
        response = self.response
        return self.is_ours and not (response.streaming and (response.size or not self.sink))


class HistoryTap:
    """Feeds a site's `History`, and keeps track of the page's requests that name the conversation.

    With no `conversation`, every request to the site's own host counts.
    """

    def __init__(self, link: Link, site: Site, conversation: str) -> None:
        self.history: History | None = None  # None also once it has proved unreadable.
        self.refused: Response | None = None  # The last that failed, unless it was made good.
        self.denied: Response | None = None  # The last 401 or 403. Healthy pages get some too.
        self.document: Response | None = None
        self.begun = 0  # How many of the conversation's requests there have been.
        self._link, self._site, self._conversation = link, site, conversation
        self._loads = Recent[_Load](MAX_OPEN_REQUESTS)
        self._bytes = 0
        self._paths = site.tapped.history if site.tapped and conversation else ()
        self._decoder = GuardedDecoder(site.wire or WireHooks(), link.trace)
        if self._paths:
            with suppress(WireError):
                self.history = self._decoder.run(lambda decoder: decoder.history(conversation))

    @property
    def waiting(self) -> bool:
        """Whether the page is waiting for something about the conversation."""
        return any(load.is_awaited for load in self._loads.values())

    @property
    def pages(self) -> int:
        return self.history.pages if self.history else 0

    async def turns(self) -> list[PastTurn]:
        """Those of the history. There are none if it cannot be read."""
        history, self.history = self.history, None  # Nothing may be added while a thread reads it.
        if history is None:
            return []
        turns = await trio.to_thread.run_sync(self._guarded, history.turns)
        self.history = None if turns is None else history
        return turns or []

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async with self._link.session.listen(
            network.RequestWillBeSent,
            network.ResponseReceived,
            network.DataReceived,
            network.LoadingFinished,
            network.LoadingFailed,
        ) as events:
            task_status.started()
            async for event in events:
                if isinstance(event, network.RequestWillBeSent):
                    self._on_request(event)
                elif event.request_id in self._loads:
                    await self._on_news(event.request_id, event)
                self._link.changed.notify()

    def _on_request(self, event: network.RequestWillBeSent) -> None:
        request, history = as_request(event.request), self.history
        response = Response("follower", request)
        if event.type == "Document" and event.frame_id == self._link.session.target_id:
            self.document = response
            self._loads.clear()  # Chrome reports no end for those of the last document.
            self._loads.keep(event.request_id, _Load(response, None, is_ours=False))
        elif event.type in ("Fetch", "XHR") and event.request.method != "OPTIONS":
            is_history = history and path_matches(request.url, self._paths)
            sink = self._guarded(lambda: history.open(request)) if history and is_history else None
            said = unquote(request.url).encode() + (request.body or b"")
            at_home = sink or _host(request.url) == _host(self._site.url)
            is_ours = bool(
                at_home and self._conversation.encode() in said and (sink or not is_history)
            )
            if sink or is_ours:
                self.begun += is_ours
                self._loads.keep(event.request_id, _Load(response, sink, is_ours))

    async def _on_news(self, request_id: str, event: object) -> None:
        load, bodies = self._loads[request_id], Bodies(self._link)
        response = load.response
        match event:
            case network.ResponseReceived():
                response.take_head(event.response)
                self._judge(load)
                if load.sink and response.status == HTTPStatus.OK and response.streaming:
                    self._feed(load, await bodies.subscribe(request_id) or b"")
            case network.DataReceived(data=data) if data and response.streaming:
                self._feed(load, base64.b64decode(data))
            case network.LoadingFinished():
                if load.sink and response.status == HTTPStatus.OK and not response.streaming:
                    self._feed(load, await bodies.whole(request_id))
                self._loads.pop(request_id, None)
            case network.LoadingFailed(canceled=canceled):
                if load.is_awaited and not canceled:
                    response.broken, self.refused = True, response
                self._loads.pop(request_id, None)

    def _judge(self, load: _Load) -> None:
        """Healthy pages ask for things that a chat has not got, so a mere 404 need not count."""
        status = load.response.status or 0
        is_failure = (
            status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        )
        if load.is_ours and status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            self.denied = load.response
        elif self.denied and self.denied.request == load.response.request:
            self.denied = None
        if load.is_ours and (is_failure or (load.sink and load.response.refused)):
            self.refused = load.response
            self._link.trace("history: a request was refused, HTTP %d", status)
        elif self.refused and self.refused.request == load.response.request:
            self.refused = None

    def _feed(self, load: _Load, data: bytes) -> None:
        self._bytes += len(data)
        load.response.size += len(data)
        if self._bytes > MAX_HISTORY_BYTES:
            self.history = None
        if self.history and (sink := load.sink):
            self._guarded(lambda: sink(data))

    def _guarded(self, step: Callable[[], Result]) -> Result | None:
        try:
            return self._decoder.run(lambda _: step())
        except WireError as error:
            self._link.trace("history: unreadable (%s)", str(error))
            self.history = None
            return None


@asynccontextmanager
async def tap_history(link: Link, site: Site, conversation: str) -> AsyncIterator[HistoryTap]:
    """Enter this before the page loads."""
    tap = HistoryTap(link, site, conversation)
    async with open_background_nursery() as nursery:
        await nursery.start(link.serve, tap.run)
        yield tap


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")
