import zlib
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.standins.fixtures", "tests.frontends.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

COSTLY = {"standin_server", "cli", "spawn"}
CAPTURES = Path(__file__).parents[2] / "shared" / "captures"


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests")


def pytest_collection_modifyitems(config, items):
    """Without --all, a test that needs a browser or a process runs on just one of its cases."""
    if config.getoption("--all"):
        return
    left_out, cases = [], defaultdict(list)
    for item in items:
        if item.get_closest_marker("slow"):
            left_out.append(item)
        elif COSTLY.intersection(item.fixturenames):
            cases[item.nodeid.partition("[")[0]].append(item)
    for name, group in cases.items():
        del group[zlib.crc32(name.encode()) % len(group)]  # So that each site gets its share.
        left_out += group
    for item in left_out:
        item.add_marker(pytest.mark.skip(reason="run with --all"))


@pytest.fixture
def captures():
    """Other people's recordings of the real sites, which may not be committed."""
    if not CAPTURES.is_dir():
        pytest.skip("the recordings are not beside the checkout, in ../shared/captures")
    return CAPTURES


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own cdpchat home, and no browser of the user's to attach to."""
    path = tmp_path / "home"
    monkeypatch.setenv("CDPCHAT_HOME", str(path))
    monkeypatch.delenv("CDPCHAT_CDP_URL", raising=False)
    return path
