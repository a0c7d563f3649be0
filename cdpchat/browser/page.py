"""The page, as the watcher in its isolated world reports it."""

import json
import secrets
from contextlib import suppress
from typing import Any

import cattrs
import trio
from attrs import asdict, frozen

from cdpchat.browser import script
from cdpchat.browser.link import Link
from cdpchat.cdp import CommandError, page, runtime
from cdpchat.errors import InvalidRequest, SiteChanged, SiteError
from cdpchat_drivers.site import Site

LOAD_LIMIT_S = 30.0


@frozen
class Wall:
    kind: str
    notice: str


@frozen
class UploadState:
    chips: int = 0
    pending: bool = False
    failed: bool = False


@frozen
class PageState:
    """The defaults describe a page that is still loading."""

    url: str = ""
    document: float | None = None
    composer: str = "missing"
    guessed: bool = False  # The message box was found by structure.
    guessable: bool = False
    send: str = "missing"
    history: bool = False
    questions: bool = False
    wall: Wall | None = None
    busy: bool = False
    answered: bool = False
    writing: bool = False  # The wire leads, and the page's answer grows without a pause.
    sure: bool = False
    done: bool = False
    anchor: dict[str, Any] | None = None
    own_thread: bool = False  # The address has changed, and the thread ends with our turn.
    stop_pressed: bool = False
    cover: str = ""  # The text of a dialog over the message box.
    notice: str = ""
    upload: UploadState = UploadState()
    images: tuple[str, ...] = ()
    images_loaded: bool = True
    model: str = ""
    report: bool = False
    elsewhere: bool = False


@frozen
class LastLook:
    """All that we need of the page at the end of a turn that went well."""

    passages: list[str]
    box_is_empty: bool
    anchor: dict[str, Any] | None


class Page:
    """Keeps `state` current, and `blocks` (the HTML of this turn's answer) once mirroring."""

    def __init__(self, link: Link, site: Site) -> None:
        self.state = PageState()
        self.blocks: list[str] = []
        self.revision = 0
        self.mirroring = site.tapped is None
        self.turn_memo: Any = None
        self.guessing = False
        self.landmarks: list[int] = []
        self.tools: tuple[str, ...] = ()  # Further scripts. The last defines `tools`.
        self._link = link
        self._world = "cdpchat"
        self._site = site
        self._binding = ""
        self._watcher: str | None = None
        self._serial = 0
        self._unchanged = 0
        self._loaders: set[str | None] = set()

    async def follow(self, task_status: trio.TaskStatus[None]) -> None:
        async with self._link.session.listen(runtime.BindingCalled, page.FrameNavigated) as events:
            task_status.started()
            async for event in events:
                if isinstance(event, runtime.BindingCalled):
                    if event.name == self._binding:
                        self._take(json.loads(event.payload))
                elif event.frame.parent_id is None:
                    # An error here means that the next document is on its way.
                    with suppress(CommandError):
                        await self._install()
                    self._loaders.add(event.frame.loader_id)
                self._link.changed.notify()

    def take_unchanged(self) -> int:
        """How many blocks are as they were at the last call."""
        count, self._unchanged = self._unchanged, len(self.blocks)
        return count

    def look_for(self, anchor: dict[str, Any]) -> None:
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

    async def call(self, name: str, *arguments: object) -> Any:
        """Call the watcher. Arguments travel as values, never as script."""
        with suppress(CommandError):
            return self._result(await self._link.execute(self._call(name, *arguments))).value
        raise self._gone()

    async def last_look(self) -> LastLook:
        """`state` is up to date after it."""
        binding, reply = self._binding, await self.call("lastLook")
        await self._await_report(binding, reply.pop("serial"))
        return LastLook(**reply)

    async def rest(self) -> None:
        """Tell the watcher to stop, without waiting for the page to get round to it."""
        await self._link.session._post(self._call("rest"))

    async def refresh(self, call: str = "look") -> None:
        """Make one of the watcher's calls that report, and wait for that report."""
        await self._await_report(self._binding, await self.call(call))

    async def guess(self) -> None:
        """Let the message box be found by structure from now on."""
        self.guessing = True
        await self.refresh("guess")

    async def mirror(self) -> None:
        self.mirroring = True
        with suppress(SiteChanged):  # The next document starts out mirroring.
            await self.refresh("mirror")

    async def _await_report(self, binding: str, serial: int) -> None:
        await self._link.until(
            lambda: self._serial >= serial or self._binding != binding, LOAD_LIMIT_S
        )

    async def _install(self) -> None:
        self._binding = binding = f"cdpchat_{secrets.token_hex(6)}"
        self.state, self._watcher, self._serial = PageState(), None, 0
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
        self._watcher = self._result(started).object_id

    def _call(self, name: str, *arguments: object) -> runtime.CallFunctionOn:
        if self._watcher is None:
            raise self._gone()
        return runtime.CallFunctionOn(
            function_declaration="function (name, args) { return this[name](...args) }",
            object_id=self._watcher,
            arguments=[runtime.CallArgument(value=v) for v in (name, list(arguments))],
            return_by_value=True,
            await_promise=True,
        )

    def _gone(self) -> SiteChanged:
        return SiteChanged(f"{self._site.name}: the page went away under us. Ask again.")

    def _result(self, reply: runtime.CallFunctionOnResult) -> runtime.RemoteObject:
        if reply.exception_details:
            where = f"line {reply.exception_details.line_number}"
            raise SiteChanged(
                f"{self._site.name}: our script failed in the page ({where}). Please report it."
            )
        return reply.result

    def _take(self, report: dict[str, Any]) -> None:
        self._serial = report["serial"]
        self.state = cattrs.structure(report["state"], PageState)
        if "blocks" in report:
            self.blocks[report["keep"] :] = report["blocks"]
            self._unchanged = min(self._unchanged, report["keep"])
            self.revision += 1
