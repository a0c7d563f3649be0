"""Values that are made up for a test or a manual, and real ones that stand there."""

from random import Random

import pytest

from cdpchat_policy import CustomRule, Policy, scan

from .examples import fill

MADE_UP = [
    'api_key = "billing-token-2"',
    'client_secret = "tenantSecret7"',
    'url = "redis://app:stub%2Fpassword@localhost/0"',
    'get("/v1?api_key=SECRET_IN_QUERY#anchor")',
    """credentials = '{"private_key":"billing-secret"}'""",
    'api_key = "unused-proxy-2"',
    'token = "ghp_' + "0123456789abcdefghijklmnopqrstuvwxyz" + '"',
]
REAL = [
    'api_key = "{alnum:32}"',
    'api_key = "test-token-{hex:24}"',
    'token = "ghp_{alnum:36}"',
    'token = "ghp_12345678{alnum:28}"',
    'password = "Winter{digits:4}!"',
    'password = "purple-monkey-river-lamp"',
    'password = "correct-horse-battery-test"',
    'api_key = "key-zamjudtarrut9"',
    'JWT_SECRET = "acme-prod-secret-2024"',
    'url = "redis://app:{alnum:14}@localhost/0"',
]


def change(path, line):
    return f"diff --git a/{path} b/{path}\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"


@pytest.mark.parametrize("line", MADE_UP)
def test_a_made_up_value_passes_only_in_tests_and_manuals(line):
    for path in ("tests/helpers.py", "src/a.test.ts", "pkg/a_test.go", "docs/use.md"):
        assert scan(change(path, line)) == []
    assert scan(line, file="/home/ana/shop/test_login.py") == []
    for path in ("src/settings.py", "tests/staging.yaml", "latest/a.py"):
        assert scan(change(path, line))
    assert scan(line, file="/home/ana/docs/notes.md")


@pytest.mark.parametrize("template", REAL)
def test_a_real_looking_secret_in_a_test_is_found(template):
    random = Random(0)
    for line in (fill(template, random) for _ in range(20)):
        assert scan(change("tests/test_login.py", line)), line
        assert scan(line, file="test_login.py"), line


@pytest.mark.parametrize(
    "after",
    ["\nMine is §", change("app.py", "§"), "--- a/app.py\n+++ b/app.py\n@@ -0,0 +1 @@\n+§\n"],
)
def test_what_follows_a_change_to_a_test_is_no_part_of_it(after):
    text = change("tests/a.py", MADE_UP[0]) + after.replace("§", MADE_UP[0])
    assert [found.start for found in scan(text)] == [text.rindex("billing")]


def test_a_coloured_diff_is_read_alike():
    lines = change("tests/a.py", MADE_UP[0]).splitlines()
    assert scan("".join(f"\x1b[32m{line}\x1b[m\n" for line in lines)) == []


def test_a_rule_of_ones_own_holds_in_a_test():
    policy = Policy(rules=[CustomRule(name="ours", pattern=r"billing-token-\d")])
    assert [found.rule for found in scan(change("tests/a.py", MADE_UP[0]), policy)] == ["ours"]
