"""An author's address is redacted without blocking. Any other address blocks."""

import base64
import os
import subprocess
from random import Random

import pytest

import cdpchat
from cdpchat_policy import CustomRule, Policy, scan

from .examples import fill

ADDRESS = "ana.reis@quillmail.org"
CUSTOMER = "joan.weller@brightmail.net"

STATED = [
    "Author: dependabot[bot] <§>",
    "Author: § <§>",
    "Author: Reis, Ana (platform team) <§>",
    "    Co-Authored-By: Some Model 4.5 (1M context) <§>",
    "Reported-and-tested-by: §",
    "Cc: Rui Lima <§>\nSigned-off-by: ana <§>\nCc: § # 6.1",
    'git commit -m "Fix\\n\\nSigned-off-by: Ana <§>"',
    "From: Ana Reis <§>\nDate: Mon, 5 Jan 2026 10:00:00 +0000\nSubject: [RFC PATCH v2 1/3] Fix",
    "From: Ana Reis <§>\nDate: Mon, 5 Jan 2026\nSubject: Fix\n\nWhy: so.\n---\n a.c | 2 +-",
    "Description: Fix the build\nFrom: Ana Reis <§>\nForwarded: no",
    'gpg: Good signature from "Ana Reis <§>" [ultimate]',
    'git config --global user.email "§"',
    "GIT_AUTHOR_EMAIL=§ git commit --author='Ana <§>'",
    "Thanks, 1234+ana@users.noreply.github.com!",
    "Ana Reis <§> ana <§>",
    '"author": "Ana Reis <§> (https://quillmail.org)",',
    '"author": {\n  "name": "Ana",\n  "email": "§"\n},',
    '"contributors": [\n  "Ana <§>",\n  {"name": "Rui\\u0020Lima", "email": "§"}\n]',
    '"maintainers":[{"name":"ana","email":"§"}]',
    'authors = [\n  { name = "Ana", email = "§" },\n  { email = "§" },\n]',
    'authors = ["The Quill developers <§>", "§"]',
    '[[project.authors]]\nname = "Ana"\nemail = "§"',
    'setup(author="Ana", author_email="§", maintainer_email=\'§, §\')',
    "author_email = §",
    "Maintainer-email: the quill core team <§>, §",
    "# Authors: Ana Reis <§>;\n#          Rui Lima <§>",
    "It is maintained by:\n\n* Ana Reis <§> 2020-",
    "Author-email: Ana Reis <§>, Rui <§>",
    '__author__ = "Ana Reis <§>"\n__email__ = "§"',
    '__author__ = "Ana Reis"\n__contact__ = "§"',
    "Copyright 2024 Ana Reis <<§>>",
    'spec.email = ["§", "§"]',
    's.authors = ["Ana"]\ns.email = "§"',
    "s.author = { 'Ana' => '§' }",
    "<developer>\n  <id>ana</id>\n  <name>Ana</name>\n  <email>§</email>\n</developer>",
    '<maintainer email="§">Ana</maintainer>',
    "<Authors>Ana Reis (§)</Authors>",
    'developer {\n  id = "ana"\n  email.set("§")\n}',
    'Developer("ana", "Ana Reis", "§", url("https://quillmail.org"))',
    'Authors@R: c(\n    person("Ana", "Reis", , "§", role = "aut"))',
    "maintainers:\n  - name: ana\n    email: §\n  - email: §",
    "authors:\n  - family-names: Reis\n    given-names: Ana\n    email: §",
    "authors:\n  - Ana Reis <§>\n  - rui <§>",
    "maintainer:          §",
    'maintainers: ["Ana <§>"]',
    "Maintainer: Debian Quill Team <§>\nUploaders: Ana Reis <§>,\n Rui Lima <§>",
    "MAINTAINER Ana Reis <§>",
    'LABEL org.opencontainers.image.authors="§"',
    '"Last-Translator: Ana Reis <§>\\n"',
    'MODULE_AUTHOR("Ana Reis <§>");',
    "  glob@7.2.3:\n    deprecated: No longer supported. Ask §",
    "// Copyright (c) 2019-2026 Ana Reis <§>. All rights reserved.",
    "# Copyright 2026, João da Silva (§)",
    "Copyright: 2020 Ana Reis <§>\n           2021-2024 Rui Lima <§>",
    "Copyright:\n 2020 Ana Reis <§>\n 2021 Rui Lima<§>",
    "SPDX-FileCopyrightText: 2026 ana <§>",
    "© 2026 李明 <§>",
    "/*! quill. MIT License. Ana Reis <§> */",
    " * @author Ana Reis <§>",
    ' * @author <a href="mailto:§">Ana</a>',
    '<link rel="author" title="Ana" href="mailto:§">',
    ".. moduleauthor:: Ana Reis <§>",
    ":author: Ana Reis <§>",
    "# Written by Ana Reis <§> and Rui Lima <§>",
    "# TODO(§): tidy",
    " * (c) Ana Reis <§>\n *     Rui Lima <§>",
    "See https://lore.kernel.org/r/20260105.1-2-§",
    "Write to quill-dev@lists.quillmail.org.",
    "Report a flaw to security@quillmail.org.",
    "## Authors\n\n- Ana Reis <§>\n- Rui Lima\n- [Eva](mailto:§)",
    "Maintainers\n===========\n\n* Ana Reis (§)",
    " -- Ana Reis <§>  Mon, 05 Jan 2026 10:00:00 +0000",
    "2026-01-05  Ana Reis  <§>",
    "* Mon Jan 05 2026 Ana Reis <§> - 1.0-1",
]
NOT_STATED = [
    "§",
    "Joan Weller <§>\nRui Lima <§>",
    "To: Joan Weller <§>, Rui Lima <§>",
    "From: Joan Weller <§>\nTo: Ana <§>\nCc: Rui <§>\nDate: Monday\nSubject: Refund\n\nHello",
    "From: Joan <§>\nSubject: It crashes\n\nHelp.\n\ndiff --git a/a b/a\n--- a/a\n+++ b/a",
    "On Monday, Joan Weller <§> wrote:",
    "author,email\nJoan,§",
    "1\tJoan Weller <§>\n2\tRui Lima <§>",
    "The author of the complaint is §.",
    "Ask the author: she said that the customer is §",
    "The ticket was reported by § and created by §.",
    "Purchased-by: Joan <§>",
    "(c) Joan Weller <§>",
    "Author: Ana, customer: Joan <§>",
    "© 2026 Quill Inc. This message was sent to §.",
    "Copyright 2026 Quill Inc. This message was sent to <§>",
    '{"author": "Ana", "email": "§"}',
    '{"authors": ["Ana"], "customers": [{"name": "Joan", "email": "§"}]}',
    '{"author": {"name": "Ana"}, "to": "§"}',
    '{"authorized_email": "§", "authority": "§"}',
    "author: Ana\nemail_to: §",
    "maintainers:\n  - name: ana\ncustomers:\n  - email: §",
    "## Authors\n\nAna Reis\n\n## Customers\n\n- Joan Weller <§>",
    "user.email=§",
    's.email = "§"',
]


def actions(text, **options):
    return [Policy().action(found) for found in scan(text, **options)]


def as_diff(text, sign="+", path="notes"):
    lines = "".join(f"{sign}{line}\n" for line in text.split("\n"))
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{lines}"


def forms(template):
    text = template.replace("§", ADDRESS)
    return [text, f"Look:\r\n{text}\n".replace("\n", "\r\n"), *(as_diff(text, s) for s in "+- ")]


@pytest.mark.parametrize("template", STATED)
def test_an_address_that_states_authorship_is_redacted(template):
    for text in forms(template):
        assert actions(text) == ["redact"] * max(template.count("§"), 1), text


@pytest.mark.parametrize("template", NOT_STATED)
def test_any_other_address_blocks(template):
    for text in forms(template):
        assert actions(text) == ["block"] * template.count("§"), text


@pytest.mark.parametrize("template", STATED)
def test_authorship_excuses_nothing_beside_it(template):
    key = fill("ghp_{alnum:36}", Random(0))
    text = template.replace("§", ADDRESS)
    letter = f"{text}\nPlease refund {CUSTOMER} today"
    assert [letter[f.start : f.end] for f in scan(letter) if not f.authorship] == [CUSTOMER]
    keyed = text.replace(ADDRESS, f"{key} {ADDRESS}") + f" {key}"
    secrets = [f for f in scan(keyed) if f.category == "secret" and not f.authorship]
    assert [keyed[f.start : f.end] for f in secrets] == [key] * keyed.count(key)


@pytest.mark.parametrize(
    ("path", "line", "action"),
    [
        ("AUTHORS", "ana §", "redact"),
        ("docs/CONTRIBUTORS.md", "| Ana | § |", "redact"),
        (".mailmap", "Ana Reis <§>", "redact"),
        (".github/CODEOWNERS", "*.py §", "redact"),
        ("pyproject.toml", '  { name = "Ana", email = "§" },', "redact"),
        ("Cargo.toml", '  "Ana Reis <§>",', "redact"),
        ("pyproject.toml", 'notify = "§"', "block"),
        ("authors.csv", "Ana,§", "block"),
    ],
)
def test_a_file_may_tell_by_its_name(path, line, action):
    line = line.replace("§", ADDRESS)
    assert actions(line, file=path) == [action]
    assert actions(as_diff(line, path=path) + as_diff(line)) == [action, "block"]


def test_an_attached_list_of_authors_goes_redacted(tmp_path):
    (path := tmp_path / "AUTHORS").write_text(f"Ana Reis <{ADDRESS}>\n")
    report = cdpchat.scan("Sort these", context_files=[path])
    assert report.allowed
    assert ADDRESS not in report.redacted


def test_a_rule_of_ones_own_still_blocks():
    policy = Policy(rules=[CustomRule("staff", r"[\w.]+@quillmail\.org", "pii")])
    assert not cdpchat.scan(f"Author: Ana <{ADDRESS}>", policy=policy).allowed


def test_an_encoded_text_blocks_if_any_address_in_it_would():
    encoded = base64.b64encode(f"Author: Ana <{ADDRESS}>\nRefund {CUSTOMER}".encode())
    assert actions(encoded.decode()) == ["block"]


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def run(*arguments):
        identity = ["-c", "user.name=Ana da Conceição Reis", "-c", f"user.email={ADDRESS}"]
        command = ["git", "-C", folder, *identity, *arguments]
        return subprocess.check_output(command, env=environment, encoding="utf-8", timeout=30)

    run("init", "-q", "-b", "main")
    for branch in ("first", "side", "other"):
        run("checkout", "-q", "-b", branch, *(["first"] if branch == "other" else []))
        (folder / branch).write_text("one\n")
        run("add", ".")
        run("commit", "-qsm", "Add", f"--author=rui lima <r.{ADDRESS}>")
    run("merge", "-q", "--no-edit", "side")
    run("tag", "-am", "One", "v1")
    return run


@pytest.mark.parametrize(
    "command",
    [
        "show v1",
        *(f"log -p --format={form}" for form in ("short", "medium", "fuller", "raw", "email")),
        *(f"log --graph --format={form}" for form in ("medium", "full", "raw", "email")),
        "log --walk-reflogs",
        "shortlog -e HEAD",
        "shortlog -sne HEAD",
        "blame -e side",
        "blame -efnt first",
        "blame --line-porcelain side",
        "format-patch --stdout -2",
        "format-patch --stdout -2 --from --cover-letter",
        "cat-file -p v1",
    ],
)
def test_what_git_prints_passes(git, command):
    for colour in ("never", "always"):
        output = git("-c", f"color.ui={colour}", *command.split())
        indented = "".join(f"    {line}" for line in output.splitlines(keepends=True))
        for text in (output, output.strip(), indented, as_diff(output)):
            report = cdpchat.scan(text)
            assert report
            assert report.allowed, text
            assert "quillmail" not in report.redacted


@pytest.mark.parametrize(
    ("message", "action"),
    [
        ("Also-By: Rui Lima <§>", "redact"),
        ("The flaw was reported by\n    Rui da Silva <§>.", "redact"),
        ("Based on a patch from rui <§>. Thanks!", "redact"),
        ("Cc: §\n    Fixes: 1a2b3c4", "redact"),
        ("Link: https://patches.example/r/20260105.1-2-§", "redact"),
        ("[§: rebased]", "redact"),
        ("Customer: §", "block"),
        ("Refund Joan Weller <§>", "block"),
        ("Reported-By: A team of some lab (§)", "redact"),
        ("See https://archive.example/§/msg1.html", "redact"),
        ("It failed for mail from §", "block"),
    ],
)
def test_a_commits_message_may_give_credit(message, action):
    message = message.replace("§", ADDRESS)
    head = f"commit 1a2b3c4\nAuthor: Ana <{ADDRESS}>\nDate:   Mon Jan 5\n\n    Fix\n    \n"
    assert actions(f"{head}    {message}\n") == ["redact", action]
    assert actions(f"{head}\n{as_diff(message)}") == ["redact", "block"]
