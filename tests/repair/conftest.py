import pytest

from tests.contract.support import SITES
from tests.library.conftest import chat, watchdog
from tests.library.support import slowly

__all__ = ["chat", "watchdog"]


@pytest.fixture(params=[name if name == "gemini" else slowly(name) for name in SITES])
def site(request):
    return request.getfixturevalue(request.param)
