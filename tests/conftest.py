from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "pytester",
    "tests.standins.fixtures",
    "tests.frontends.fixtures",
    "tests.selection",
    "tests.watchdog",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CAPTURES = Path(__file__).parents[2] / "shared" / "captures"
MARKERS = {
    "matrix": "a case that only widens the matrix; it runs with --all, or when it is named",
    "large_install": "needs a large install; it runs only with --all",
    "core": "a contract test that has to run by default on every site, by wire and by page",
    "quick": "runs with --quick although it starts a browser or a process",
    "lengthy": "takes long; --quick leaves it out, and the watchdog gives it longer",
}


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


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
