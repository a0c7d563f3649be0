import pytest

import cdpchat
from tests.selection import matrix

from .sketch import HOOKS, Sketch
from .support import Way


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


@pytest.fixture
def sketch(standin_server, site_file):
    site_file("sketch", url=Sketch.url, settle_s=0, min_interval_s=0, page=HOOKS)
    with standin_server.mount(Sketch()) as site:
        yield site
