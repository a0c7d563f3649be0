import pytest
import trio

import cdpchat
from tests.selection import matrix

from .support import Way


@pytest.fixture(autouse=True)
async def watchdog(nursery, request):
    """A turn that never ends fails its test, and the run goes on."""
    long = any(map(request.node.get_closest_marker, ("lengthy", "matrix", "large_install")))
    seconds = 600 if long else 60

    async def bark():
        await trio.sleep(seconds)
        raise TimeoutError(f"the test was still running after {seconds} s")

    nursery.start_soon(bark)


# With no `done` mark, each plain turn takes a second longer, so most tests leave it to --all.
@pytest.fixture(params=["wire", "page", matrix("plain")])
def way(request, site_file):
    site = request.getfixturevalue("plain" if request.param == "plain" else "perplexity")
    way = Way(request.param, site, site_file)
    way.configure()
    return way


@pytest.fixture
async def chat(cdp_url, home):
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client
