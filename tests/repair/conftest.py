import pytest

from tests.library.conftest import chat, watchdog
from tests.selection import SITES

__all__ = ["chat", "watchdog"]


@pytest.fixture(params=SITES)
def site(request):
    return request.getfixturevalue(request.param)
