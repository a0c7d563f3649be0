"""Choose, upload, fill, read back, press. Another try needs proof that nothing was pressed."""

from collections.abc import Awaitable, Callable

import trio
from attrs import evolve

from cdpchat.browser.composer import Composer, PromptDoesNotFit
from cdpchat.browser.sendgate import Intent
from cdpchat.browser.tab import Tab
from cdpchat.chat.context import Delivered, TurnContext
from cdpchat.chat.exchange.choosing import Chooser
from cdpchat.chat.exchange.location import Location
from cdpchat.chat.exchange.opening import wait_for_composer
from cdpchat.chat.exchange.uploading import Uploads
from cdpchat.errors import AttachmentFailed, InputRequired
from cdpchat.outbound.parts import Attachment
from cdpchat.outbound.payload import CONTEXT_FILE
from cdpchat_drivers.site import Site

MAX_TRIES = 6
CONTROL_APPEARS_S = 2.0
CONTROL_ENABLES_S = 10.0
CHIPS_LEAVE_S = 2.0


class Sender:
    """Gets the prompt and its files into the page, and presses send at most once."""

    def __init__(
        self,
        tab: Tab,
        composer: Composer,
        site: Site,
        turn: TurnContext,
        location: Location,
        chooser: Chooser,
    ) -> None:
        self.uploads = Uploads(tab, site, turn)
        self._tab, self._composer, self._site, self._turn = tab, composer, site, turn
        self._location, self._chooser = location, chooser

    async def send(self, pace: Callable[[], Awaitable[None]]) -> None:
        self._tab.workers.expect_send()
        await self._location.check()
        if self._tab.page.state.guessed:
            self._turn.do_without("page.composer")
        await self._refuse_strange_files()
        if self._chooser.may_write_in_box:
            await self._composer.clear()  # Or the chip would land in the user's draft.
        await self._chooser.settle()
        for attachment in self._turn.request.payload.attachments:
            await self.uploads.add(attachment)
        await pace()
        self._tab.tap.gate.shut()
        await self._location.check()
        text = await self._fill()
        await self._chooser.settle()
        await self._tab.page.trace_selectors()
        await self._press(text)

    def note_what_went(self) -> None:
        """Call at the end: warn if the site got another text than the box held, or got it twice."""
        gate = self._tab.tap.gate
        self._turn.delivered = evolve(self._turn.delivered, prompt_altered=gate.prompt_altered)
        if self._tab.tap.sent_twice:
            self._turn.transcript.warn(
                "SENT_TWICE", "The page sent the prompt twice, by a way that we cannot hold back."
            )
        if gate.intent and gate.prompt_altered:
            went, meant = gate.asked.prompt or "", gate.intent.prompt
            self._turn.transcript.warn(
                "PROMPT_ALTERED",
                f"The site changed the prompt as it sent it ({len(meant):,} characters became "
                f"{len(went):,}).",
            )

    async def _fill(self) -> str:
        """Context files and piped input go in the message box if they fit, and else as one file."""
        conversation, site = self._turn.conversation, self._site
        payload = self._turn.request.payload.abridged(conversation.files if conversation else {})
        may_attach = bool(site.upload and (payload.files or payload.piped_from is not None))
        piped_too = len(payload.prompt) > site.inline_chars
        if not may_attach or len(payload.text) <= site.inline_chars:
            self._turn.enter("sending")
            try:
                await self._composer.fill(payload.text)
            except PromptDoesNotFit:
                if not may_attach:
                    raise
                piped_too = True  # There is no telling how much the box takes.
            else:
                return payload.text
        typed, rest = payload.split(piped_too=piped_too)
        await self.uploads.add(Attachment(CONTEXT_FILE, "text/plain", rest.encode()))
        what = "The context files were" if rest == payload.context else "The piped input was"
        self._turn.transcript.warn(
            "CONTEXT_ATTACHED", f"{what} too long to type, and went as {CONTEXT_FILE}."
        )
        self._turn.enter("sending")
        await self._composer.fill(typed)
        return typed

    async def _press(self, text: str) -> None:
        tab, turn = self._tab, self._turn
        by_enter = not self._site.page.send
        files = self.uploads.count
        turn.delivered = Delivered(files)
        earlier_files = turn.conversation.uploads if turn.conversation else 0
        for _ in range(MAX_TRIES):
            await tab.workers.ready()
            url = await self._location.check()
            await self._announce()
            unseen = self._chooser.temporary_unseen
            in_project = turn.project is not None
            tab.tap.gate.open(
                Intent(text, turn.temporary, files, unseen, earlier_files, in_project)
            )
            outcome = await self._composer.press(
                text, url, by_enter=by_enter, files=files, wanted=self._location.wanted
            )
            turn.trace("press: %s, %s", "Enter" if by_enter else "the send control", outcome)
            if outcome == "pressed" or tab.tap.gate.released:
                turn.enter("waiting")
                return
            tab.tap.gate.shut()
            turn.not_sent()
            await tab.page.refresh()
            await self._location.check()
            if outcome == "no-control":
                by_enter = not await self._wait_for_control()
            elif outcome == "files":
                await self._wait_for_files()
            else:
                await wait_for_composer(tab, self._site)
                await self._location.check()
                if outcome not in ("reset", "moved"):
                    await self._composer.fill(text)
                await self._chooser.settle()
        raise InputRequired(
            f"{self._site.name}: the page kept changing as we tried to send. Look at the browser."
        )

    async def _announce(self) -> None:
        """Write down that the prompt may have gone, before it can."""
        turn = self._turn
        turn.about_to_send()
        try:
            self._location.note()
            await turn.save(or_fail=True)
            await trio.lowlevel.checkpoint()  # The last moment at which a stop sends nothing.
        except BaseException:
            turn.not_sent()
            raise

    async def _wait_for_control(self) -> bool:
        page, until = self._tab.page, self._tab.link.until
        if not await until(lambda: page.state.send != "missing", CONTROL_APPEARS_S):
            self._turn.do_without("page.send")
            return False
        if not await until(lambda: page.state.send != "disabled", CONTROL_ENABLES_S):
            raise InputRequired(
                f"{self._site.name}: the send control stays disabled. The prompt may be too long."
            )
        return True

    async def _wait_for_files(self) -> None:
        page = self._tab.page
        await self._tab.link.until(lambda: not page.state.upload.pending, CONTROL_ENABLES_S)
        await self._refuse_strange_files()
        lost = self._site.upload and self._site.upload.chip and not self._holds_our_files()
        if lost or page.state.upload.failed:
            raise AttachmentFailed(f"{self._site.name}: the site dropped a file that it had taken.")

    def _holds_our_files(self) -> bool:
        return self._tab.page.state.upload.chips == self.uploads.count

    async def _refuse_strange_files(self) -> None:
        """Those of the last message may take a moment to leave the box."""
        page, until = self._tab.page, self._tab.link.until
        if not await until(lambda: page.state.upload.chips <= self.uploads.count, CHIPS_LEAVE_S):
            raise InputRequired(
                f"{self._site.name}: the message box holds a file that is not ours. "
                "Send or remove it in the browser."
            )
