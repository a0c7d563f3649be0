"""The wire tap: it reads what the page receives, and lets at most one send through.

A send is held until we have subscribed to its response, or one that ends at once could be missed.
The tap changes no request and makes none of its own.
"""

import base64
from contextlib import suppress
from typing import Literal, Protocol

import trio

from cdpchat.browser.link import Link
from cdpchat.browser.responses import (
    Account,
    Response,
    as_request,
    carries,
    path_matches,
    read_account,
)
from cdpchat.cdp import CommandError, fetch, network
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Request

MAX_TRACKED_REQUESTS = 2000
_SCRIPTED = ("Fetch", "XHR", "EventSource")


class BodySink(Protocol):
    def opened(self, response: Response) -> None: ...
    def received(self, response: Response, data: bytes) -> None: ...
    def missed(self, response: Response) -> None: ...
    def closed(self, response: Response) -> None: ...


class Tap:
    """`gate` says what happens to a send: the `user`'s passes, and ours only when `open`."""

    def __init__(self, link: Link, site: Site) -> None:
        self.gate: Literal["user", "shut", "open"] = "user"
        self.sink: BodySink | None = None
        self.released = False
        self.withheld = False
        self.account: Account = "unknown"
        self._link = link
        self._site = site
        self._prompt: str | None = None
        self._responses: dict[str, Response] = {}
        self._undecided: dict[str, Response] = {}
        self._account_request: str | None = None

    @property
    def responses(self) -> list[Response]:
        """Those opened since the press, oldest first."""
        return list(self._responses.values())

    def adopt_unfinished(self) -> bool:
        """Count any response that is still arriving as a follower, and say if there was one."""
        arriving = [key for key, response in self._undecided.items() if response.chunks]
        for key in arriving:
            self._responses[key] = self._undecided.pop(key)
        return bool(arriving)

    def expect(self, prompt: str) -> None:
        self.gate, self._prompt = "open", prompt

    async def enable(self) -> None:
        await self._link.execute(network.Enable())
        if wire := self._site.wire:
            patterns = [fetch.RequestPattern(url_pattern=f"*{path}*") for path in wire.send]
            patterns += [fetch.RequestPattern(url_pattern=f"*{path}*") for path in wire.resume]
            await self._link.execute(fetch.Enable(patterns=patterns))

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async with self._link.session.listen(
            network.DataReceived,
            network.RequestWillBeSent,
            fetch.RequestPaused,
            network.ResponseReceived,
            network.LoadingFinished,
            network.LoadingFailed,
        ) as events:
            task_status.started()
            async for event in events:
                match event:
                    case network.DataReceived():
                        self._on_data(event)
                        continue
                    case network.RequestWillBeSent():
                        await self._on_request(event)
                    case fetch.RequestPaused():
                        await self._on_hold(event)
                    case network.ResponseReceived():
                        await self._on_head(event)
                    case network.LoadingFinished():
                        await self._on_end(event.request_id, broken=False)
                    case network.LoadingFailed():
                        # Pages abort a fetch that they have read to its end.
                        await self._on_end(event.request_id, broken=not event.canceled)
                self._link.changed.notify()

    def _on_data(self, event: network.DataReceived) -> None:
        request_id = event.request_id
        response = self._responses.get(request_id) or self._undecided.get(request_id)
        if response is None:
            return
        response.size += event.data_length
        response.chunks += 1
        if event.data and response.role == "carrier":
            response.keep(base64.b64decode(event.data))
        elif event.data and self.sink:
            self.sink.received(response, base64.b64decode(event.data))

    async def _on_request(self, event: network.RequestWillBeSent) -> None:
        request_id, url = event.request_id, event.request.url
        if event.type not in _SCRIPTED or request_id in self._responses:
            return
        if self._site.walls.account_path and path_matches(url, [self._site.walls.account_path]):
            self.account, self._account_request = "asked", request_id
        elif self._prompt is None:
            return
        elif role := self._role(event.request):
            # A service worker's requests are never held, so this may be the only chance.
            await self._follow(request_id, Response(role, as_request(event.request)))
        elif len(self._responses) + len(self._undecided) < MAX_TRACKED_REQUESTS:
            request = as_request(event.request)
            if carries(request, self._prompt):
                self._responses[request_id] = Response("carrier", request)
            else:
                self._undecided[request_id] = Response("follower", Request(url))

    async def _on_hold(self, event: fetch.RequestPaused) -> None:
        known = self._responses.get(event.network_id or "")
        role = known.role if known else self._role(event.request)
        with suppress(CommandError):  # The page gave up on the request meanwhile.
            if role and not known and event.network_id and self._prompt is not None:
                await self._follow(event.network_id, Response(role, as_request(event.request)))
            first = next((i for i, r in self._responses.items() if r.role == "send"), None)
            is_ours = first in (None, event.network_id)
            if role == "send" and self.gate != "user":
                # A redirect holds the same request again.
                if not (is_ours and (self.gate == "open" or (self.released and known))):
                    await self._withhold(event)
                    return
                self.released = True
                self.gate = "shut"
            await self._link.execute(fetch.ContinueRequest(request_id=event.request_id))

    async def _withhold(self, event: fetch.RequestPaused) -> None:
        self._responses.pop(event.network_id or "", None)
        await self._link.execute(
            fetch.FailRequest(request_id=event.request_id, error_reason="Aborted")
        )
        self.withheld = True

    def _role(self, request: network.Request) -> Literal["send", "resume"] | None:
        wire = self._site.wire
        if wire is None or request.method == "OPTIONS":
            return None
        if path_matches(request.url, wire.send):
            # Without our prompt, a later request to the same address only continues the answer.
            repeats = not self.released or carries(as_request(request), self._prompt or " ")
            return "send" if repeats else "resume"
        return "resume" if path_matches(request.url, wire.resume) else None

    async def _follow(self, request_id: str, response: Response) -> None:
        if len(self._responses) >= MAX_TRACKED_REQUESTS:
            return
        if self.sink is None:
            self._responses[request_id] = response
            return
        try:
            early = await self._link.execute(network.StreamResourceContent(request_id=request_id))
        except CommandError:
            # A worker made the request, or it is over already. Its end may never be reported.
            self.sink.missed(response)
            return
        self._responses[request_id] = response
        self.sink.opened(response)
        if early.buffered_data:
            self.sink.received(response, base64.b64decode(early.buffered_data))

    async def _on_head(self, event: network.ResponseReceived) -> None:
        request_id = event.request_id
        response = self._responses.get(request_id) or self._undecided.get(request_id)
        if response is None:
            return
        response.take_head(event.response)
        if response.streaming:
            self._responses[request_id] = self._undecided.pop(request_id, response)
        elif response.role == "carrier":
            # Only its body tells whether this is the answer, or a mere receipt.
            with suppress(CommandError):
                early = await self._link.execute(
                    network.StreamResourceContent(request_id=request_id)
                )
                response.keep(base64.b64decode(early.buffered_data))

    async def _on_end(self, request_id: str, *, broken: bool) -> None:
        if (other := self._undecided.pop(request_id, None)) and other.streamed:
            self._responses[request_id] = other
        if response := self._responses.get(request_id):
            if response.role == "carrier" and not (response.streamed or response.body):
                response.keep(await self._body(request_id))
            response.closed_at, response.broken = trio.current_time(), broken
            if self.sink:
                self.sink.closed(response)
        elif request_id == self._account_request:
            self.account = read_account(await self._body(request_id), self._site.walls.account_key)

    async def _body(self, request_id: str) -> bytes:
        try:
            reply = await self._link.execute(network.GetResponseBody(request_id=request_id))
        except CommandError:
            return b""
        if reply.base64_encoded:
            return base64.b64decode(reply.body)
        return reply.body.encode(errors="replace")
