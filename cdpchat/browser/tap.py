"""The wire tap: it reads what the page receives, changes no request and makes none of its own.

A request that matters is held until we have subscribed to its response, or one that ends at once
could be missed. That is also the gate's chance to keep a send from leaving.
"""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import trio

from cdpchat.browser.link import Link
from cdpchat.browser.responses import (
    Account,
    Response,
    Role,
    Tape,
    as_request,
    carries,
    path_matches,
    read_account,
)
from cdpchat.browser.sendgate import SendGate
from cdpchat.cdp import Command, CommandError, fast, fetch, network
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Request

MAX_TRACKED_REQUESTS = 2000
MAX_REPORTED_BODY_BYTES = 16 * 2**20
_SCRIPTED = ("Fetch", "XHR", "EventSource")
_DECODED = ("send", "resume", "standing")
_OF_THE_ANSWER = ("send", "resume", "carrier", "follower")
_BINARY_FRAME = 2


class BodySink(Protocol):
    """Takes the bodies that may hold the answer, as they arrive."""

    def opened(self, response: Response) -> None: ...
    def received(self, response: Response, data: bytes) -> None: ...
    def missed(self, response: Response) -> None: ...
    def closed(self, response: Response) -> None: ...
    def socket_frame(self, data: bytes) -> None: ...


class Tap:
    """Follows a tab's requests, keeps a `Response` for each that matters, and feeds the `sink`."""

    def __init__(self, link: Link, site: Site) -> None:
        self.gate = SendGate(site, link.trace)
        self.sink: BodySink | None = None
        self.tape: Tape | None = None
        self.account: Account = "unknown"
        self._link = link
        self._site = site
        self._tracked: dict[str, Response] = {}
        self._undecided: dict[str, Response] = {}
        self._account_request: str | None = None

    @property
    def responses(self) -> list[Response]:
        """Those that the press may have opened, oldest first."""
        return [r for r in self._tracked.values() if r.role in _OF_THE_ANSWER]

    @property
    def uploads(self) -> list[Response]:
        return [r for r in self._tracked.values() if r.role in ("transfer", "report")]

    def adopt_unfinished(self) -> bool:
        """Count any response that is still arriving as a follower, and say if there was one."""
        arriving = [key for key, response in self._undecided.items() if response.chunks]
        for key in arriving:
            self._tracked[key] = self._undecided.pop(key)
        return bool(arriving)

    def switches(self) -> Iterator[Command[None]]:
        yield network.Enable(max_post_data_size=MAX_REPORTED_BODY_BYTES)
        if paths := self.gate.held_paths():
            yield fetch.Enable(patterns=[fetch.RequestPattern(url_pattern=f"*{p}*") for p in paths])

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        sockets = self._site.tapped and self._site.tapped.sockets
        async with self._link.session.listen(
            network.DataReceived,
            network.RequestWillBeSent,
            fetch.RequestPaused,
            network.ResponseReceived,
            network.LoadingFinished,
            network.LoadingFailed,
            *([network.WebSocketFrameReceived] if sockets else []),
        ) as events:
            fast.shortcut(events, network.DataReceived, self._on_data)
            task_status.started()
            async for event in events:
                match event:
                    case network.DataReceived():
                        self._on_data(event)
                        continue
                    case network.WebSocketFrameReceived():
                        self._on_frame(event.response)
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
        if response := self._tracked.get(request_id) or self._undecided.get(request_id):
            response.size += event.data_length
            response.chunks += 1
            if event.data:
                self._take(response, base64.b64decode(event.data))

    def _take(self, response: Response, data: bytes) -> None:
        if not response.streaming or response.role == "report":
            response.keep(data)
        if response.role == "report":
            self._link.changed.notify()
        elif response.role in _DECODED and self.sink:
            self.sink.received(response, data)
        if self.tape and response.role in (*_DECODED, "carrier"):
            self.tape.add(response, data)

    def _on_frame(self, frame: network.WebSocketFrame) -> None:
        binary, text = frame.opcode == _BINARY_FRAME, frame.payload_data
        data = base64.b64decode(text) if binary else text.encode(errors="replace")
        if self.sink:
            self.sink.socket_frame(data)
        if self.tape:
            self.tape.add(None, data + b"\n")

    async def _on_request(self, event: network.RequestWillBeSent) -> None:
        request_id, intent = event.request_id, self.gate.intent
        if event.type not in _SCRIPTED or request_id in self._tracked:
            return
        request = as_request(event.request)
        if path_matches(request.url, [self._site.walls.account_path or " "]):
            self.account, self._account_request = "asked", request_id
        elif role := self.gate.role(request):
            # A service worker's requests are never held, so this may be the only chance. But a
            # send whose body is not reported here is better judged when it is held.
            if role != "send" or request.body or not event.request.has_post_data:
                await self._follow(request_id, role, request)
        elif intent and len(self._tracked) + len(self._undecided) < MAX_TRACKED_REQUESTS:
            if carries(request, intent.prompt):
                self._tracked[request_id] = Response("carrier", Request(request.url))
            else:
                self._undecided[request_id] = Response("follower", Request(request.url))

    async def _on_hold(self, event: fetch.RequestPaused) -> None:
        request_id, request = event.network_id or event.request_id, as_request(event.request)
        known = self._tracked.get(request_id)
        role = known.role if known else self.gate.role(request)
        if event.request.method == "OPTIONS":
            role = None
        if role and not known:
            await self._follow(request_id, role, request)
        passes = self.gate.lets_out(request_id, role)
        with suppress(CommandError):  # The page gave up on the request meanwhile.
            if passes:
                await self._link.execute(fetch.ContinueRequest(request_id=event.request_id))
            else:
                self._tracked.pop(request_id, None)
                await self._link.execute(
                    fetch.FailRequest(request_id=event.request_id, error_reason="Aborted")
                )
        # Only now is it certain: had we lost the browser first, it would have let the request go.
        self.gate.withheld |= not passes

    async def _follow(self, request_id: str, role: Role, request: Request) -> None:
        if role == "send" and not self.gate.claim(request_id, request):
            return
        if role == "guest" or (role == "resume" and self.gate.intent is None):
            return
        if len(self._tracked) >= MAX_TRACKED_REQUESTS or (role == "standing" and not self.sink):
            return
        response = Response(role, request if role in _DECODED else Request(request.url))
        early = b"" if role == "transfer" else await self._subscribe(request_id)
        if early is None and role in _DECODED:
            # A worker made the request, or it is over already. Its end may never be reported.
            self._link.trace("wire: a %s response cannot be read", role)
            if self.sink:
                self.sink.missed(response)
            return
        self._tracked[request_id] = response
        if role in _DECODED and self.sink:
            self.sink.opened(response)
        if early:
            self._take(response, early)

    async def _on_head(self, event: network.ResponseReceived) -> None:
        request_id = event.request_id
        response = self._tracked.get(request_id) or self._undecided.get(request_id)
        if response is None:
            return
        response.take_head(event.response)
        if request_id in self._tracked or response.streaming:
            kind = "stream" if response.streaming else "response"
            self._link.trace("wire: %s %s began, HTTP %s", response.role, kind, response.status)
        if response.streaming:
            self._tracked[request_id] = self._undecided.pop(request_id, response)
            if self.tape and response.role == "carrier":
                self._take(response, await self._subscribe(request_id) or b"")
        elif response.role == "carrier":
            # Only its body tells whether this is the answer, or a mere receipt.
            response.keep(await self._subscribe(request_id) or b"")

    async def _on_end(self, request_id: str, *, broken: bool) -> None:
        if (other := self._undecided.pop(request_id, None)) and other.streamed:
            self._tracked[request_id] = other
        if response := self._tracked.get(request_id):
            if response.role in ("carrier", "report") and not response.body:
                response.keep(await self._body(request_id))
            response.closed_at, response.broken = trio.current_time(), broken
            how = "broke" if broken else "closed"
            self._link.trace(
                "wire: %s response %s after %d bytes", response.role, how, response.size
            )
            if response.role == "standing":  # It is opened again every so often, for ever.
                del self._tracked[request_id]
            if response.role in _DECODED and self.sink:
                self.sink.closed(response)
        elif request_id == self._account_request:
            self.account = read_account(await self._body(request_id), self._site.walls.account_key)

    async def _subscribe(self, request_id: str) -> bytes | None:
        """Have the body's bytes reported from now on, and return those that came before."""
        try:
            reply = await self._link.execute(network.StreamResourceContent(request_id=request_id))
        except CommandError:
            return None
        return base64.b64decode(reply.buffered_data)

    async def _body(self, request_id: str) -> bytes:
        try:
            reply = await self._link.execute(network.GetResponseBody(request_id=request_id))
        except CommandError:
            return b""
        if reply.base64_encoded:
            return base64.b64decode(reply.body)
        return reply.body.encode(errors="replace")
