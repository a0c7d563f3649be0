"""Stopping the site. Dropping the connection would not: the generation runs on its servers."""

from contextlib import suppress

from cdpchat.browser.tab import Tab
from cdpchat.cdp import CdpError
from cdpchat.chat.exchange.capture import Capture
from cdpchat.chat.job import Job
from cdpchat.errors import ChatError
from cdpchat_drivers.site import Site

CONTROL_APPEARS_S = 5.0
SITE_REACTS_S = 3.0


async def stop_generation(tab: Tab, capture: Capture, site: Site, job: Job) -> None:
    tab.tap.gate.shut()  # A send that has yet to leave the browser never will.
    if job.sent == "no":
        return
    stopped, job.stopping = False, True
    with job.shielded(CONTROL_APPEARS_S + SITE_REACTS_S + 1), suppress(ChatError, CdpError):
        await job.save()  # Or, were we killed, what the stop leaves could pass for the whole.
        stopped = not capture.strayed and await _press_stop(tab, capture, site)
        await capture.catch_up()
    if not stopped:
        job.transcript.warn_of_unconfirmed_stop()


async def _press_stop(tab: Tab, capture: Capture, site: Site) -> bool:
    def pressed() -> bool:
        return tab.page.state.stop_pressed

    if capture.generation_is_over():
        return True
    await tab.page.refresh("stop")
    patience = CONTROL_APPEARS_S if site.page.stop else 0
    await tab.link.until(lambda: pressed() or capture.generation_is_over(), patience)
    if not pressed():
        return capture.generation_is_over(waited=True)
    return await tab.link.until(lambda: capture.generation_is_over(pressed=True), SITE_REACTS_S)
