"""The kit as pytest fixtures. The server and the browsers last for one worker's whole run."""

from functools import partial

import pytest
import trio

from .catalog import NAMES, standin_class
from .chromium import LEAN, launch_chromium
from .desktop import missing_programs, open_desktop
from .plain import Plain
from .server import serve
from .sitefile import write_site_file


@pytest.fixture(scope="session")
def standin_server():
    with serve() as server:
        yield server


@pytest.fixture(scope="session")
def _headless(standin_server):
    with launch_chromium(standin_server, flags=LEAN) as browser:
        yield browser


@pytest.fixture
def chromium(_headless, standin_server):
    yield _headless
    trio.run(_headless.reset, standin_server.origins)


@pytest.fixture
def cdp_url(chromium):
    return chromium.cdp_url


@pytest.fixture(scope="session")
def desktop():
    if missing := missing_programs():
        pytest.skip(f"a headed browser needs {', '.join(missing)}")
    with open_desktop() as desktop:
        yield desktop


@pytest.fixture(scope="session")
def _headed(standin_server, desktop):
    with launch_chromium(standin_server, desktop, LEAN) as browser:
        yield browser


@pytest.fixture
def headed_chromium(_headed, standin_server):
    yield _headed
    trio.run(_headed.reset, standin_server.origins)


@pytest.fixture
def site_file(home):
    """`site_file(NAME, key=value, page={...})` writes, or replaces, home/sites/NAME.toml."""
    return partial(write_site_file, home)


def _shipped_site(name):
    @pytest.fixture(name=name)
    def fixture(standin_server, site_file):
        """The stand-in, with the shipped driver's pauses switched off."""
        site_file(name, min_interval_s=0, settle_s=0)
        with standin_server.mount(standin_class(name)()) as site:
            yield site

    return fixture


globals().update({name: _shipped_site(name) for name in NAMES if name != Plain.name})


@pytest.fixture
def plain(standin_server, site_file):
    """The stand-in, declared as provider `plain` by the least that a site file needs."""
    with standin_server.mount(Plain()) as site:
        site_file("plain", url=site.url, min_interval_s=0, settle_s=0, page=site.hooks())
        yield site
