"""The files that a chat generated for an answer."""

import mimetypes
from contextlib import suppress
from functools import partial

from cdpchat.answer import File
from cdpchat.browser.downloads import take_download
from cdpchat.browser.tab import Tab
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import SiteChanged
from cdpchat_drivers.site import Site

CARDS_SHOW_S = 3.0
VIEWER_OPENS_S = 5.0
MAX_FILES = 20
MAX_BYTES = 100 * 2**20  # Of all of an answer's files.


async def collect_files(tab: Tab, site: Site, transcript: Transcript) -> None:
    """Press each card's download control, and take what the page gets: we make no request."""
    if not site.page.file:
        return
    watcher = tab.page.watcher
    with suppress(SiteChanged):
        names = await watcher.file_cards(len(transcript.files_made), CARDS_SHOW_S)
        transcript.files_made += names[len(transcript.files_made) :]
        for index, name in enumerate(names[:MAX_FILES]):
            room = MAX_BYTES - sum(len(file.data) for file in transcript.files)
            press = partial(watcher.press_download, index, VIEWER_OPENS_S)
            got = await take_download(tab.link, await watcher.download_catcher(), press, room)
            await watcher.close_viewer()
            tab.link.trace("files: number %d %s", index + 1, "came" if got else "did not come")
            if got:
                called = _as_text(got.name or name)
                transcript.files.append(File(called, _media_type(called, got.media_type), got.data))


def _as_text(name: str) -> str:
    return name[:255].encode(errors="replace").decode()


def _media_type(name: str, declared: str) -> str:
    unknown = "application/octet-stream"
    kind = declared.partition(";")[0].strip().lower() or unknown
    return kind if kind != unknown else mimetypes.guess_type(name)[0] or unknown
