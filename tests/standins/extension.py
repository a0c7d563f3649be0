"""A real Chromium that is reached only through our extension."""

from contextlib import contextmanager, suppress

import trio

from cdpchat.cdp import CdpError
from cdpchat.extension.installation import install
from cdpchat.extension.link import ExtensionEndpoint
from cdpchat.extension.places import Places
from cdpchat.settings.home import Home

from .chromium import LEAN, launch_chromium
from .waiting import patiently


@contextmanager
def with_extension(server, home, profile, *, port=False, desktop=None, others=()):
    """Install it in `home`, select it there, and start the browser. `others` are loaded too."""
    places = Places(Home.locate(home))
    install(places, [profile], usual=False)
    (home / "config.toml").write_text("extension = true\n")
    flags = [*LEAN, f"--load-extension={','.join(map(str, [places.folder, *others]))}"]
    with launch_chromium(server, desktop, flags, profile=profile, port=port) as browser:
        yield browser


def open_link(home):
    return ExtensionEndpoint(Places(Home.locate(home))).open()


async def linked(home):
    with patiently("the extension's host"):
        while True:
            with suppress(CdpError):
                async with open_link(home):
                    return
            await trio.sleep(0.05)
