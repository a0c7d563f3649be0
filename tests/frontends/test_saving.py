"""What `--output-dir` makes of the names that a site gives its files."""

from pathlib import Path

import pytest

from cdpchat import Answer, File
from cdpchat.cli.saving import save_outputs


def save(folder, *files):
    made = [File(name, "text/plain", data) for name, data in files]
    answer = Answer(state="complete", text="", provider="site", capture="wire", files=made)
    return [Path(each["path"]) for each in save_outputs(answer, folder)["files"]]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("marés 日本.csv", "marés 日本.csv"),
        ("../../up.txt", "up.txt"),
        ("/etc/absolute", "absolute"),
        ("C:\\Users\\me\\win.txt", "win.txt"),
        ("..", "file"),
        ("", "file"),
        (".envrc", "envrc"),
        ("CON.txt", "CON_.txt"),
        ("a:b?.txt", "b_.txt"),
        ("evil\x1b[2J\u202etxt.exe\n", "evil[2Jtxt.exe"),
        ("é" * 400 + ".csv", "é" * 75 + ".csv"),
    ],
)
def test_a_name_cannot_leave_the_folder(tmp_path, name, saved):
    assert save(tmp_path, (name, b"data")) == [tmp_path / saved]
    assert (tmp_path / saved).read_bytes() == b"data"


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    (tmp_path / "a-2.txt").mkdir()

    paths = save(tmp_path, ("a.txt", b"one"), ("a.txt", b"two"), ("a.txt", b"one"))

    assert [path.name for path in paths] == ["a-3.txt", "a-4.txt", "a-3.txt"]
    assert (tmp_path / "a.txt").read_text() == "mine"


def test_a_link_in_the_folder_is_not_followed(tmp_path):
    (folder := tmp_path / "out").mkdir()
    try:
        (folder / "a.txt").symlink_to(tmp_path / "outside")
    except OSError:
        pytest.skip("this account may not make links")
    assert save(folder, ("a.txt", b"one")) == [folder / "a-2.txt"]
    assert not (tmp_path / "outside").exists()
