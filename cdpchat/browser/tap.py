"""The wire tap: it reads what the page receives, changes no request and makes none of its own.

A request that matters is held until we have subscribed to its response, or one that ends at once
could be missed. That is also the gate's chance to keep a send from leaving.
"""

import base64
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import trio

from cdpchat._recent import Recent
from cdpchat.browser.bodies import Bodies
from cdpchat.browser.link import Link
from cdpchat.browser.responses import (
    SCRIPTED,
    Account,
    Loss,
    Response,
    Role,
    Tape,
    as_request,
    carries,
    path_matches,
    read_account,
    same_path,
    shape_of,
)
from cdpchat.browser.sendgate import Intent, SendGate
from cdpchat.browser.sockets import Sockets, frame_bytes
from cdpchat.cdp import CommandError, Session, fast, fetch, network, page
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Request

MAX_TRACKED_REQUESTS = 2000
MAX_UNHELD_SENDS = 20
MAX_UNANSWERED = 100
MAX_REPORTED_BODY_BYTES = 16 * 2**20
SEND_SHOWS_S = 1.0
OWN_SEND_SHOWS_S = 10.0
_DECODED = ("send", "resume", "standing")
_GATED = ("send", "guest")
_OF_THE_ANSWER = ("send", "resume", "carrier", "follower")


class BodySink(Protocol):
    """Takes the bodies that may hold the answer, as they arrive."""

    def opened(self, response: Response) -> None: ...
    def received(self, response: Response, data: bytes) -> None: ...
    def missed(self, response: Response) -> None: ...
    def closed(self, response: Response) -> None: ...
    def socket_send(self, data: bytes, *, ours: bool) -> None: ...
    def socket_frame(self, data: bytes) -> None: ...


class Tap:
    """Follows a tab's requests, keeps a `Response` for each that matters, and feeds the `sink`."""

    network_switch = network.Enable(max_post_data_size=MAX_REPORTED_BODY_BYTES)

    def __init__(self, link: Link, site: Site, user_has_sent: Callable[[], bool]) -> None:
        self.gate = SendGate(site, link.trace)
        self.sockets = Sockets()
        self.sink: BodySink | None = None
        self.tape: Tape | None = None
        self.account: Account = "unknown"
        held = [fetch.RequestPattern(url_pattern=f"*{path}*") for path in self.gate.held_paths()]
        self.hold_switch = fetch.Enable(patterns=held) if held else None
        self._link = link
        self._site = site
        self._user_has_sent = user_has_sent
        self.bodies = Bodies(link)
        self._tracked: dict[str, Response] = {}
        self._undecided: dict[str, Response] = {}
        self._unheld = Recent[Request](MAX_UNHELD_SENDS)  # A service worker may have these.
        self._ruled = Recent[None](MAX_UNHELD_SENDS)  # A request may be reported after its hold.
        self._unanswered = Recent[str](MAX_UNANSWERED)  # Addresses, from before the press.
        self._let_out: Request | None = None  # Our send, as it went to the network.
        self._account_request: str | None = None
        self._handling = trio.StrictFIFOLock()  # One request's events may come on two sessions.

    @property
    def responses(self) -> list[Response]:
        """Those that the press may have opened, oldest first."""
        return [r for r in self._tracked.values() if r.role in _OF_THE_ANSWER]

    @property
    def uploads(self) -> list[Response]:
        return [r for r in self._tracked.values() if r.role in ("transfer", "report")]

    @property
    def stream_stands(self) -> bool:
        """Whether the stream that opens with the page has been opened."""
        return any(r.role == "standing" and r.status == 200 for r in self._tracked.values())

    @property
    def sent_twice(self) -> bool:
        """Whether the page has repeated the send by a way on which it could not be held."""
        shapes = [r.shape for r in self.responses if r.shape and r.streaming and not r.refused]
        return self.gate.escaped or self.sockets.sent_twice or len(set(shapes)) < len(shapes)

    @property
    def _skims(self) -> bool:
        """Whether it is left to us to look for the usual words of a failure or a limit."""
        return self.sink is None or bool(self._site.wire and self._site.wire.is_partial)

    @contextmanager
    def one_more_send(self) -> Iterator[None]:
        """Let out one send that holds no prompt of ours, and keep its reply from the sink."""
        first, sink = self.gate, self.sink
        self.gate, self.sink = SendGate(self._site, self._link.trace), None
        self.gate.open(Intent("", earlier_files=first.asked.files or 0))
        try:
            yield
        finally:
            self.gate, self.sink = first, sink

    def awaits(self, word: str) -> bool:
        """Whether a request with this word in its address has yet to be answered."""
        return any(word in url for url in self._unanswered.values())

    async def adopt_unfinished(self) -> bool:
        """Count any response that is still arriving as a follower, and say if there was one."""
        arriving = [key for key, response in self._undecided.items() if response.chunks]
        for key in arriving:
            async with self._handling:
                if response := self._undecided.pop(key, None):
                    self._tracked[key] = response
                    response.keep(await self.bodies.subscribe(key) or b"")
        return bool(arriving)

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async def start() -> None:
            task_status.started()

        await self.follow(self._link.session, start)

    async def follow(self, session: Session, on_listening: Callable[[], Awaitable[None]]) -> None:
        """Take the traffic of the page, or of one of its Web Workers, until that ends."""
        sockets = not self._site.tapped or self._site.tapped.uses_sockets
        async with session.listen(
            network.DataReceived,
            network.RequestWillBeSent,
            fetch.RequestPaused,
            network.ResponseReceived,
            network.LoadingFinished,
            network.LoadingFailed,
            page.FrameNavigated,
            network.WebSocketCreated,
            network.WebSocketFrameSent,
            network.WebSocketClosed,
            *([network.WebSocketFrameReceived] if sockets else []),
        ) as events:
            fast.shortcut(events, network.DataReceived, self._on_data)
            try:
                with self.bodies.also_from(session):
                    await on_listening()
                    async for event in events:
                        match event:
                            case network.DataReceived():
                                self._on_data(event)
                            case network.WebSocketFrameReceived():
                                self._on_frame(event)
                            case _:
                                async with self._handling:
                                    await self._on_event(session, event)
                                self._link.changed.notify()
            finally:
                self._abandon("worker", lambda maker: maker == session.target_id)

    async def judge_forwarded(self, worker: Session, event: fetch.RequestPaused) -> None:
        """Rule on a request that a service worker makes. It serves the user's other tabs too."""
        copy, gate = as_request(event.request), self.gate
        gated = event.request.method != "OPTIONS" and gate.role(copy) in _GATED
        if gated and gate.state != "user":
            # A busy page reports its own request late. One with other words is not worth a delay.
            ours = gate.intent and carries(copy, gate.intent.prompt) and not gate.released
            patience = OWN_SEND_SHOWS_S if ours else SEND_SHOWS_S
            await self._link.until(lambda: self._original_of(copy), patience)
        async with self._handling:
            if gated and (original := self._original_of(copy)):
                await self._on_hold(worker, event, original)
            elif gated and copy == self._let_out:
                self._link.trace("gate: held a send back (the service worker repeats ours)")
                await self._rule(worker, event, passes=False)
            else:
                await self._rule(worker, event, passes=True)

    def note_break(self, url: str) -> None:
        """A service worker's request broke. To the page, that looks as if it had ended."""
        for response in (*self._tracked.values(), *self._undecided.values()):
            if same_path(response.request.url, url):
                response.note_break_behind_worker(trio.current_time())

    def _original_of(self, copy: Request) -> str | None:
        """The id of the page's send, if this is a service worker's version of one."""
        for request_id, sent in self._unheld.items():
            alike = sent.body in (None, copy.body) or self.gate.ask_the_same(sent, copy)
            if alike and same_path(sent.url, copy.url):
                return request_id
        return None

    async def _on_event(self, session: Session, event: object) -> None:
        match event:
            case network.RequestWillBeSent():
                await self._on_request(event)
                if response := self._find(event.request_id):
                    is_pages = session is self._link.session
                    response.opened_at = trio.current_time()
                    response.maker = event.loader_id if is_pages else session.target_id
            case fetch.RequestPaused():
                await self._on_hold(session, event, event.network_id or event.request_id)
            case network.ResponseReceived():
                await self._on_head(event)
            case network.LoadingFinished():
                await self._on_end(event.request_id, broken=False)
            case network.LoadingFailed():
                if event.canceled and (response := self._find(event.request_id)):
                    response.aborted = True
                await self._on_end(event.request_id, broken=not event.canceled)
            case page.FrameNavigated(frame=frame) if frame.parent_id is None:
                self._unanswered.clear()
                self._abandon("document", lambda maker: maker != frame.loader_id)
            case _:
                self._on_socket(event)

    def _on_socket(self, event: object) -> None:
        if isinstance(event, network.WebSocketFrameSent):
            data = frame_bytes(event.response)
            ours = self.gate.claim_frame(Request("", data))
            if self.sink:
                self.sink.socket_send(data, ours=ours)
        if self.gate.intent:
            self.sockets.note(event, self.gate.intent.prompt)

    def _find(self, request_id: str) -> Response | None:
        return self._tracked.get(request_id) or self._undecided.get(request_id)

    def _on_data(self, event: network.DataReceived) -> None:
        if response := self._find(event.request_id):
            response.size += event.data_length
            response.chunks += 1
            response.heard_at = trio.current_time()
            if event.data:
                self._take(response, base64.b64decode(event.data))
            if not response.streamed:  # This may be the last that we hear of it.
                self._link.changed.notify()

    def _take(self, response: Response, data: bytes) -> None:
        if not response.streaming or response.role == "report":
            response.keep(data)
        elif self._skims:
            response.skim(data)
        if response.role == "report" or (self.sink is None and response.last_words == "end"):
            self._link.changed.notify()
        elif response.role in _DECODED and self.sink:
            self.sink.received(response, data)
        if self.tape and response.role in (*_DECODED, "carrier"):
            self.tape.add(response, data)

    def _on_frame(self, event: network.WebSocketFrameReceived) -> None:
        data = frame_bytes(event.response)
        if self.sink:
            self.sink.socket_frame(data)
        if self._skims and self.gate.intent:
            self.sockets.skim(event.request_id, data)
        if self.tape:
            self.tape.add(None, data + b"\n")

    async def _on_request(self, event: network.RequestWillBeSent) -> None:
        request_id, intent = event.request_id, self.gate.intent
        if event.type not in SCRIPTED or request_id in self._tracked:
            return
        request = as_request(event.request)
        if intent is None:
            self._unanswered.keep(request_id, request.url)
        if path_matches(request.url, [self._site.walls.account_path or " "]):
            self.account, self._account_request = "asked", request_id
        elif role := self.gate.role(request):
            if role in _GATED and request_id not in self._ruled:
                self._unheld.keep(request_id, Request(request.url, request.body or None))
            # It may never be held, so this may be the only chance. But a send whose body is not
            # reported here is better judged when it is held.
            if role != "send" or request.body or not event.request.has_post_data:
                await self._track(request_id, role, request)
        elif intent and len(self._tracked) + len(self._undecided) < MAX_TRACKED_REQUESTS:
            if carries(request, intent.prompt):
                self._tracked[request_id] = Response(
                    "carrier", Request(request.url), shape=shape_of(request)
                )
            else:
                self._undecided[request_id] = Response("follower", Request(request.url))

    async def _on_hold(self, session: Session, event: fetch.RequestPaused, request_id: str) -> None:
        self._unheld.pop(request_id, None)
        self._ruled.keep(request_id, None)
        request, known = as_request(event.request), self._tracked.get(request_id)
        role = known.role if known else self.gate.role(request)
        if event.request.method == "OPTIONS":
            role = None
        if role and not known:
            await self._track(request_id, role, request)
        is_another = role == "send" and not known and self.gate.has_other_words(request)
        by_user = is_another and await self._link.until(self._user_has_sent, SEND_SHOWS_S)
        if not (passes := self.gate.lets_out(request_id, role, by_user=by_user)):
            self._tracked.pop(request_id, None)
        elif role == "send" and self.gate.released and not by_user:
            self._let_out = request
        await self._rule(session, event, passes=passes)

    async def _rule(self, session: Session, event: fetch.RequestPaused, *, passes: bool) -> None:
        go_on = fetch.ContinueRequest(request_id=event.request_id)
        fail = fetch.FailRequest(request_id=event.request_id, error_reason="Aborted")
        with suppress(CommandError):  # The page gave up on the request meanwhile.
            await self._link.execute(go_on if passes else fail, on=session)
        # Only now is it certain: had we lost the browser first, it would have let the request go.
        self.gate.withheld |= not passes

    async def _track(self, request_id: str, role: Role, request: Request) -> None:
        if role == "send" and not self.gate.claim(request_id, request):
            return
        if role == "guest" or (role == "resume" and self.gate.intent is None):
            return
        if len(self._tracked) >= MAX_TRACKED_REQUESTS or (role == "standing" and not self.sink):
            return
        response = Response(role, request if role in _DECODED else Request(request.url))
        early = b"" if role == "transfer" else await self.bodies.subscribe(request_id)
        if early is None and role in _DECODED:
            # It is over already, or its maker is out of our reach. Its end may never be reported.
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
        self._unanswered.pop(request_id, None)
        if self._unheld.pop(request_id, None):
            self.gate.note_escape(request_id)
        if (response := self._find(request_id)) is None:
            return
        response.take_head(event.response)
        if request_id in self._tracked or response.streaming:
            kind = "stream" if response.streaming else "response"
            self._link.trace("wire: %s %s began, HTTP %s", response.role, kind, response.status)
        if response.streaming:
            self._tracked[request_id] = self._undecided.pop(request_id, response)
            is_taped = self.tape and response.role == "carrier"
            if is_taped or (self.sink is None and response.role in ("carrier", "follower")):
                self._take(response, await self.bodies.subscribe(request_id) or b"")
        elif response.role == "carrier":
            # Only its body tells whether this is the answer, or a mere receipt.
            response.keep(await self.bodies.subscribe(request_id) or b"")

    async def _on_end(self, request_id: str, *, broken: bool) -> None:
        self._unheld.pop(request_id, None)
        self._unanswered.pop(request_id, None)
        response = self._tracked.get(request_id)
        if response and response.role in ("carrier", "report") and not response.body:
            response.keep(await self.bodies.whole(request_id))
        elif request_id == self._account_request:
            body = await self.bodies.whole(request_id)
            self.account = read_account(body, self._site.walls.account_key)
        self._close(request_id, broken=broken)

    def _abandon(self, loss: Loss, is_gone: Callable[[str], bool]) -> None:
        """Chrome reports no end for the requests of a document or a worker that has gone."""
        for request_id, response in (self._tracked | self._undecided).items():
            if not (response.maker and is_gone(response.maker)):
                continue
            if response.closed_at is None:
                response.lost = None if response.looks_whole else loss
                self._close(request_id, broken=False)
            elif response.lost:  # A document's workers go just before it does.
                response.lost = loss
        self._link.changed.notify()

    def _close(self, request_id: str, *, broken: bool) -> None:
        if (other := self._undecided.pop(request_id, None)) and other.streamed:
            self._tracked[request_id] = other
        if (response := self._tracked.get(request_id)) is None:
            return
        response.close(trio.current_time(), broken=broken)
        how = "broke" if response.broken else "was lost" if response.lost else "closed"
        self._link.trace("wire: %s response %s after %d bytes", response.role, how, response.size)
        if response.role == "standing":  # It is opened again every so often, for ever.
            del self._tracked[request_id]
        if response.role in _DECODED and self.sink:
            self.sink.closed(response)
