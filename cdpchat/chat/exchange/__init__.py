"""One exchange with a site, in its tab: open the conversation, send, capture, clear up."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import trio
from attrs import evolve

from cdpchat.answer import Model
from cdpchat.browser.composer import Composer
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
from cdpchat.chat.exchange.whereabouts import TabMoved, Whereabouts
from cdpchat.chat.job import Job
from cdpchat.errors import AuthRequired, ChatError, SiteChanged
from cdpchat_drivers.site import Site

TIDY_LIMIT_S = 10.0


async def exchange(tab: Tab, site: Site, job: Job, pace: Callable[[], Awaitable[None]]) -> None:
    job.transcript.site_url = site.url
    composer = Composer(tab.link, tab.page, site, job.shielded)
    sender = Sender(tab, composer, site, job)
    capture = Capture(tab, site, job)
    lost = False
    try:
        await open_conversation(tab, composer, site, job)
        capture.whereabouts = where = Whereabouts(tab, site, job)
        await sender.send(where, pace)
        await capture.run(where)
        job.is_over = True
        if not capture.strayed:
            if site.page.image and not capture.last_look:
                with suppress(SiteChanged):
                    await tab.page.refresh()
            await collect_images(tab, site, job, capture.announced_images)
            remark_on_page(tab, job)
    except (CdpError, TabMoved):
        lost = True
        raise
    except trio.Cancelled:
        await stop_generation(tab, capture, site, job)
        unstopped = "STOP_UNCONFIRMED" in job.transcript.warnings
        lost = unstopped and (capture.strayed or tab.link.session.closed)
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
        files = job.sent != "yes" and sender.uploads.count > 0
        if (look := capture.last_look) and look.box_is_empty and not composer.draft:
            anchor = look.anchor
            with job.shielded(TIDY_LIMIT_S), suppress(ChatError, CdpError):
                await tab.page.rest()
        else:
            anchor = await _tidy(tab, composer, site, job, files=files, strayed=capture.strayed)
        if anchor and not capture.strayed:
            job.place = evolve(job.place, anchor=anchor)
        job.holds_tab = lost
        if job.sent != "no" and capture.whereabouts:
            capture.whereabouts.note(final=True)
        elif tab.tap.gate.withheld and job.conversation and job.conversation.url:
            # The page shows a message that never went, and has to be loaded again.
            job.conversation = evolve(job.conversation, document=None)


async def inspect(tab: Tab, site: Site, job: Job) -> list[Model]:
    """Open a new chat, and list its models. Nothing is sent."""
    composer = Composer(tab.link, tab.page, site, job.shielded)
    try:
        await open_conversation(tab, composer, site, job)
        items = await Choices(tab, site, job).models() if site.models else []
    finally:
        await _tidy(tab, composer, site, job, files=False, strayed=False)
    return [Model(item.name, item.selected, not item.locked) for item in items]


async def _tidy(
    tab: Tab, composer: Composer, site: Site, job: Job, *, files: bool, strayed: bool
) -> dict[str, Any] | None:
    """Leave the page as it was found. Returns the turn's anchor."""
    draft_is_back, anchor = False, None
    with job.shielded(TIDY_LIMIT_S):
        with suppress(ChatError, CdpError):
            if files and not strayed and not await tab.page.call("removeFiles"):
                await composer.clear()
                await reload(tab, site)  # The one sure way to be rid of them.
        with suppress(ChatError, CdpError):
            draft_is_back = not strayed and await composer.tidy()
        with suppress(ChatError, CdpError):
            anchor = await tab.page.call("rest")
    if composer.draft and draft_is_back:
        job.transcript.warn(
            "DRAFT_SET_ASIDE", "The message box held a draft. It was not sent, and is back there."
        )
    elif composer.draft:
        job.transcript.warn(
            "DRAFT_LOST",
            "The message box held a draft. It was not sent, but could not be put back.",
        )
    return anchor
