"""The calls of `js/modules/reader.js` that read a whole thread, or the list of chats."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from attrs import Factory, frozen

from cdpchat.browser.watcher import converter
from cdpchat_drivers.history import Side


@frozen
class Piece:
    """A user's message, some of an answer as HTML, or a place where messages may be missing."""

    role: Literal["user", "assistant", "gap"]
    text: str = ""
    blocks: list[str] = Factory(list)
    images: int = 0


@frozen
class ThreadEnd:
    """How the last answer stands, and the report that shows beside the thread."""

    unfinished: bool
    report: list[str]
    sources: list[tuple[str, str]]


@frozen
class Row:
    """A chat in the list. Its `url` is empty if the row does not tell it."""

    title: str
    url: str


class Reader:
    """The page that a tab shows now. A call raises `SiteChanged` if it has gone."""

    def __init__(self, call: Callable[..., Awaitable[Any]]) -> None:
        self._call = call

    async def go_to_end(self, side: Side) -> bool:
        """False if the thread is too short to scroll."""
        return bool(await self._call("goToEnd", -1 if side == "older" else 1))

    async def thread_changes(self, within_s: float) -> bool:
        """Whether it comes to differ from how it was before each `go_to_end`."""
        return bool(await self._call("threadChanges", within_s * 1000))

    async def offers_earlier(self) -> bool:
        """Whether a control above the first message offers more."""
        return bool(await self._call("offersEarlier"))

    async def take_messages(self) -> list[Piece]:
        """Those in the page that follow the ones already taken."""
        return converter.structure(await self._call("takeMessages"), list[Piece])

    async def advance(self) -> bool:
        """Scroll past what was taken. False if the view is at the end."""
        return bool(await self._call("advance"))

    async def more_messages(self, within_s: float) -> bool:
        return bool(await self._call("moreMessages", within_s * 1000))

    async def thread_end(self) -> ThreadEnd:
        return converter.structure(await self._call("threadEnd"), ThreadEnd)

    async def page_title(self) -> str:
        return str(await self._call("pageTitle"))

    async def listed_chats(self, within_s: float) -> list[Row]:
        """Returns as soon as there are any."""
        return converter.structure(await self._call("listedChats", within_s * 1000), list[Row])

    async def list_state(self) -> str:
        """With no rows found, the list is `missing`, `loading`, `unread` or `empty`."""
        return str(await self._call("listState"))

    async def unfold_list(self) -> bool:
        """Press the next of the `open` controls. False if none is left."""
        return bool(await self._call("unfoldList"))

    async def fold_list(self) -> None:
        await self._call("foldList")
