"""A test that never ends fails, and the run goes on.

This cannot be an autouse fixture: pytest-trio runs only the async fixtures that a test names.
"""

import functools
import inspect

import pytest
import trio

LIMIT_S = 180
LENGTHY_LIMIT_S = 1200


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    on_mock_clock = any(name.endswith("clock") for name in item.fixturenames)
    if inspect.iscoroutinefunction(item.obj) and not on_mock_clock:
        lengthy = any(map(item.get_closest_marker, ("lengthy", "matrix", "large_install")))
        item.obj = _within(LENGTHY_LIMIT_S if lengthy else LIMIT_S, item.obj)


def _within(seconds, test):
    @functools.wraps(test)
    async def watched(*arguments, **fixtures):
        with trio.fail_after(seconds):
            await test(*arguments, **fixtures)

    return watched
