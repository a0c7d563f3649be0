"""Fill, read back, press. It presses again only with proof that the last try pressed nothing."""

import trio

from cdpchat.browser.composer import Composer
from cdpchat.browser.tab import Tab
from cdpchat.chat.exchange.opening import wait_for_composer
from cdpchat.chat.job import Job
from cdpchat.errors import InputRequired
from cdpchat_drivers.site import Site

MAX_TRIES = 5
CONTROL_APPEARS_S = 2.0
CONTROL_ENABLES_S = 10.0


async def send(tab: Tab, composer: Composer, site: Site, job: Job) -> None:
    job.enter("sending")
    tab.tap.gate = "shut"
    by_enter = not site.page.send
    await composer.fill(job.prompt)
    for _ in range(MAX_TRIES):
        await trio.lowlevel.checkpoint()  # The last moment at which a stop sends nothing.
        job.about_to_send()
        tab.tap.expect(job.prompt)
        outcome = await composer.press(job.prompt, by_enter=by_enter)
        if outcome == "pressed":
            job.enter("waiting")
            return
        tab.tap.gate = "shut"
        job.not_sent()
        await tab.page.refresh()
        if outcome == "no-control":
            by_enter = not await _wait_for_control(tab, site, job)
        else:
            await wait_for_composer(tab, site)
            await composer.fill(job.prompt)
    raise InputRequired(
        f"{site.name}: the page kept changing the message box. Look at the browser."
    )


async def _wait_for_control(tab: Tab, site: Site, job: Job) -> bool:
    if not await tab.link.until(lambda: tab.page.state.send != "missing", CONTROL_APPEARS_S):
        job.transcript.warn(
            "SELECTOR_DRIFT", "No send control was found (page.send), so Enter was used."
        )
        return False
    if not await tab.link.until(lambda: tab.page.state.send != "disabled", CONTROL_ENABLES_S):
        raise InputRequired(
            f"{site.name}: the send control stays disabled. The prompt may be too long."
        )
    return True
