"""The file deny list, on paths and on the headers of diffs."""

import textwrap
import tomllib
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_policy.denylist import denied_in_diff, denying_rule
from cdpchat_policy.policy import Policy

DEFAULT = Policy()
RULES = tomllib.loads((files("cdpchat_policy") / "denied_files.toml").read_text("utf-8"))
HUNK = "@@ -1 +1 @@\n-A=1\n+A=2\n"


def spellings(path):
    yield from (path, path.upper(), path.replace("/", "\\"))
    for suffix in (".", " . ", "::$DATA", ":s:$DATA", ".bak", "~", ".old", ".orig", ".bak.old~"):
        yield path + suffix


@pytest.mark.parametrize("name", RULES)
def test_a_rule_holds_however_the_path_is_spelled(name):
    for example in RULES[name]["examples"]:
        for path in spellings(example):
            assert denying_rule(path, DEFAULT) == name, path
    for example in RULES[name]["counterexamples"]:
        for path in spellings(example):
            assert denying_rule(path, DEFAULT) is None, path


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        ("/etc/ssl/../shadow", "system-secrets"),
        ("../../.aws//./config", "cloud-credentials"),
        (r"\\?\C:\Users\u\.ssh.\work", "ssh"),
        ("C:.env", "dotenv"),
        ("#.env#", "dotenv"),
        ("odd\nfolder\udc80/.ssh/work", "ssh"),
        (".ssh/../notes.txt", None),
        ("", None),
    ],
)
def test_odd_paths(path, rule):
    assert denying_rule(path, DEFAULT) == rule


@pytest.mark.parametrize(
    ("pattern", "denied", "passed"),
    [
        ("*.CSV", "/data/People.csv.bak", "/data/csv.py"),
        ("private", "/a/private/b/c.txt", "/a/privateer.txt"),
        ("config/prod/*.yml", "/srv/app/config/prod/db.yml", "/srv/app/prod/db.yml"),
        ("./notes/", "/home/u/notes/a.md", "/home/u/notes"),
        ("/srv/hr/**", "/srv/hr/2026/pay.txt", "/home/srv/hr/pay.txt"),
        (r"C:\HR\*", "c:/hr/pay.txt", r"D:\HR\pay.txt"),
        ("#draft*", "/a/#draft1", "/a/draft1"),
    ],
)
def test_deny_files_adds_patterns(pattern, denied, passed):
    policy = Policy(deny_files=["", pattern])
    assert denying_rule(denied, policy) == "custom"
    assert denying_rule(passed, policy) is None


def test_allow_files_lifts_only_what_it_names():
    policy = Policy(deny_files=["*.csv", "!open.csv"], allow_files=["tests/*.pem", "/a/b.csv"])
    paths = ["/p/tests/k.pem", "/p/k.pem", "/a/b.csv", "/c/a/b.csv", "open.csv"]
    rules = [None, "private-key", None, "custom", None]
    assert [denying_rule(path, policy) for path in paths] == rules


def denied(text, policy=DEFAULT):
    return [text[path.start : path.end] for path, _ in denied_in_diff(text, policy)]


@pytest.mark.parametrize(
    ("header", "path"),
    [
        ("diff --git a/.env b/.env\nindex 1..2 100644\n--- a/.env\n+++ b/.env", ".env"),
        ("diff --git a/.env b/.env\nnew file mode 100644\n--- /dev/null\n+++ b/.env", ".env"),
        ("--- a/x/.npmrc\n+++ /dev/null", "x/.npmrc"),
        ("diff --git my app/.env my app/.env\n--- my app/.env\t\n+++ my app/.env\t", "my app/.env"),
        ("diff --git a/.env a/.env\n--- a/.env\n+++ a/.env", "a/.env"),
        ("diff --git i/a b/.env w/a b/.env\n--- i/a b/.env\n+++ w/a b/.env", "a b/.env"),
        (r'diff --git "a/\303\251/.env" "b/\303\251/.env"', r"\303\251/.env"),
        ("diff --git a/.env b/settings\nrename from .env\nrename to settings", ".env"),
        ("diff --git a/.env.dist b/.env\ncopy from .env.dist\ncopy to .env", ".env"),
        ("diff --cc .env", ".env"),
        ("--- old/.env\t2026-01-02 03:04:05 +0000\n+++ new/.env\t2026-01-02 03:04:06", "old/.env"),
        ("--- k.pem    2026-01-02 03:04:05\n+++ k.pem    2026-01-02 03:04:06", "k.pem"),
        ("*** k.pem Fri Jan  2 03:04:05 2026\n--- k.pem\n***************", "k.pem"),
        ("Index: .env\n==========\n--- .env\t(revision 4)\n+++ .env\t(working copy)", ".env"),
        ("+++ b/.env", ".env"),
        ("*** Update File: 文/.env", "文/.env"),
    ],
)
def test_a_denied_file_is_reported_once(header, path):
    diff = f"{header}\n{HUNK}"
    fenced = f"Why? 为什么\n```diff\n{diff}```"
    for text in (diff, diff.replace("\n", "\r\n"), textwrap.indent(diff, "    "), fenced):
        assert denied(text) == [path], text


def test_files_come_in_order_and_follow_the_policy():
    text = "".join(f"--- a/{p}\n+++ b/{p}\n{HUNK}" for p in ("k.pem", "app.py", ".env", "x.csv"))
    assert [path.rule for path, _ in denied_in_diff(text, DEFAULT)] == ["private-key", "dotenv"]
    assert denied(text, Policy(deny_files="*.csv", allow_files=".env")) == ["k.pem", "x.csv"]


@pytest.mark.parametrize(
    "text",
    [
        "Copy it to `.env`, then diff --git a/.env b/.env shows it.",
        "--- .env\nis where settings go\n--- \n*** .env\nIndex: .env\nrename from .env",
        "diff --git a/.gitignore b/.gitignore\n--- a/.gitignore\n+++ b/.gitignore\n@@\n+.env\n",
        f"--- a/.env.example\n+++ b/.env.example\n{HUNK}",
    ],
)
def test_naming_a_file_is_not_sending_it(text):
    assert denied(text) == []


PIECES = ["diff --git ", "--- ", "+++ ", "\n", "a/", "b/", ".env", '"', "\\", " ", "\ud800", "\t"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_spans_are_in_range(text):
    assert all(0 <= p.start < p.end <= len(text) for p, _ in denied_in_diff(text, DEFAULT))


@pytest.mark.parametrize("unit", [" ", "a/", '"', "dump", "~", "\n--- a", "\n+++ a\n@@"])
def test_repetitive_input_denies_nothing(unit):
    assert denied("diff --git " + unit * (100_000 // len(unit))) == []
