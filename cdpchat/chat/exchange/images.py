"""The images that a site generated for an answer."""

import base64
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from cdpchat.answer import Image
from cdpchat.browser.tab import Tab
from cdpchat.cdp import CommandError, page
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import SiteChanged
from cdpchat_drivers.site import Site
from cdpchat_policy.decoding import media_type

IMAGES_LOAD_S = 30.0
MAX_IMAGES = 16
MAX_IMAGE_BYTES = 25 * 2**20


async def collect_images(tab: Tab, site: Site, transcript: Transcript, announced: int) -> None:
    """Take the answer's images from the browser's own copy of them: we make no request."""
    if not site.page.image and not announced:
        return

    def all_loaded() -> bool:
        state = tab.page.state
        return announced <= len(state.images) and state.images_loaded

    await tab.link.until(all_loaded, IMAGES_LOAD_S if site.page.image else 0)
    urls = tab.page.state.images
    images = [(url, await _image_bytes(tab, url)) for url in urls[:MAX_IMAGES]]
    add_images(transcript, images, max(announced, len(urls)))


def add_images(transcript: Transcript, images: list[tuple[str, bytes]], expected: int) -> None:
    """Keep those that could be read, each given by its address and its bytes."""
    for url, data in images[:MAX_IMAGES]:
        if (kind := media_type(data)) and len(data) <= MAX_IMAGE_BYTES:
            address = url if url.startswith("http") else None
            transcript.images.append(Image(kind, data, address))
    if (missing := expected - len(transcript.images)) > 0:
        transcript.warn(
            "IMAGE_NOT_CAPTURED", f"Images that could not be read: {missing}. See the conversation."
        )


def inlined(url: str) -> bytes:
    """What a data: address holds."""
    header, _, content = url.partition(",")
    with suppress(ValueError):
        if header.startswith("data:"):
            return (
                base64.b64decode(content)
                if header.endswith("base64")
                else unquote_to_bytes(content)
            )
    return b""


async def _image_bytes(tab: Tab, url: str) -> bytes:
    if not url.startswith("data:"):
        with suppress(CommandError):
            frame = tab.link.session.target_id
            reply = await tab.link.execute(page.GetResourceContent(frame_id=frame, url=url))
            if reply.base64_encoded and reply.content:
                return base64.b64decode(reply.content)
    with suppress(SiteChanged):
        return inlined(await tab.page.watcher.image_data(url))
    return b""
