"""A Chromium that has the extension, as `cdpchat extension install` leaves it to be loaded."""

from contextlib import ExitStack

import pytest
import trio

import cdpchat
from tests.contract.conftest import ask, on_disk, site, way
from tests.standins.extension import linked, with_extension

__all__ = ["ask", "on_disk", "site", "way"]


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """The browsers' folders, in which the host is registered, are the test's own."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / "user"


@pytest.fixture
def start(standin_server, home, tmp_path):
    """Starts the browser, again if it has been stopped. Only a test's own view needs a port."""
    with ExitStack() as stack:

        async def start(**options):
            await trio.to_thread.run_sync(stack.close)
            launching = with_extension(standin_server, home, tmp_path / "profile", **options)
            browser = stack.enter_context(launching)
            await linked(home)
            return browser

        start.stop = stack.close
        yield start


@pytest.fixture
async def chat(start, home):
    await start()
    async with cdpchat.connect(home=home) as client:
        yield client
