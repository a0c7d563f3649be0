"""What only Windows needs."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.lengthy, pytest.mark.skipif(sys.platform != "win32", reason="Windows")]


def test_a_tethered_process_ends_with_the_handle():
    from cdpchat.browser.jobs import tether

    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        tether(child.pid).Close()
        assert child.wait(30) is not None


def test_a_job_that_lets_nothing_leave_is_noticed():
    script = "import os; from cdpchat.browser import jobs; job = jobs.tether(os.getpid());"
    script += "print(jobs.traps_children(), flush=True); os._exit(0)"  # Wine 8 crashes otherwise.
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"True"


async def test_a_pipe_is_read_in_the_consoles_code_page(cli):
    done = await cli("check", "--show-text", stdin="é, ñ e ç".encode("oem"))
    assert "é, ñ e ç" in done.out
