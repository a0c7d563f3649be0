"""Taking the one file that a press makes a page download. Chrome saves nothing.

Chrome's download settings hold for all of the user's tabs, so we leave them alone. A blob is
caught in the page, and a response is held and read on a session of our own.
"""

import base64
import math
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

import trio
from attrs import field, frozen

from cdpchat._background import open_background_nursery
from cdpchat.browser.link import Link
from cdpchat.cdp import CdpError, CommandError, Session, fetch, io, network, runtime

if TYPE_CHECKING:
    from email.message import Message

IDLE_S = 4.0  # With no request under way, after which nothing more is going to come.
LIMIT_S = 90.0
RELEASE_S = 2.0
_PIECE_BYTES = 2**20
_MAX_UNDER_WAY = 200
_MAY_BE_FILES = [
    fetch.RequestPattern(resource_type=kind, request_stage="Response")
    for kind in ("Document", "Other")
]


@frozen
class Download:
    """A file as the site gave it. Its `name` may be empty, or anything at all."""

    name: str
    media_type: str
    data: bytes = field(repr=False)


async def take_download(
    link: Link, catcher_source: str, press: Callable[[], Awaitable[bool]], max_bytes: int
) -> Download | None:
    """None if the press brings no file, or a larger one than `max_bytes`."""
    taken = None
    with trio.move_on_after(LIMIT_S), suppress(CommandError):  # The page may go away.
        async with link.session.open_another() as session:
            made = await session.execute(runtime.Evaluate(expression=f"({catcher_source})()"))
            taking = _Taking(session, made.result.object_id, max_bytes)
            try:
                taken = await taking.run(press)
            finally:
                with trio.move_on_after(RELEASE_S, shield=True), suppress(CdpError):
                    await taking.call("release")
    return taken


class _Taking:
    """One press, and both ways in which its file may come."""

    def __init__(self, session: Session, catcher: str | None, max_bytes: int) -> None:
        self._session, self._catcher, self._max_bytes = session, catcher, max_bytes
        self._taken: Download | None = None
        self._under_way: set[str] = set()
        self._waiting = trio.CancelScope()

    async def run(self, press: Callable[[], Awaitable[bool]]) -> Download | None:
        session = self._session
        kinds = (network.RequestWillBeSent, network.LoadingFinished, network.LoadingFailed)
        async with session.listen(fetch.RequestPaused, *kinds) as events:
            await session.execute(network.Enable())
            await session.execute(fetch.Enable(patterns=_MAY_BE_FILES))
            with self._waiting:
                async with open_background_nursery() as nursery:
                    nursery.start_soon(self._take_by, self._blob)
                    nursery.start_soon(self._take_by, partial(self._response, events))
                    self._note("press", under_way=True)
                    if await press():
                        self._note("press", under_way=False)
                        await trio.sleep_forever()
        return self._taken

    async def call(self, name: str, *arguments: int) -> Any:
        reply = await self._session.execute(
            runtime.CallFunctionOn(
                function_declaration="function (name, ...args) { return this[name](...args) }",
                object_id=self._catcher,
                arguments=[runtime.CallArgument(value=value) for value in (name, *arguments)],
                return_by_value=True,
                await_promise=True,
            )
        )
        return reply.result.value

    async def _take_by(self, way: Callable[[], Awaitable[Download | None]]) -> None:
        with suppress(CdpError, ValueError):
            self._taken = await way() or self._taken
        self._waiting.cancel()

    def _note(self, work: str, *, under_way: bool) -> None:
        if not under_way:
            self._under_way.discard(work)
        elif len(self._under_way) < _MAX_UNDER_WAY:
            self._under_way.add(work)
        self._waiting.deadline = math.inf if self._under_way else trio.current_time() + IDLE_S

    async def _blob(self) -> Download | None:
        match await self.call("blob"):
            case {"name": str(name), "type": str(kind), "size": int(size)}:
                if size > self._max_bytes:
                    return None
            case _:
                return None
        self._note("reading", under_way=True)
        data = bytearray()
        for start in range(0, size, _PIECE_BYTES):
            address = str(await self.call("read", start, start + _PIECE_BYTES))
            data += base64.b64decode(address.rpartition(",")[2])
        return Download(name, kind, bytes(data)) if len(data) == size else None

    async def _response(self, events: AsyncIterable[object]) -> Download | None:
        async for event in events:
            match event:
                case fetch.RequestPaused() if self._is_for_us(event):
                    self._note("reading", under_way=True)
                    return await self._read(event)
                case fetch.RequestPaused(request_id=request_id):
                    with suppress(CommandError):
                        await self._session.execute(fetch.ContinueRequest(request_id=request_id))
                case network.RequestWillBeSent():
                    self._note(event.request_id, under_way=True)
                case network.LoadingFinished() | network.LoadingFailed():
                    self._note(event.request_id, under_way=False)
        return None

    def _is_for_us(self, event: fetch.RequestPaused) -> bool:
        """Whether it is a file, or else would take the tab away from its conversation."""
        head = _head_of(event)
        leaves = event.resource_type == "Document" and event.frame_id == self._session.target_id
        return "location" not in head and (leaves or head.get_content_disposition() == "attachment")

    async def _read(self, event: fetch.RequestPaused) -> Download | None:
        session, head = self._session, _head_of(event)
        is_ok = event.response_status_code == HTTPStatus.OK
        data = None
        with suppress(CommandError):  # Our extension gives no body of another site's page.
            data = await self._body(event.request_id) if is_ok else None
        with suppress(CommandError):
            refusal = fetch.FailRequest(request_id=event.request_id, error_reason="Aborted")
            await session.execute(refusal)
        meant = str(await self.call("name") or "")  # A page takes no call while it navigates.
        is_page = head.get_content_type() == "text/html" and not head.get_content_disposition()
        if data is None or (is_page and not meant.endswith((".htm", ".html"))):
            return None
        in_address = unquote(urlsplit(event.request.url).path.rpartition("/")[2])
        name = head.get_filename() or meant or in_address
        return Download(name, head.get("content-type", ""), data)

    async def _body(self, request_id: str) -> bytes | None:
        taken = await self._session.execute(fetch.TakeResponseBodyAsStream(request_id=request_id))
        data = bytearray()
        while len(data) <= self._max_bytes:
            piece = await self._session.execute(io.Read(handle=taken.stream, size=_PIECE_BYTES))
            data += base64.b64decode(piece.data) if piece.base64_encoded else piece.data.encode()
            if piece.eof:
                return bytes(data) if len(data) <= self._max_bytes else None
        return None


def _head_of(event: fetch.RequestPaused) -> "Message":
    from email.message import Message  # Slow to import, and few answers have a file.

    head = Message()
    for header in event.response_headers or ():
        head[header.name] = header.value
    return head
