"""Choose, upload, fill, read back, press. Another try needs proof that nothing was pressed."""

from collections.abc import Awaitable, Callable

import trio

from cdpchat.browser.composer import Composer, PromptDoesNotFit
from cdpchat.browser.sendgate import Intent
from cdpchat.browser.tab import Tab
from cdpchat.chat.exchange.choosing import Choices
from cdpchat.chat.exchange.opening import wait_for_composer
from cdpchat.chat.exchange.uploading import Uploads
from cdpchat.chat.exchange.whereabouts import Whereabouts
from cdpchat.chat.job import Job
from cdpchat.errors import AttachmentFailed, InputRequired, InvalidRequest
from cdpchat.outbound.parts import Attachment
from cdpchat_drivers.site import Site

MAX_TRIES = 6
CONTROL_APPEARS_S = 2.0
CONTROL_ENABLES_S = 10.0
CHIPS_LEAVE_S = 2.0
CONTEXT_FILE = "context.txt"


class Sender:
    def __init__(self, tab: Tab, composer: Composer, site: Site, job: Job) -> None:
        self.choices = Choices(tab, site, job)
        self.uploads = Uploads(tab, site, job)
        self._tab, self._composer, self._site, self._job = tab, composer, site, job

    async def send(self, where: Whereabouts, pace: Callable[[], Awaitable[None]]) -> None:
        where.check()
        if self._tab.page.state.guessed:
            self._job.transcript.warn_of_drift(self._site.name, "page.composer")
        await self._refuse_strange_files()
        await self.choices.settle()
        for attachment in self._job.payload.attachments:
            await self.uploads.add(attachment)
        await pace()
        self._tab.tap.gate.shut()
        where.check()
        text = await self._fill()
        await self.choices.settle()
        await self._press(text, where)

    async def _fill(self) -> str:
        """Context files go in the message box if they fit, and else as one file."""
        conversation, site = self._job.conversation, self._site
        payload = self._job.payload.abridged(conversation.files if conversation else {})
        may_attach = bool(payload.context and site.upload)
        if not may_attach or len(payload.text) <= site.inline_chars:
            self._job.enter("sending")
            try:
                await self._composer.fill(payload.text)
            except PromptDoesNotFit:
                if not may_attach:
                    raise
            else:
                return payload.text
        await self.uploads.add(Attachment(CONTEXT_FILE, "text/plain", payload.context.encode()))
        self._job.transcript.warn(
            "CONTEXT_ATTACHED",
            f"The context files were too long to type, and went as {CONTEXT_FILE}.",
        )
        self._job.enter("sending")
        await self._composer.fill(payload.prompt)
        return payload.prompt

    async def _press(self, text: str, where: Whereabouts) -> None:
        tab, job = self._tab, self._job
        by_enter = not self._site.page.send
        job.uploads = files = self.uploads.count
        earlier_files = job.conversation.uploads if job.conversation else 0
        for _ in range(MAX_TRIES):
            url = where.check()
            await self._announce(where)
            unseen = self.choices.temporary_unseen
            tab.tap.gate.open(Intent(text, job.temporary, files, unseen, earlier_files))
            outcome = await self._composer.press(text, url, by_enter=by_enter, files=files)
            if outcome == "pressed":
                job.enter("waiting")
                return
            tab.tap.gate.shut()
            job.not_sent()
            await tab.page.refresh()
            where.check()
            if outcome == "no-control":
                by_enter = not await self._wait_for_control()
            elif outcome == "files":
                await self._wait_for_files()
            else:
                await wait_for_composer(tab, self._site)
                where.check()
                if outcome not in ("reset", "moved"):
                    await self._composer.fill(text)
                await self.choices.settle()
        raise InputRequired(
            f"{self._site.name}: the page kept changing as we tried to send. Look at the browser."
        )

    async def _announce(self, where: Whereabouts) -> None:
        """Write down that the prompt may have gone, before it can."""
        job = self._job
        job.about_to_send()
        try:
            where.note()
            job.transcript.warnings.pop("NOT_STORED", None)
            await job.save()
            if failure := job.transcript.warnings.get("NOT_STORED"):
                raise InvalidRequest(failure.message)
            await trio.lowlevel.checkpoint()  # The last moment at which a stop sends nothing.
        except BaseException:
            job.not_sent()
            raise

    async def _wait_for_control(self) -> bool:
        page, until = self._tab.page, self._tab.link.until
        if not await until(lambda: page.state.send != "missing", CONTROL_APPEARS_S):
            self._job.transcript.warn_of_drift(self._site.name, "page.send")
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
