import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory. Call it to write a file there."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)

    def write(name, content=""):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
