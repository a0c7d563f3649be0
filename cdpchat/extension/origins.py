"""The origins in which the extension lets us work: each site's, and those of its sign-in."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from cdpchat import demo
from cdpchat.errors import InvalidRequest
from cdpchat.extension.places import Places
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site, site_names

GUEST_FOR_S = 3600  # In case the process that is learning it is killed.


def allowed_origins(home: Home) -> list[str]:
    addresses = []
    for name in set(site_names(home)) - {demo.NAME}:
        with suppress(InvalidRequest):  # A broken file spoils only its own site.
            site = load_site(home, name)
            addresses += [site.url, *site.walls.sign_in_at]
    for note in Places(home).guests_dir.glob("*"):
        with suppress(OSError):
            if time.time() - note.stat().st_mtime < GUEST_FOR_S:
                addresses.append(os.fsdecode(note.read_bytes()))
    return sorted({origin for address in addresses for origin in _origins(address)})


@contextmanager
def as_guest(home: Home, url: str) -> Iterator[None]:
    """Allow a site that has no file yet, for the block."""
    parts, note = urlsplit(url), Places(home).guests_dir / secrets.token_hex(8)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_bytes(os.fsencode(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"))
    try:
        yield
    finally:
        note.unlink(missing_ok=True)


def _origins(address: str) -> list[str]:
    """A site may lead on to its name with or without www, and to https."""
    parts = urlsplit(address)
    host = parts.netloc.rpartition("@")[2].removeprefix("www.")
    schemes = {parts.scheme, "https"} if parts.scheme in ("http", "https") else ()
    return [f"{scheme}://{www}{host}" for scheme in schemes for www in ("", "www.")]
