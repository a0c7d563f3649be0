"""What the contract tests share."""

import struct
import zlib

import pytest
from attrs import frozen

from tests.selection import CAPTURES, SITES, cases
from tests.standins import File, StandIn

WAYS = {f"{name}-{capture}": (name, capture) for capture in CAPTURES for name in SITES}

core = pytest.mark.core


def every_way(*default):
    """Run a test on these ways by default, as "claude-page", and on the others with --all."""
    return cases("way", WAYS, default)


def by_wire(*default):
    """For what only a stream can tell, and for what happens before anything is read.

    The test runs on these sites by default, and on the others with --all.
    """
    ways = {id: way for id, way in WAYS.items() if way[1] == "wire"}
    return cases("way", ways, [f"{name}-wire" for name in default])


@frozen
class Way:
    """A stand-in, and how cdpchat is to read it."""

    site: StandIn
    capture: str
    _site_file: object

    def configure(self, *, shipped_settle=False, **settings):
        """Write the site file, before the first turn."""
        if not shipped_settle:
            settings["settle_s"] = 0
        self._site_file(self.site.name, min_interval_s=0, capture=self.capture, **settings)


def needs(site, feature):
    if not getattr(site.features, feature):
        pytest.skip(f"the site has no {feature}")


def shows(way, what):
    """Whether the stream or the page, whichever is read, has the `reasoning` or the `sources`."""
    return way.capture == "wire" or getattr(way.site.features, f"page_has_{what}")


def other_model(site):
    """The last model that can be chosen, which is in a submenu if the site has one."""
    return [model for model in site.models if not model.locked][-1]


def assert_nothing_sent(site, error, code):
    assert (error.code, error.sent) == (code, "no"), error.message
    assert (site.prompts, site.stray_presses) == ([], [])


def png(shade, side=256):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    rows = (b"\0" + bytes([shade]) * side) * side
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


# Some sites put a text file inside the send, so a test that holds an upload uses a picture.
NORTH = File("diagram-north.png", png(40))
SOUTH = File("diagram-south.png", png(200))
NOTES = File("notes.txt", "Größe: 3 m\nHeight: 日本語\n".encode())
