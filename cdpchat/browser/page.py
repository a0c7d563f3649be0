"""The page, as the watcher in its isolated world reports it."""

import json
import secrets
from collections import deque
from contextlib import suppress
from typing import Any, Literal

import trio
from attrs import asdict, frozen

from cdpchat.browser import script
from cdpchat.browser.link import Link
from cdpchat.browser.watcher import Anchor, LastLook, Watcher, converter
from cdpchat.cdp import CommandError, fast, page, runtime
from cdpchat.errors import InvalidRequest, SiteChanged, SiteError
from cdpchat_drivers.site import Site

LOAD_LIMIT_S = 30.0
MAX_ACTS = 50
_UNREAD = "<!--unread-->"


@frozen
class Wall:
    """Something in the page that keeps us from the chat. `elsewhere` means another host."""

    kind: Literal["sign-in", "challenge", "limit", "error", "elsewhere"]
    notice: str


Thread = Literal["unseen", "ours", "leaving", "other"]
"""Whose thread the page shows since the press.

It is `ours` while it shows our question, or an answer that is surely to that. It is `leaving` for
the moment in which it still does, at an address that the user has gone to. It is `other` once
there is a sign of another chat, and `unseen` with no sign either way.
"""


@frozen
class StandIn:
    """What the page shows in place of an answer. With `over`, only the mark of a finished turn."""

    kind: Literal["approval", "failure", "thinking", "over", "other"]
    words: str


@frozen
class EmptyPage:
    """A page with no chat in it. It `says` that the site failed, or `stands` like an error page."""

    sign: Literal["says", "stands", "none"]
    words: str


@frozen
class UploadState:
    """The files in the message box, each of which shows as a chip."""

    chips: int = 0
    pending: bool = False
    failed: bool = False


@frozen
class PageState:
    """What the watcher last reported. The defaults describe a page that is still loading."""

    url: str = ""
    document: float | None = None  # When it was loaded, which tells it from any other.
    composer: Literal["missing", "ambiguous", "covered", "disabled", "ready"] = "missing"
    guessed: bool = False  # The message box was found by structure.
    guessable: bool = False
    service_worker: bool = False  # Its requests go through one.
    send: Literal["missing", "disabled", "ready"] = "missing"
    history: bool = False
    wall: Wall | None = None
    busy: bool = False
    seems_busy: bool = False  # By a guess, where the site file names no sign of that.
    answered: bool = False
    writing: bool = False  # The wire leads, and the page's answer grows without a pause.
    sure: bool = False  # The answer is this turn's, and not an earlier one shown again.
    done: bool = False  # The site's mark of a finished answer shows.
    anchor: Anchor | None = None
    thread: Thread = "unseen"
    stop_pressed: bool = False  # By us.
    user_acts: int = 0  # How many presses and shortcuts there have been.
    user_stopped: bool = False  # Or may have. That is taken back if the answer goes on.
    stop_is_sure: bool = False
    user_sent: bool = False  # In any conversation.
    followed: bool = False  # Their message shows after ours.
    rivals: bool = False  # The page offers another answer beside the one that is reported.
    stand_in: StandIn | None = None
    empty_page: EmptyPage | None = None
    cover: str = ""  # The text of a dialog over the message box.
    notice: str = ""
    upload: UploadState = UploadState()
    images: tuple[str, ...] = ()
    images_loaded: bool = True
    model: str = ""
    report: bool = False
    elsewhere: bool = False  # A card points to content that we cannot read.


class Page:
    """The document that a tab shows, across loads, with our watcher installed in it.

    It keeps `state` current and, once it is `mirroring`, also `blocks`: the HTML of this turn's
    answer, which changes with each `revision`.
    """

    def __init__(self, link: Link, site: Site) -> None:
        self.watcher = Watcher(self.call)
        self.state = PageState()
        self.blocks: list[str] = []
        self.revision = 0
        self.acts: deque[float] = deque(maxlen=MAX_ACTS)  # When the user last did things.
        self.mirroring = site.tapped is None
        self.turn_memo: Any = None
        self.guessing = False
        self.landmarks: list[int] = []
        self.tools: tuple[str, ...] = ()  # Further scripts. The last defines `tools`.
        self._link = link
        self._world = "cdpchat"
        self._site = site
        self._binding = ""
        self._reader_given: str | None = None  # The binding of the document that has it.
        self._object_id: str | None = None
        self._serial = 0
        self._unchanged = 0
        self._loaders: set[str | None] = set()
        self._traced: dict[str, str | None] = {}

    async def follow(self, task_status: trio.TaskStatus[None]) -> None:
        async with self._link.session.listen(runtime.BindingCalled, page.FrameNavigated) as events:
            task_status.started()
            async for event in events:
                if isinstance(event, runtime.BindingCalled):
                    if event.name == self._binding:
                        self.take_report(json.loads(event.payload))
                elif event.frame.parent_id is None:
                    # An error here means that the next document is on its way.
                    with suppress(CommandError):
                        await self._install()
                    self._loaders.add(event.frame.loader_id)
                    self._link.trace("page: a new document")
                self._link.changed.notify()

    def take_report(self, report: dict[str, Any]) -> None:
        self._serial = report["serial"]
        acts, self.state = self.state.user_acts, converter.structure(report["state"], PageState)
        if self.state.user_acts > acts:
            self.acts.append(trio.current_time())
        if self.state.anchor and self.turn_memo:  # The next document has to know the turn by it.
            self.turn_memo["anchor"] = self.state.anchor
        if "blocks" in report:
            self.blocks[report["keep"] :] = report["blocks"]
            self._unchanged = min(self._unchanged, report["keep"])
            self.revision += 1

    def take_unchanged(self) -> int:
        """How many blocks are as they were at the last call."""
        count, self._unchanged = self._unchanged, len(self.blocks)
        return count

    def look_for(self, anchor: Anchor) -> None:
        """Report on an earlier turn, from the next `join` or `load` on."""
        self.turn_memo = {"recall": anchor}
        # A watcher ends any other in its world, and a turn may be running in this page.
        self._world = f"cdpchat-{secrets.token_hex(6)}"

    async def join(self) -> None:
        """Start watching the document that the tab already shows."""
        await self._install()
        await self._link.until(lambda: self._serial, LOAD_LIMIT_S)

    async def load(self, url: str) -> None:
        if "#" in url:  # A change of fragment alone would load nothing.
            await self.load("about:blank")
        with trio.move_on_after(LOAD_LIMIT_S):
            result = await self._link.execute(page.Navigate(url=url))
            if result.error_text:
                raise SiteError(
                    f"{self._site.name}: the page did not load ({result.error_text}). "
                    "Check the connection, and the site's address."
                )
            if await self._link.until(
                lambda: result.loader_id in self._loaders and self._serial, LOAD_LIMIT_S
            ):
                return
        raise SiteError(f"{self._site.name}: the page did not load within {LOAD_LIMIT_S:g} s.")

    async def last_look(self) -> LastLook:
        """`state` is up to date after it."""
        binding, look = self._binding, await self.watcher.last_look()
        await self._await_report(binding, look.serial)
        return look

    async def leave(self) -> None:
        """Tell the watcher to rest, without waiting for the page to get round to it."""
        await fast.post(self._link.session, self._call("rest"))

    async def refresh(self) -> None:
        """Bring `state` up to date."""
        await self._await_report(self._binding, await self.watcher.look())

    async def want_stop(self) -> None:
        """Have the stop control pressed once it shows. `state.stop_pressed` then says so."""
        await self._await_report(self._binding, await self.watcher.stop())

    async def guess(self) -> None:
        """Let the message box be found by structure from now on."""
        self.guessing = True
        await self._await_report(self._binding, await self.watcher.guess())

    async def mirror(self) -> None:
        self.mirroring = True
        with suppress(SiteChanged):  # The next document starts out mirroring.
            await self._await_report(self._binding, await self.watcher.mirror())

    async def read_editors(self) -> None:
        """Have `blocks` hold all of a code editor's document, and not only the lines in view."""
        # The reader stays in the page, and an editor that it has answered for loses the mark.
        if self._reader_given != self._binding and any(
            _UNREAD in b for b in self.blocks[self._unchanged :]
        ):
            self._reader_given = self._binding
            with suppress(CommandError, SiteChanged):
                await self._link.execute(runtime.Evaluate(expression=script.editor_reader()))
                await self.refresh()

    async def trace_selectors(self) -> None:
        """Trace which selector finds each control, where that is news."""
        if self._link.trace.enabled:
            with suppress(SiteChanged):
                for key, selector in (await self.watcher.matched_selectors()).items():
                    if selector and self._traced.get(key) != selector:
                        self._traced[key] = selector
                        self._link.trace("selector: page.%s matched %s", key, selector)

    async def _await_report(self, binding: str, serial: int) -> None:
        await self._link.until(
            lambda: self._serial >= serial or self._binding != binding, LOAD_LIMIT_S
        )

    async def _install(self) -> None:
        self._binding = binding = f"cdpchat_{secrets.token_hex(6)}"
        self.state, self._object_id, self._serial = PageState(), None, 0
        main_frame = self._link.session.target_id
        world = await self._link.execute(
            page.CreateIsolatedWorld(frame_id=main_frame, world_name=self._world)
        )

        def run(function: str, *arguments: object) -> runtime.CallFunctionOn:
            return runtime.CallFunctionOn(
                function_declaration=function,
                execution_context_id=world.execution_context_id,
                arguments=[runtime.CallArgument(value=value) for value in arguments],
            )

        manner = {"mirror": self.mirroring, "guessing": self.guessing, "marks": self.landmarks}
        key = script.key(self._site, self.tools)
        start = run(script.START, key, binding, manner | {"memo": self.turn_memo})
        # After the world, a binding works without Runtime.enable, which would flood us with events.
        bind = runtime.AddBinding(name=binding, execution_context_name=self._world)
        _, started = await self._link.execute_all(bind, start)
        if self._result(started).object_id is None:
            described = {**asdict(self._site), "roles": self._site.page.roles()}
            keep = run(script.keeper(self.tools), described, key)
            kept, started = await self._link.execute_all(keep, start)
            if bad := self._result(kept).value:
                raise InvalidRequest(
                    f"sites/{self._site.name}.toml: {bad} is not a valid CSS selector. Correct it."
                )
        self._object_id = self._result(started).object_id

    async def call(self, name: str, *arguments: object) -> Any:
        """Make one of the script's calls. `Watcher` and `Reader` give them their types."""
        with suppress(CommandError):
            return self._result(await self._link.execute(self._call(name, *arguments))).value
        raise self._gone()

    def _call(self, name: str, *arguments: object) -> runtime.CallFunctionOn:
        if self._object_id is None:
            raise self._gone()
        return runtime.CallFunctionOn(
            function_declaration="function (name, args) { return this[name](...args) }",
            object_id=self._object_id,
            arguments=[runtime.CallArgument(value=v) for v in (name, list(arguments))],
            return_by_value=True,
            await_promise=True,
        )

    def _gone(self) -> SiteChanged:
        return SiteChanged(f"{self._site.name}: the page went away under us. Ask again.")

    def _result(self, reply: runtime.CallFunctionOnResult) -> runtime.RemoteObject:
        if reply.exception_details:
            where = f"line {reply.exception_details.line_number}"
            self._link.trace("page: our script failed at %s", where)
            raise SiteChanged(
                f"{self._site.name}: our script failed in the page ({where}). Please report it."
            )
        return reply.result
