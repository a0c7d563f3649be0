"""Which cases a run takes, and that the guard fails a run which leaves out too much."""

import pytest

from tests.contract import test_answers, test_prompts, test_stopping, test_walls
from tests.selection import cases

SUITE = """
import pytest
from tests.selection import matrix

@pytest.fixture
def cli(): ...

def test_pure(): ...

@pytest.mark.lengthy
def test_long(): ...

@pytest.mark.quick
def test_smoke(cli): ...

@pytest.mark.parametrize("site", ["gemini", matrix("claude")])
def test_ask(cli, site): ...

@pytest.mark.large_install
def test_claude_app(): ...
"""
DEFAULT = "pure long smoke ask[gemini]"

ALL_MATRIX = """
import pytest
from tests.selection import matrix

@pytest.mark.parametrize("site", [matrix("gemini"), matrix("claude")])
def test_ask(site): ...
"""

CORE = """
import pytest
from tests.contract.support import SITES, WAYS, by_wire, core, every_way

@pytest.fixture
def way(): ...

@core
%s
def test_stop(way): ...
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(suite, *arguments):
        pytester.makepyfile(test_it=suite)
        unregistered = "ignore::pytest.PytestUnknownMarkWarning"
        return pytester.runpytest("-p", "tests.selection", "-W", unregistered, "-rpE", *arguments)

    return run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", DEFAULT),
        ("test_it.py", DEFAULT),
        ("--quick", "pure smoke"),
        ("--all", f"{DEFAULT} ask[claude] claude_app"),
        ("-k claude", "ask[claude]"),
        ("-k claude --all", "ask[claude] claude_app"),
        ("test_it.py::test_ask", "ask[gemini] ask[claude]"),
        ("test_it.py::test_ask[claude]", "ask[claude]"),
        ("test_it.py::test_claude_app", ""),
    ],
)
def test_a_run_takes_these_cases_and_skips_none(run, arguments, expected):
    result = run(SUITE, *arguments.split())
    passed = [line.partition("::test_")[2] for line in result.outlines if line.startswith("PASSED")]
    assert passed == expected.split()
    assert result.parseoutcomes().keys() <= {"passed", "deselected"}


def test_a_matrix_case_that_failed_runs_again_with_last_failed(run):
    suite = SUITE.replace("site): ...", "site): assert site != 'claude'")
    run(suite, "--all").assert_outcomes(passed=5, failed=1)
    run(suite, "--last-failed").assert_outcomes(failed=1)


def test_quick_with_all_is_refused(run):
    assert run(SUITE, "--quick", "--all").ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.parametrize("arguments", ["", "--all", "--quick", "-k claude"])
def test_a_function_with_no_default_case_fails_the_run(run, arguments):
    result = run(ALL_MATRIX, *arguments.split())
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["Every case is marked `matrix`*", "ERROR test_it.py::test_ask*"])


@pytest.mark.parametrize(
    ("ways", "missing"),
    [
        ("@every_way(*WAYS.keys() - {'claude-page'})", "claude-page."),
        ("@by_wire(*SITES)", "chatgpt-page, claude-page, *"),
        ("", "chatgpt-wire, chatgpt-page, *"),
    ],
)
def test_a_core_test_that_lacks_a_way_fails_the_run(run, ways, missing):
    result = run(CORE % ways)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines([f"A `core` test has to run by default on {missing}"])


def test_a_core_test_with_every_way_passes(run):
    assert run(CORE % "@every_way(*WAYS)").ret == pytest.ExitCode.OK


def test_the_core_is_prompt_markdown_follow_up_stop_cancel_and_wall():
    for test in (
        test_prompts.test_an_awkward_prompt_arrives_exactly,
        test_answers.test_markdown_is_faithful,
        test_prompts.test_a_follow_up_stays_in_its_conversation_though_another_used_the_tab,
        test_stopping.test_stop_keeps_what_came,
        test_stopping.test_cancelling_stops_the_site_and_the_session_goes_on,
        test_walls.test_a_wall_is_left_for_the_user,
    ):
        assert pytest.mark.core.mark in test.pytestmark


def test_a_misspelt_default_case_is_an_error():
    with pytest.raises(ValueError, match="no case"):
        cases("site", {"claude": "claude"}, ["cluade"])
