import pytest

from tests.library.conftest import chat

from .support import WAYS, Way

__all__ = ["chat"]


@pytest.fixture(params=WAYS.values(), ids=list(WAYS))
def way(request, site_file):
    name, capture = request.param
    way = Way(request.getfixturevalue(name), capture, site_file)
    way.configure()
    return way


@pytest.fixture
def site(way):
    return way.site


@pytest.fixture
def ask(chat, site):
    return lambda prompt, **options: chat.ask(site.name, prompt, **options)


@pytest.fixture
def on_disk(tmp_path):
    """Writes files out, and gives their paths."""

    def write(*files):
        for file in files:
            (tmp_path / file.name).write_bytes(file.data)
        return [tmp_path / file.name for file in files]

    return write
