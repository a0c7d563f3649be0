"""run.py as a real process, in a checkout of its own, with a pip and an apt that take notes."""

import os
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are sh scripts")

PYTHON = """
case "$*" in
*"pip install"*)
    echo "$*" >>pip.log
    echo chatter
    read -r stolen
    if [ -p gate ]; then echo installing; read -r open <gate; fi
    [ ! -e broken ];;
*find_chrome*) [ -e chrome ] && printf %s "$PWD/chrome" >"$3";;
tools/*) echo "$*";;
esac
"""


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Checkout:
    def __init__(self, root):
        self.root = root
        self.bin = root / ".venv" / "bin"
        self.system = root / "system"
        script(self.bin / "python", PYTHON)
        script(self.bin / "cdpchat", 'read -r line; echo "$$|$PWD|$line|$#|$*"; exit 3')
        for name in ("run.py", "pyproject.toml", "constraints.txt"):
            shutil.copy(run.ROOT / name, root)
        for name in ("ruff", "mypy", "lint-imports", "pytest"):
            script(self.bin / name, f'echo {name} "$@"')
        for name in ("node", "npm", "Xvfb", "openbox", "xdotool", "xclip"):
            script(self.system / name, "")
        (root / "chrome").touch()

    def start(self, *args):
        return subprocess.Popen(
            [sys.executable, self.root / "run.py", *args],
            cwd=self.system,
            env={"PATH": str(self.system)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *args):
        process = self.start(*args)
        self.out, self.err = process.communicate("piped\n", timeout=60)
        self.pid = process.pid
        return process.returncode

    def installs(self):
        lines = (self.root / "pip.log").read_text().splitlines()
        return [line for line in lines if "--editable" in line]

    def hold_in_pip(self):
        os.mkfifo(self.root / "gate")
        process = self.start("status")
        assert "installing\n" in process.stderr
        # Until it waits for pip, it is still inside Popen, and has no child that it could end.
        while psutil.Process(process.pid).status() != psutil.STATUS_SLEEPING:
            os.sched_yield()
        return process


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve())


def test_cdpchat_takes_over_the_process_its_input_and_its_output(checkout):
    assert checkout.run("ask", "demo", "two words") == 3
    assert checkout.out == f"{checkout.pid}|{checkout.system}|piped|3|ask demo two words\n"
    assert "chatter" in checkout.err
    checkout.run("ask", "demo")
    assert checkout.err == ""


def test_each_command_installs_what_it_needs_once(checkout):
    for args in (["status"], ["status"], ["test"], ["status"], ["test", "--all"], ["test"]):
        checkout.run(*args)
    assert [line.split()[-1] for line in checkout.installs()] == [".", ".[dev]", ".[bench,dev]"]


def test_changed_pins_install_again_but_changed_tool_settings_do_not(checkout):
    checkout.run("test")
    for name, addition, count in [
        ("pyproject.toml", "[tool.other]", 1),
        ("constraints.txt", "other==1", 2),
    ]:
        with (checkout.root / name).open("a") as file:
            print(addition, file=file)
        checkout.run("status")
        assert len(checkout.installs()) == count
    assert checkout.installs()[-1].endswith(".[dev]")


def test_failed_install_runs_nothing_and_is_tried_again(checkout):
    (checkout.root / "broken").touch()
    assert (checkout.run("status"), checkout.out) == (1, "")
    assert "pip failed" in checkout.err
    (checkout.root / "broken").unlink()
    assert checkout.run("status") == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_install_ends_pip_and_is_done_over(checkout, number):
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("a background job's children ignore this signal")
    process = checkout.hold_in_pip()
    process.send_signal(number)
    _, err = process.communicate(timeout=60)  # pip holds these pipes too.
    assert process.returncode == 128 + number
    assert "Traceback" not in err
    (checkout.root / "gate").unlink()
    assert checkout.run("status") == 3
    assert "--force-reinstall" in checkout.installs()[-1]


def test_two_at_once_install_once(checkout):
    first = checkout.hold_in_pip()
    second = checkout.start("status")
    assert "waiting" in second.stderr.readline()
    with (checkout.root / "gate").open("w"):
        (checkout.root / "gate").unlink()
    for process in (first, second):
        process.communicate(timeout=60)
        assert process.returncode == 3
    assert len(checkout.installs()) == 1


MYPY = [f"mypy --platform={each} --cache-dir=.mypy_cache/{each}" for each in run.PLATFORMS]


def test_every_check_runs_and_any_failure_fails(checkout):
    assert checkout.run("test", "--all", "-k", "cdp") == 0
    assert checkout.out.splitlines() == [
        "ruff check",
        "ruff format --check",
        *MYPY,
        "lint-imports",
        "tools/check_javascript.py",
        f"pytest -n {run.count_workers(quick=False)} --dist worksteal --all -k cdp",
    ]
    script(checkout.bin / "mypy", "exit 1")
    assert checkout.run("test") == 1
    assert "pytest" in checkout.out
    assert "FAILED: mypy" in checkout.err


def test_quick_runs_the_linters_too_and_installs_no_more(checkout):
    assert checkout.run("test", "--quick") == 0
    *linters, tests = checkout.out.splitlines()
    assert linters == [
        "ruff check",
        "ruff format --check",
        *MYPY,
        "lint-imports",
        "tools/check_javascript.py",
    ]
    assert tests == f"pytest -n {run.count_workers(quick=True)} --dist worksteal --quick"
    assert [line.split()[-1] for line in checkout.installs()] == [".[dev]"]


def test_quick_with_all_is_refused_before_anything_is_installed(checkout):
    assert (checkout.run("test", "--all", "--quick"), checkout.out) == (2, "")
    assert "--quick and --all exclude each other" in checkout.err
    assert not (checkout.root / "pip.log").exists()


@pytest.mark.parametrize(
    ("cores", "quick", "default"), [(None, 1, 3), (2, 2, 4), (4, 4, 6), (64, 4, 8)]
)
def test_the_workers_follow_the_cores_up_to_a_limit(monkeypatch, cores, quick, default):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert (run.count_workers(quick=True), run.count_workers(quick=False)) == (quick, default)


def test_missing_programs_are_named_in_one_command(checkout):
    script(checkout.system / "brew", "exit 1")
    for path in ("chrome", "system/node", "system/npm"):
        (checkout.root / path).unlink()
    assert (checkout.run("test"), checkout.out) == (1, "")
    assert "    brew install google-chrome node\n" in checkout.err
    assert checkout.run("ask", "demo") == 3
    assert "    brew install google-chrome\n" in checkout.err
    assert (checkout.run("mcp"), checkout.err) == (3, "")


@pytest.mark.parametrize("uid", [0, 1000])
def test_apt_is_run_only_as_root(tmp_path, monkeypatch, capfd, uid):
    script(tmp_path / "apt-get", 'echo "ran: $*"')
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    assert run.provide(["chrome", "npm"]) == (uid == 0)
    out, err = capfd.readouterr()
    assert out == ""
    assert ("ran: " in err) == (uid == 0)
    assert ("sudo apt-get install -y chromium npm" in err) == (uid != 0)
    assert err.endswith(" chromium npm\n")


@pytest.mark.parametrize(
    ("command", "variable", "expected"),
    [
        ("ask perplexity Hi", "", True),
        ("login", "", True),
        ("ask perplexity Hi", "CDPCHAT_CDP_URL", False),
        ("ask demo Hi", "CDPCHAT_CDP_URL", True),
        ("ask demo Hi", "CDPCHAT_CHROME", False),
        ("ask --help", "", False),
        ("replay perplexity file", "", False),
        ("", "", False),
    ],
)
def test_which_commands_need_chrome(command, variable, expected):
    assert run.uses_chrome(command.split(), {variable: "set"}) == expected


def test_every_dependency_has_a_pin_that_suits_it():
    lines = (run.ROOT / "constraints.txt").read_text().splitlines()
    pins = {}
    for pin in (Requirement(line) for line in lines if not line.startswith("#")):
        (specifier,) = pin.specifier
        assert specifier.operator == "=="
        pins[canonicalize_name(pin.name)] = specifier.version
    project = tomllib.loads(Path(run.ROOT, "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert pins[canonicalize_name(needed.name)] in needed.specifier
