"""A recording of all that a page's scripts send and receive. It is only ever kept in memory."""

import base64
from typing import Literal

import trio
from attrs import field, frozen

from cdpchat.browser.bodies import Bodies
from cdpchat.browser.link import Link
from cdpchat.browser.responses import SCRIPTED, as_request, is_stream
from cdpchat.browser.sockets import frame_bytes
from cdpchat.cdp import network
from cdpchat_drivers.wire import Request

MAX_BYTES = 32 * 2**20
MAX_MOMENTS = 50_000


@frozen
class Moment:
    """One thing that happened. A `closed` response ended in good order."""

    kind: Literal["request", "data", "closed", "frame-sent", "frame"]
    request_id: str = ""
    data: bytes = field(default=b"", repr=False)


class Traffic:
    """The recorder of one tab. Until `cut` is first called, it keeps only streams' bodies."""

    def __init__(self) -> None:
        self.requests: dict[str, Request] = {}
        self._moments: list[Moment] = []
        self._subscribed: set[str] = set()
        self._size = 0
        self._keeps_all = False

    def cut(self) -> list[Moment]:
        """What has happened since the last cut."""
        moments, self._moments, self._size, self._keeps_all = self._moments, [], 0, True
        return moments

    async def run(self, link: Link, task_status: trio.TaskStatus[None]) -> None:
        bodies = Bodies(link)
        async with link.session.listen(
            network.RequestWillBeSent,
            network.ResponseReceived,
            network.DataReceived,
            network.LoadingFinished,
            network.WebSocketFrameSent,
            network.WebSocketFrameReceived,
        ) as events:
            task_status.started()
            async for event in events:
                await self._take(event, bodies)

    async def _take(self, event: object, bodies: Bodies) -> None:
        match event:
            case network.WebSocketFrameSent():
                self._note(Moment("frame-sent", data=frame_bytes(event.response)))
            case network.WebSocketFrameReceived():
                self._note(Moment("frame", data=frame_bytes(event.response)))
            case network.RequestWillBeSent(request_id=key) if event.type in SCRIPTED:
                request = as_request(event.request)
                if key not in self.requests and self._note(
                    Moment("request", key, request.body or b"")
                ):
                    self.requests[key] = request
                    if self._keeps_all:
                        await self._subscribe(key, bodies)
            case network.ResponseReceived(request_id=key) if key in self.requests:
                if is_stream(event.response):
                    await self._subscribe(key, bodies)
            case network.DataReceived(request_id=key) if event.data and key in self._subscribed:
                self._note(Moment("data", key, base64.b64decode(event.data)))
            case network.LoadingFinished(request_id=key) if key in self.requests:
                if self._keeps_all and key not in self._subscribed:
                    self._note(Moment("data", key, await bodies.whole(key)))
                self._note(Moment("closed", key))

    async def _subscribe(self, key: str, bodies: Bodies) -> None:
        if key not in self._subscribed and (early := await bodies.subscribe(key)) is not None:
            self._subscribed.add(key)
            self._note(Moment("data", key, early))

    def _note(self, moment: Moment) -> bool:
        self._size += len(moment.data)
        if has_room := self._size < MAX_BYTES and len(self._moments) < MAX_MOMENTS:
            self._moments.append(moment)
        return has_room
