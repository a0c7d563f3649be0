"""One exchange with a site, in its tab: open the conversation, send, capture, clear up."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from cdpchat.answer import Model
from cdpchat.browser.composer import Composer
from cdpchat.browser.responses import path_matches
from cdpchat.browser.tab import Tab
from cdpchat.cdp import CdpError
from cdpchat.chat.exchange.capture import Capture
from cdpchat.chat.exchange.choosing import Choices
from cdpchat.chat.exchange.extras import (
    collect_images,
    remark_on_model,
    remark_on_page,
    remark_on_prompt,
)
from cdpchat.chat.exchange.opening import open_conversation, reload
from cdpchat.chat.exchange.sending import Sender
from cdpchat.chat.exchange.stopping import stop_generation
from cdpchat.chat.job import Conversation, Job
from cdpchat.errors import AuthRequired, ChatError
from cdpchat_drivers.site import Site

TIDY_LIMIT_S = 10.0


async def exchange(tab: Tab, site: Site, job: Job, pace: Callable[[], Awaitable[None]]) -> None:
    job.transcript.site_url = site.url
    composer = Composer(tab.link, tab.page, site, job.shielded)
    sender = Sender(tab, composer, site, job)
    capture = Capture(tab, site, job)
    blank_url = site.url
    try:
        await open_conversation(tab, composer, site, job)
        if job.conversation is None or job.conversation.url is None:
            blank_url = tab.page.state.url
        await sender.send(pace)
        await capture.run()
        await collect_images(tab, site, job, capture.announced_images)
        remark_on_page(tab, job)
    except trio.Cancelled:
        await stop_generation(tab, capture, site, job)
        raise
    except ChatError as error:
        # At a wall we touch nothing. After another failure the site may still be generating.
        if tab.page.state.busy and not isinstance(error, AuthRequired):
            await stop_generation(tab, capture, site, job)
        raise
    finally:
        tab.tap.gate.shut()
        capture.weigh_evidence_of_sending()
        remark_on_prompt(tab, job)
        remark_on_model(job, sender.choices.model)
        await _tidy(tab, composer, site, job, files=job.sent != "yes" and sender.uploads.count > 0)
        _note_conversation(tab, site, job, blank_url)


async def list_models(tab: Tab, site: Site, job: Job) -> list[Model]:
    composer = Composer(tab.link, tab.page, site, job.shielded)
    try:
        await open_conversation(tab, composer, site, job)
        items = await Choices(tab, site, job).models() if site.models else []
    finally:
        await _tidy(tab, composer, site, job, files=False)
    return [Model(item.name, item.selected, not item.locked) for item in items]


async def _tidy(tab: Tab, composer: Composer, site: Site, job: Job, *, files: bool) -> None:
    draft_is_back = False
    with job.shielded(TIDY_LIMIT_S):
        with suppress(ChatError, CdpError):
            if files and not await tab.page.call("removeFiles"):
                await composer.clear()
                await reload(tab, site)  # The one sure way to be rid of them.
        with suppress(ChatError, CdpError):
            draft_is_back = await composer.tidy()
        with suppress(ChatError, CdpError):
            await tab.page.call("rest")
    if composer.draft and draft_is_back:
        job.transcript.warn(
            "DRAFT_SET_ASIDE", "The message box held a draft. It was not sent, and is back there."
        )
    elif composer.draft:
        job.transcript.warn(
            "DRAFT_LOST",
            "The message box held a draft. It was not sent, but could not be put back.",
        )


def _note_conversation(tab: Tab, site: Site, job: Job, blank_url: str) -> None:
    known = job.conversation or Conversation()
    state = tab.page.state
    if job.sent == "no":
        if tab.tap.gate.withheld and known.url:  # The page shows a message that never went.
            job.conversation = Conversation(known.url, model=known.model)
        return
    has_own_address = (
        state.url not in ("", blank_url, site.url)
        and state.wall is None
        and not path_matches(state.url, site.provisional_paths)
    )
    url = job.transcript.conversation_url or known.url or (state.url if has_own_address else None)
    # Opened again, a temporary chat is gone, or carries on as an ordinary one.
    job.transcript.conversation_url = url = None if job.temporary else url
    model = job.wishes.model or known.model
    job.conversation = Conversation(url, state.document, state.url, job.temporary, model)
