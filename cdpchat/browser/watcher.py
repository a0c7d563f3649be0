"""The calls that our scripts in the page take, one typed method for each. See `js/watcher.js`."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, TypeVar

import cattrs
from attrs import asdict, frozen

from cdpchat_drivers.site import Menu, PageHooks, Switch

# Further scripts, which a page is given only for these jobs.
SURVEY_TOOLS = ("survey",)
FILM_TOOLS = ("hooks", "frames", "learn")

T = TypeVar("T")

Anchor = dict[str, Any]
"""How the scripts know a turn again. It is stored, and only they look inside it."""

Wanted = Anchor | Literal["empty"] | None
"""What a thread has to be like: it shows an anchor's turn, has no question, or may be anything."""

PressOutcome = Literal[
    "pressed", "keys", "no-control", "files", "reset", "moved", "changed", "unreachable"
]
AttachOutcome = Literal["taken", "no-input", "wrong-kind"]

# The scripts and these records are kept alike by hand, so a key that is unknown here is a mistake.
converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False)


@frozen
class Item:
    """An entry of one of the site's menus."""

    name: str
    id: str
    position: int
    selected: bool
    locked: bool


@frozen
class Press:
    """What came of trying to send. Unless it is `pressed`, nothing has been.

    With `keys`, the caller is to press Enter. `memo` lets the next document carry the turn on.
    """

    outcome: PressOutcome
    memo: dict[str, Any] | None = None


@frozen
class LastLook:
    """All that we need of the page at the end of a turn that went well."""

    serial: int
    passages: list[str]
    blocks: list[str]  # The answer's HTML, only if it may show more than text.
    box_is_empty: bool
    anchor: Anchor | None
    unfinished: str  # The page's words on an answer that was stopped, or can be continued.
    alarm: str  # Those of a failure that it has reported since the press, outside the answer.
    last_line: str  # Of the answer, if that reads like such words.
    files: int  # How many cards of generated files it shows.
    cites: bool
    reasons: bool  # It shows reasoning.


@frozen
class FilmProgress:
    """How the reply to a filmed probe stands."""

    stoppable: bool
    letters: int
    quiet_s: float
    working: bool


@frozen
class FilmFindings:
    """The selectors that a film suggests, by key, and the keys whose known ones are `sound`."""

    found: dict[str, list[str]]
    sound: list[str]
    html: str  # Of the reply.


@frozen
class Passage:
    """A block of text on the page. An `item` is in a list, a table or code.

    `furniture` is plainly no part of a reply: a control, small print, reasoning, or not new.
    """

    text: str
    kind: Literal["prose", "item", "furniture"]


class Watcher:
    """The watcher script of the page that a tab shows now.

    Arguments travel as values, never as script. A call raises `SiteChanged` if the page has gone.
    """

    def __init__(self, call: Callable[..., Awaitable[Any]]) -> None:
        self._call = call

    async def _get(self, kind: type[T] | Any, name: str, *arguments: object) -> T:
        result: T = converter.structure(await self._call(name, *arguments), kind)
        return result

    # These make the script report its state, and return that report's serial number.

    async def look(self) -> int:
        return int(await self._call("look"))

    async def guess(self) -> int:
        """Find the message box by structure from now on."""
        return int(await self._call("guess"))

    async def mirror(self) -> int:
        """Report the answer's HTML from now on."""
        return int(await self._call("mirror"))

    async def stop(self) -> int:
        """Press the stop control once, as soon as it shows."""
        return int(await self._call("stop"))

    # The message box.

    async def read(self) -> str:
        return str(await self._call("read") or "")

    async def write(self, text: str, attempt: int) -> Literal["written", "keys", "unreachable"]:
        """With `keys`, the box has the focus, and the caller is to send real input."""
        return await self._get(Literal["written", "keys", "unreachable"], "write", text, attempt)

    async def insertion_count(self, text: str) -> int:
        """How many ways there are to put this text into the box."""
        return int(await self._call("insertionCount", text))

    async def read_back(self, text: str, within_s: float) -> str | None:
        """None once the box holds `text`, or else what it holds instead."""
        return await self._get(str | None, "readBack", text, within_s * 1000)

    async def send(
        self, prompt: str, url: str, *, by_enter: bool, files: int, wanted: Wanted
    ) -> Press:
        """Check that all is as meant, and press, in one task of the page."""
        return await self._get(Press, "send", prompt, url, by_enter, files, wanted)

    async def service_worker_scope(self) -> str:
        return str(await self._call("serviceWorkerScope"))

    async def wake_service_worker(self) -> None:
        await self._call("wakeServiceWorker")

    async def enter_was_swallowed(self) -> bool:
        return bool(await self._call("enterWasSwallowed"))

    # The thread.

    async def holds(self, wanted: Wanted) -> bool:
        """False only if the thread is seen not to be as wanted."""
        return bool(await self._call("holds", wanted))

    async def shows_turn(self, anchor: Anchor) -> bool:
        """True only if the thread is seen to hold the turn."""
        return bool(await self._call("showsTurn", anchor))

    async def start_new_chat(self, within_s: float) -> bool:
        """Press the site's control for that, and say whether the thread then has no question."""
        return bool(await self._call("startNewChat", within_s * 1000))

    async def is_listed(self) -> bool:
        """Whether the page links to its own address, as a list of chats does."""
        return bool(await self._call("isListed"))

    async def new_links(self) -> list[str]:
        """The site's addresses that the page has come to link to since the press."""
        return await self._get(list[str], "newLinks")

    # Menus.

    async def survey(self, menu: Menu, as_far_as: str | None) -> list[Item] | None:
        """None if the menu does not open."""
        return await self._get(list[Item] | None, "survey", asdict(menu), as_far_as)

    async def pick(self, menu: Menu, item: Item) -> bool:
        return bool(await self._call("pick", asdict(menu), asdict(item)))

    async def slide(self, switch: Switch) -> bool:
        """Move a slider to its position, and say whether it is there."""
        return bool(await self._call("slide", asdict(switch)))

    async def shows(self, switch: Switch, within_s: float) -> bool:
        return bool(await self._call("shows", asdict(switch), within_s * 1000))

    async def pin(self, menus: Sequence[Menu]) -> None:
        """Have the press refused if these look any different by then."""
        await self._call("pin", [asdict(menu) for menu in menus])

    # Files.

    async def add_bytes(self, data: bytes) -> None:
        await self._call("addBytes", base64.b64encode(data).decode())

    async def attach(self, name: str, media_type: str) -> AttachOutcome:
        """Hand the bytes added so far to a file input that takes such a file."""
        return await self._get(AttachOutcome, "attach", name, media_type)

    async def remove_files(self) -> bool:
        """Say whether they are seen to be gone."""
        return bool(await self._call("removeFiles"))

    # What comes of an answer.

    async def file_cards(self, expected: int, within_s: float) -> list[str]:
        """The names on this turn's cards, once there are as many as `expected`."""
        return await self._get(list[str], "fileCards", expected, within_s * 1000)

    async def download_catcher(self) -> str:
        """The source of a function for the page's own world. See `catch_download.js`."""
        return str(await self._call("downloadCatcher"))

    async def press_download(self, index: int, within_s: float) -> bool:
        return bool(await self._call("pressDownload", index, within_s * 1000))

    async def close_viewer(self) -> None:
        await self._call("closeViewer")

    async def press_in_turn(self, selectors: Sequence[str], within_s: float) -> bool:
        """Press a control that comes after our question, once it shows and the page is idle.

        Each has `within_s` to happen. A page that stays busy is pressed all the same.
        """
        return bool(await self._call("pressInTurn", list(selectors), within_s * 1000))

    # The answer.

    async def drawn(self, within_s: float) -> None:
        """Wait until a whole frame has passed."""
        await self._call("drawn", within_s * 1000)

    async def last_look(self) -> LastLook:
        return await self._get(LastLook, "lastLook")

    async def report_sources(self) -> list[tuple[str, str]]:
        """The title and address of each source that is listed beside the answer."""
        return await self._get(list[tuple[str, str]], "reportSources")

    async def image_data(self, name: str) -> str:
        """An image as a data: address, or nothing if the page may not read its pixels."""
        return str(await self._call("imageData", name))

    async def scroll_back(self) -> bool:
        """Bring earlier turns into the page. False once there are no more."""
        return bool(await self._call("scrollBack"))

    async def matched_selectors(self) -> dict[str, str | None]:
        """For each control that the site file names, the selector that finds it now."""
        return await self._get(dict[str, str | None], "matchedSelectors")

    async def rest(self) -> Anchor | None:
        """Stop watching. Returns the turn's anchor as it is at the end."""
        return await self._get(Anchor | None, "rest")

    # Only with `SURVEY_TOOLS`, for `doctor`.

    async def sightings(self) -> dict[str, str | None]:
        """For each control, the selector that has found it at any time."""
        return dict(await self._get(list[tuple[str, str | None]], "sightings"))

    async def skeleton(self, *, with_answer: bool) -> str:
        """The page's HTML with no text, or with only that of the answer."""
        return str(await self._call("skeleton", with_answer))

    async def settled_passages(self, within_s: float) -> list[str]:
        return await self._get(list[str], "settledPassages", within_s * 1000)

    async def end_survey(self) -> None:
        await self._call("endSurvey")

    # Only with `FILM_TOOLS`, for learning a site.

    async def new_film(self, prompt: str) -> None:
        await self._call("newFilm", prompt)

    async def roll_film(self) -> None:
        await self._call("roll")

    async def enter_broke_line(self, prompt: str, within_s: float) -> bool:
        """Whether all that Enter did was to start a new line."""
        return bool(await self._call("afterEnter", prompt, within_s * 1000))

    async def press_likely_send(self) -> bool:
        """Press the control that the film shows to be Send, and say whether there is one."""
        return bool(await self._call("pressSend"))

    async def film_progress(self) -> FilmProgress | None:
        """None if the page has loaded again."""
        return await self._get(FilmProgress | None, "progress")

    async def conclude_film(self, known: PageHooks) -> FilmFindings | None:
        return await self._get(FilmFindings | None, "conclude", asdict(known))

    # With either.

    async def appeared(self) -> list[Passage]:
        """All the text after this turn's question, found with no selector."""
        return await self._get(list[Passage], "appeared")
