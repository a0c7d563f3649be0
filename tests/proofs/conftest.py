import pytest

from tests.library.conftest import chat, sketch

from .support import WAYS, Way

__all__ = ["chat", "sketch"]


@pytest.fixture(params=WAYS.values(), ids=list(WAYS))
def way(request, site_file, chromium):
    name, capture = request.param
    way = Way(request.getfixturevalue(name), capture, chromium)
    if name != "plain":
        site_file(name, min_interval_s=0, settle_s=0, capture=capture)
    return way


@pytest.fixture
def site(way):
    return way.site
