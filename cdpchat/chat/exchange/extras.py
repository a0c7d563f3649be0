"""What comes with an answer's text: its images, and remarks on what may be missing from it."""

import base64
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from cdpchat.answer import Image
from cdpchat.browser.picker import Item
from cdpchat.browser.tab import Tab
from cdpchat.cdp import CommandError, page
from cdpchat.chat.exchange.choosing import words_of
from cdpchat.chat.job import Job
from cdpchat.errors import SiteChanged
from cdpchat_drivers.events import Served, Source, SourcesUpdate
from cdpchat_drivers.site import Site
from cdpchat_policy.decoding import media_type

IMAGES_LOAD_S = 30.0
MAX_IMAGES = 16
MAX_IMAGE_BYTES = 25 * 2**20


async def collect_images(tab: Tab, site: Site, job: Job, announced: int) -> None:
    """From the browser's own copy of what the page loaded: we make no request."""
    if not site.page.image and not announced:
        return

    def all_loaded() -> bool:
        state = tab.page.state
        return announced <= len(state.images) and state.images_loaded

    await tab.link.until(all_loaded, IMAGES_LOAD_S if site.page.image else 0)
    urls = tab.page.state.images
    for url in urls[:MAX_IMAGES]:
        data = await _image_bytes(tab, url)
        if (kind := media_type(data)) and len(data) <= MAX_IMAGE_BYTES:
            address = url if url.startswith("http") else None
            job.transcript.images.append(Image(kind, data, address))
    if (missing := max(announced, len(urls)) - len(job.transcript.images)) > 0:
        job.transcript.warn(
            "IMAGE_NOT_CAPTURED", f"Images that could not be read: {missing}. See the conversation."
        )


async def _image_bytes(tab: Tab, url: str) -> bytes:
    if not url.startswith("data:"):
        with suppress(CommandError):
            frame = tab.link.session.target_id
            reply = await tab.link.execute(page.GetResourceContent(frame_id=frame, url=url))
            if reply.base64_encoded and reply.content:
                return base64.b64decode(reply.content)
    with suppress(SiteChanged, ValueError):
        header, _, content = (await tab.page.call("imageData", url)).partition(",")
        return base64.b64decode(content) if header.endswith("base64") else unquote_to_bytes(content)
    return b""


async def complete_sources(tab: Tab, job: Job, *, from_wire: bool) -> None:
    """For an answer that was read from the page."""
    page, sources = tab.page, list(job.transcript.sources)
    with suppress(SiteChanged):
        listed = await page.call("reportSources") if page.state.report or not from_wire else ()
        for title, url in listed:
            if all(source.url != url for source in sources):
                index = max((source.index for source in sources), default=0) + 1
                sources.append(Source(index, title or url, url))
        job.transcript.apply(SourcesUpdate(sources))
        if not from_wire and await page.call("foldsSources"):
            job.transcript.warn(
                "SOURCES_INCOMPLETE", "The page folds some sources away, and those are missing."
            )


def remark_on_page(tab: Tab, job: Job) -> None:
    state = tab.page.state
    if state.model and not job.transcript.served:
        job.transcript.apply(Served(state.model))
    if state.notice:
        job.transcript.warn("SITE_NOTICE", f"The site shows a notice: {state.notice!r}")
    if state.report:
        job.transcript.warnings.pop("REPORT_NOT_CAPTURED", None)
    elif state.elsewhere:
        job.transcript.warn(
            "REPORT_NOT_CAPTURED",
            "Part of this answer, such as a report, lies outside its text or waits for you. "
            f"See {job.conversation_url or state.url}",
        )


def remark_on_prompt(tab: Tab, job: Job) -> None:
    gate = tab.tap.gate
    if gate.intent and gate.prompt_altered:
        went, meant = gate.asked.prompt or "", gate.intent.prompt
        job.transcript.warn(
            "PROMPT_ALTERED",
            f"The site changed the prompt as it sent it ({len(meant):,} characters became "
            f"{len(went):,}).",
        )


def remark_on_model(job: Job, picked: Item | None) -> None:
    served, wanted = job.transcript.served, job.wishes.model
    if served and _was_swapped(served, picked):
        job.transcript.warn_of_substitution(served, wanted or served.requested)


def _was_swapped(served: Served, picked: Item | None) -> bool:
    """Like is compared with like: a menu's label says little about an id on the wire."""
    if served.requested:
        return served.requested not in (served.id, served.model)
    if picked is None:
        return False
    if picked.id and served.id:
        return served.id not in picked.id
    label, name = set(words_of(picked.name)), set(words_of(served.model))
    return " " in served.model and not (label <= name or name <= label)
