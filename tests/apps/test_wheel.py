"""The wheel holds all that cdpchat needs, and declares the rest."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from .environments import install, program

CHECKOUT = Path(__file__).parents[2]


def with_our_dependencies(environment, wheel):
    """A folder named in a .pth file has its own .pth files ignored, so the checkout stays out."""
    venv.create(environment)
    pip = [sys.executable, "-m", "pip", "--python", program(environment, "python")]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", wheel], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"), "utf-8")


@pytest.mark.lengthy
@pytest.mark.parametrize(
    "installing",
    [with_our_dependencies, pytest.param(install, marks=pytest.mark.large_install, id="afresh")],
)
def test_the_wheel_runs_demo_outside_the_checkout(tmp_path, monkeypatch, installing):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    installing(tmp_path / "venv", *tmp_path.glob("*.whl"))
    command = [program(tmp_path / "venv", "cdpchat"), "ask", "demo", "Hello, wheel"]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Hello, wheel" in done.stdout
