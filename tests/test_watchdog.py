"""The watchdog can end a test."""

import pytest


@pytest.mark.lengthy
def test_a_test_that_never_ends_fails(pytester, pytestconfig, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    pytester.makeini("[pytest]\ntrio_mode = true")
    pytester.makeconftest("import tests.watchdog; tests.watchdog.LIMIT_S = 0.1")
    pytester.makepyfile(
        """
        import trio

        async def test_hangs():
            await trio.sleep_forever()

        async def test_waits_on_a_mock_clock(autojump_clock):
            await trio.sleep(1000)
        """
    )
    run = pytester.runpytest_subprocess("-p", "tests.watchdog", timeout=120)
    run.assert_outcomes(failed=1, passed=1)
    run.stdout.fnmatch_lines(["*TooSlowError*"])
