"""Getting exactly the prompt into the message box, and out of it at most once."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import trio

from cdpchat._text import agreeing
from cdpchat.browser.link import Link
from cdpchat.browser.page import Page
from cdpchat.browser.watcher import PressOutcome, Wanted
from cdpchat.cdp import input_
from cdpchat.errors import ChatError, InputRequired, InvalidRequest, SiteChanged
from cdpchat_drivers.site import Site

EDIT_LIMIT_S = 30.0
READ_BACK_S = 0.75
MAX_TRIES = 4
COMMON_CHARS = 16  # Two people may well type so many alike.

Shield = Callable[[float], AbstractContextManager[trio.CancelScope]]


class PromptDoesNotFit(InvalidRequest):
    """The message box cuts or changes the prompt."""


class Composer:
    """The message box. A draft found in it is set aside, for `tidy` to put back.

    Each edit runs under `shield`: input that is cancelled in flight still lands, perhaps after we
    have looked for something to clear.
    """

    def __init__(self, link: Link, page: Page, site: Site, shield: Shield) -> None:
        self.draft = ""
        self._link = link
        self._page = page
        self._name = site.name
        self._shield = shield
        self._typed: str | None = None

    async def set_draft_aside(self) -> bool:
        """Note any text that is not ours, and say whether the box needs clearing."""
        held = await self._page.watcher.read()
        theirs = self._without_ours(held)
        if theirs.strip() and theirs.strip() not in self.draft:
            self.draft = f"{self.draft}\n{theirs}" if self.draft else theirs
        return held != ""

    async def fill(self, prompt: str) -> None:
        """Try the editor's ways of taking text in turn, until one gives exactly the prompt."""
        earlier: tuple[str, str] | None = None
        for attempt in range(MAX_TRIES):
            if not await self.clear():
                continue
            self._typed = prompt
            held = await self._write(prompt, attempt)
            self._link.trace("box: try %d is %s", attempt + 1, "exact" if held is None else "off")
            if held is None:
                return
            # A draft is restored once. What comes of our typing twice is the editor's doing.
            if earlier and earlier[0] == held:
                self.draft = earlier[1]
            elif held.strip() and not _is_cut_from(held, prompt):
                earlier = (held, self.draft)
                continue
            self._typed = held
            if attempt + 1 >= await self._page.watcher.insertion_count(prompt):
                raise self._misfit(held, prompt)
        raise InputRequired(
            f"{self._name}: other text keeps appearing in the message box. Clear it in the browser."
        )

    async def clear(self) -> bool:
        """Set any draft aside, empty the box, and say whether it stayed empty."""
        return not (await self.set_draft_aside() and (await self._write("") or "").strip())

    async def press(
        self, prompt: str, url: str, *, by_enter: bool, files: int, wanted: Wanted = None
    ) -> PressOutcome:
        """Send at `url`, and return `pressed`. Any other outcome proves that nothing was."""
        with self._shield(EDIT_LIMIT_S):
            press = await self._page.watcher.send(
                prompt, url, by_enter=by_enter, files=files, wanted=wanted
            )
            self._page.turn_memo = press.memo
            if press.outcome != "keys":
                return press.outcome
            await self._key("Enter", 13, text="\r")
            try:
                if await self._page.watcher.enter_was_swallowed():
                    return "changed"
            except SiteChanged:
                pass  # Sending made the page load another.
        return "pressed"

    async def tidy(self) -> bool:
        """Clear what is left of our text, put the draft back, and say whether it is back."""
        if self._typed is None and not self.draft:
            return True
        occupied = await self.set_draft_aside()
        held = await self._page.watcher.read() if occupied else ""
        if held.strip() == self.draft.strip():
            return True
        if occupied:
            await self._write("")
        return not self.draft or await self._write(self.draft) is None

    def _misfit(self, held: str, prompt: str) -> ChatError:
        if not held.strip():
            return SiteChanged(
                f"{self._name}: the message box did not take the prompt. "
                "Try another page.insert method in the site file."
            )
        return PromptDoesNotFit(
            f"{self._name}: the message box changed the prompt at character "
            f"{agreeing(held, prompt) + 1:,}: it holds {len(held):,} characters for our "
            f"{len(prompt):,}. Shorten or simplify it."
        )

    def _without_ours(self, held: str) -> str:
        """A site puts its draft in place of our text, or before or after it."""
        if self._typed is None or not self._typed.strip():
            return held
        ours, plain = (t.strip().replace("\N{NO-BREAK SPACE}", " ") for t in (self._typed, held))
        if plain == ours or _is_cut_from(plain, ours):
            return ""
        # Where a space parts them, the draft itself merely starts or ends with the same words.
        if plain.endswith(ours) and (len(ours) > COMMON_CHARS or plain[-len(ours) - 1] != " "):
            return held.strip()[: -len(ours)].rstrip("\n")
        if plain.startswith(ours) and (len(ours) > COMMON_CHARS or plain[len(ours)] != " "):
            return held.strip()[len(ours) :].lstrip("\n")
        return held

    async def _write(self, text: str, attempt: int = 0) -> str | None:
        """Write into an empty box, or clear it. Returns what it holds if that is not `text`."""
        with self._shield(EDIT_LIMIT_S) as limit:
            outcome = await self._page.watcher.write(text, attempt)
            if outcome == "unreachable":
                raise InputRequired(
                    f"{self._name}: the message box cannot be reached. Look at the browser."
                )
            if outcome == "keys" and text:
                await self._link.execute(input_.InsertText(text=text))
            elif outcome == "keys":
                await self._key("Unidentified", 0, commands=["selectAll"])
                await self._key("Backspace", 8)
            held = await self._page.watcher.read_back(text, READ_BACK_S)
        if limit.cancelled_caught:
            await trio.lowlevel.checkpoint_if_cancelled()
            raise InvalidRequest(f"{self._name}: the page froze on the prompt. Shorten it.")
        return held

    async def _key(
        self, key: str, code: int, *, text: str | None = None, commands: list[str] | None = None
    ) -> None:
        for kind in ("keyDown", "keyUp"):
            down = kind == "keyDown"
            await self._link.execute(
                input_.DispatchKeyEvent(
                    type=kind,
                    key=key,
                    code=key,
                    windows_virtual_key_code=code,
                    text=text if down else None,
                    commands=commands if down else None,
                )
            )


def _is_cut_from(held: str, typed: str) -> bool:
    """Whether `held` is too much of `typed` to be anybody else's words."""
    held, typed = ("".join(filter(str.isalnum, text)) or text.strip() for text in (held, typed))
    return held == typed or (len(held) > 10 * COMMON_CHARS and typed.startswith(held))
