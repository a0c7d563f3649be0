import pytest

import cdpchat
from tests.library.conftest import chat
from tests.standins.catalog import NAMES
from tests.standins.link import Link

__all__ = ["chat"]


@pytest.fixture(params=NAMES)
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def link(nursery, chromium):
    return await nursery.start(Link(chromium).serve)


@pytest.fixture
async def linked(link, home):
    async with cdpchat.connect(cdp_url=link.cdp_url, home=home) as client:
        yield client
