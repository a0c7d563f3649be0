"""The logic behind Install.bat and Uninstall.bat, which runs on any system."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
BATCH_FILES = ["Install.bat", "Uninstall.bat", "installer/start.bat"]
# Read before a test's own account hides them.
PATH = os.environ["PATH"]
CHROME = os.environ.get("CDPCHAT_CHROME", "")


def run(source, *arguments, typed=""):
    """-S hides every installed package."""
    command = [sys.executable, "-I", "-S", "-X", "utf8", source / "installer/installer.py"]
    done = subprocess.run(
        [*command, *arguments], input=typed, capture_output=True, encoding="utf-8", timeout=900
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def folder(user):
    return user / "AppData/Local/Programs/cdpchat"


@pytest.mark.parametrize("name", BATCH_FILES)
def test_a_batch_file_is_ascii_with_crlf(name):
    data = (CHECKOUT / name).read_bytes()
    assert data.isascii()
    assert data.count(b"\n") == data.count(b"\r\n")


def test_a_folder_with_other_files_is_neither_used_nor_deleted(folder):
    folder.mkdir(parents=True)
    (folder / "thesis.txt").touch()
    refused = run(CHECKOUT, "install", "--yes")
    assert (refused.returncode, "holds other files" in refused.stdout) == (1, True)
    assert "not installed" in run(CHECKOUT, "uninstall", "--yes").stdout
    assert [path.name for path in folder.iterdir()] == ["thesis.txt"]


def test_a_broken_installation_is_removed_only_on_a_yes(folder):
    (folder / "venv").mkdir(parents=True)
    (folder / "cdpchat-installed.txt").touch()
    for typed in ("", "\n", "n\n"):
        assert "Nothing was changed" in run(CHECKOUT, "uninstall", typed=typed).stdout
    assert run(CHECKOUT, "uninstall", typed="y\n").returncode == 0
    assert list(folder.parent.iterdir()) == []


@pytest.fixture
def pip_settings(monkeypatch):
    """Keeps pip's index, which the test's own account would hide."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    for key, _, value in (line.partition("=") for line in listed.splitlines()):
        monkeypatch.setenv("PIP_" + key.split(".")[-1].upper().replace("-", "_"), value.strip("'"))


@pytest.mark.large_install
def test_a_real_installation(pip_settings, attached, user, folder, config, ours, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    monkeypatch.setenv("CDPCHAT_CHROME", CHROME)
    download = user / "Downloads/cdpchat (1) [new]"
    shutil.copytree(CHECKOUT, download, ignore=shutil.ignore_patterns(".*", "tests"))
    cursor = config("cursor", "{}")
    ours.profile_dir.mkdir(parents=True)

    installed = run(download, "install", "--yes")
    assert installed.returncode == 0, installed.stdout + installed.stderr
    assert "stand-in" in installed.stdout.split("2 of 3")[1].split("\n", 1)[1]
    shutil.rmtree(download)
    command = json.loads(cursor.read())["mcpServers"]["cdpchat"]["command"]
    assert Path(command).is_relative_to(folder)
    subprocess.run([command, "register", "codex"], check=True, timeout=60)

    kept = shutil.copytree(folder, user / "kept", symlinks=True)
    assert run(folder, "uninstall", "--yes").returncode == 0
    assert (cursor.read(), config("codex").read()) == (b"{}", b"")
    assert (folder.exists(), ours.profile_dir.exists()) == (False, True)
    assert list((user / "Desktop").iterdir()) == []

    kept.rename(folder)
    assert run(folder, "uninstall", typed="y\ny\n").returncode == 0
    assert (folder.exists(), ours.profile_dir.exists()) == (False, False)
