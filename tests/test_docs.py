"""The manual's programs run, and its links lead somewhere."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
PROGRAMS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.S)


@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
@pytest.mark.lengthy
def test_a_program_runs(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([\w./-]+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_that_of_the_code():
    written = runpy.run_path(str(ROOT / "tools/write_reference.py"))["page"]()
    assert (ROOT / "docs/reference.md").read_text("utf-8") == written


def test_a_program_on_asyncio_is_told_what_to_use(home):
    program = "import asyncio, cdpchat; asyncio.run(cdpchat.connect().__aenter__())"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert b"cdpchat.aio" in done.stderr.splitlines()[-1]
