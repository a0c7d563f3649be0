"""One exchange with a site, in its tab: open the conversation, send, capture, clear up."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from cdpchat.browser.composer import Composer
from cdpchat.browser.responses import path_matches
from cdpchat.browser.tab import Tab
from cdpchat.cdp import CdpError
from cdpchat.chat.exchange.capture import Capture
from cdpchat.chat.exchange.opening import open_conversation
from cdpchat.chat.exchange.sending import send
from cdpchat.chat.exchange.stopping import stop_generation
from cdpchat.chat.job import Conversation, Job
from cdpchat.errors import AuthRequired, ChatError
from cdpchat_drivers.site import Site

TIDY_LIMIT_S = 5.0


async def exchange(tab: Tab, site: Site, job: Job, pace: Callable[[], Awaitable[None]]) -> None:
    job.transcript.site_url = site.url
    composer = Composer(tab.link, tab.page, site, job.shielded)
    capture = Capture(tab, site, job)
    blank_url = site.url
    try:
        await open_conversation(tab, composer, site, job)
        if job.conversation is None or job.conversation.url is None:
            blank_url = tab.page.state.url
        await pace()
        await send(tab, composer, site, job)
        await capture.run()
    except trio.Cancelled:
        await stop_generation(tab, capture, site, job)
        raise
    except ChatError as error:
        # At a wall we touch nothing. After another failure the site may still be generating.
        if tab.page.state.busy and not isinstance(error, AuthRequired):
            await stop_generation(tab, capture, site, job)
        raise
    finally:
        tab.tap.gate = "shut"
        capture.weigh_evidence_of_sending()
        await _tidy(tab, composer, job)
        _note_conversation(tab, site, job, blank_url)


async def _tidy(tab: Tab, composer: Composer, job: Job) -> None:
    draft_is_back = False
    with job.shielded(TIDY_LIMIT_S):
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
    known_url = job.conversation.url if job.conversation else None
    state = tab.page.state
    if job.sent == "no":
        if tab.tap.withheld and known_url:  # The page shows a message that never went: reload it.
            job.conversation = Conversation(known_url)
        return
    has_own_address = (
        state.url not in ("", blank_url, site.url)
        and state.wall is None
        and not path_matches(state.url, site.provisional_paths)
    )
    url = job.transcript.conversation_url or known_url or (state.url if has_own_address else None)
    job.transcript.conversation_url = url
    job.conversation = Conversation(url, state.document, state.url)
