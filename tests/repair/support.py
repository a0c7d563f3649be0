"""What the repair tests share."""

from tests.selection import SITES, cases


def every_site(*default):
    """Run a test on these sites by default, and on the other shipped ones with --all."""
    return cases("site", {name: name for name in SITES}, default)
