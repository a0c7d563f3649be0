import subprocess
import sys
from pathlib import Path

import pytest

from .environments import install, program

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_wheel_runs_demo_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    install(tmp_path / "venv", *tmp_path.glob("*.whl"))
    command = [program(tmp_path / "venv", "cdpchat"), "ask", "demo", "Hello, wheel"]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Hello, wheel" in done.stdout
