import sys
from pathlib import Path

import pytest

from cdpchat.browser import find
from cdpchat.browser.find import candidates, find_chrome
from cdpchat.errors import CdpUnavailable

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs programs with no suffix")


def install(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


@pytest.fixture
def pretend(monkeypatch, tmp_path):
    """Search as on that platform, but find nothing outside this test's folder."""

    def as_on(platform, **environ):
        places = [
            place
            for place in candidates(platform, environ)
            if place.startswith(str(tmp_path)) or Path(place).name == place
        ]
        monkeypatch.setattr(find, "candidates", lambda *_: places)

    monkeypatch.setenv("PATH", str(tmp_path))
    return as_on


@posix
def test_linux_takes_the_best_installed(pretend, tmp_path):
    pretend("linux")
    for name in ("brave-browser", "microsoft-edge", "chromium", "google-chrome"):
        best = install(tmp_path / name)
        assert find_chrome() == best


@posix
def test_macos_takes_the_best_installed(pretend, tmp_path):
    pretend("darwin", HOME=str(tmp_path))
    for name in ("Brave Browser", "Microsoft Edge", "Chromium", "Google Chrome"):
        best = install(tmp_path / f"Applications/{name}.app/Contents/MacOS/{name}")
        assert find_chrome() == best


def test_windows_takes_the_best_installed(pretend, tmp_path):
    roots = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
    pretend("win32", **{name: str(tmp_path / name) for name in roots})
    for path in (
        "PROGRAMFILES/BraveSoftware/Brave-Browser/Application/brave.exe",
        "PROGRAMFILES(X86)/Microsoft/Edge/Application/msedge.exe",
        "LOCALAPPDATA/Chromium/Application/chrome.exe",
        "LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
    ):
        best = install(tmp_path / path)
        assert find_chrome() == best


@pytest.mark.parametrize(
    ("platform", "path"),
    [
        ("linux", "/opt/google/chrome/chrome"),
        ("darwin", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("win32", "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_usual_places_are_tried_with_no_environment(platform, path):
    assert Path(path) in map(Path, candidates(platform, {}))


def test_none_installed(pretend):
    pretend("linux")
    with pytest.raises(CdpUnavailable, match="Install one, or set CDPCHAT_CHROME"):
        find_chrome()


@posix
@pytest.mark.parametrize("configured", ["Mine", "~/Mine.app", "./Mine.app/Contents/MacOS/Mine"])
def test_configured_command_bundle_or_path(monkeypatch, tmp_path, configured):
    program = install(tmp_path / "Mine.app/Contents/MacOS/Mine")
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert find_chrome(configured) == program


@pytest.mark.parametrize("name", ["absent", "folder", "notes.txt"])
def test_wrong_setting_never_falls_back_to_another_browser(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(CdpUnavailable, match="which is not a program"):
        find_chrome(str(tmp_path / name))
