import pytest

from tests.library.conftest import chat
from tests.selection import SITES

__all__ = ["chat"]


@pytest.fixture(params=SITES)
def site(request):
    return request.getfixturevalue(request.param)
