"""Escape sequences and the NULs of misread UTF-16 hide nothing."""

import json
from random import Random

import pytest

import cdpchat
from cdpchat_policy import scan
from cdpchat_policy.redaction import PLACEHOLDER, Vault
from cdpchat_policy.rulebook import rules

from .examples import expand, fill

EXAMPLES = [expand(example, Random(0))[0] for rule in rules() for example in rule.examples]
KEY = fill("ghp_{alnum:36}", Random(0))
DIFF = (
    "diff --git a/.env b/.env\nold mode 100644\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=1\n+A=2\n"
)


def values(text, *noise):
    found = [(f.rule, text[f.start : f.end]) for f in scan(text)]
    for part in noise:
        found = [(rule, value.replace(part, "")) for rule, value in found]
    return found


@pytest.mark.parametrize("code", ["\x1b[01;31m\x1b[K", "\x1b(B\x1b[m", "\x1b[38:5:9m", "\x9b0m"])
def test_colour_anywhere_changes_no_finding(code):
    for text in EXAMPLES:
        assert values(code.join(["", *text, ""]), code) == values(text), text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_read_as_utf_8_gives_the_same_findings(encoding):
    for example in filter(str.isascii, EXAMPLES):
        text = example.replace("\n", "\r\n")
        assert values(text.encode(encoding).decode(errors="replace"), "\0") == values(text), text


@pytest.mark.parametrize(
    "code",
    [
        *(
            "\x1b[m\x1b[K",
            "\x1b[2K",
            "\x1b[?25l",
            "\x1b[1G",
            "\x1b7",
            "x\x08",
            "^[[31m",
            r"\033[0m",
        ),
        *("\x1b]8;;file:///a\x1b\\", "\x1b]0;title\x07"),
    ],
)
def test_no_part_of_a_split_value_is_left(code):
    text = f"DB_PASS{code}WORD=Winter{code}4821x\n"
    for written in (text, json.dumps(text)) if "\x1b" in code else (text,):
        redacted = cdpchat.scan(written).redacted
        assert "Winter" not in redacted
        assert "4821" not in redacted


@pytest.mark.parametrize(
    "place",
    ["\x1b§", "\x1b[§", "\x1b]8;;https://a.example/?t=§\x1b\\link", "a\0b\0\0\0§\0\0\0c"],
)
def test_what_is_taken_out_takes_no_value_with_it(place):
    assert any(KEY in value for _, value in values(place.replace("§", KEY)))


def test_a_move_of_the_cursor_parts_a_name_from_its_value():
    assert [value for _, value in values("password\x1b[20GWinter4821")] == ["Winter4821"]


def test_an_address_comes_back_without_its_colour():
    text, vault = "ana@\x1b[31mquill\x1b[mmail.org", Vault()
    assert vault.personal_value(vault.redact(text, scan(text))) == "ana@quillmail.org"


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"\x1b[1m{line}\x1b[m\n" for line in DIFF.splitlines()),
        "".join(f"\x1b[31m|\x1b[m {line}\n" for line in DIFF.splitlines()),
        DIFF.encode("utf-16").decode(errors="replace"),
    ],
)
def test_a_denied_file_is_known_in_a_dressed_diff(text):
    report = cdpchat.scan(text + "Thanks")
    assert [(found.rule, found.line) for found in report] == [("dotenv", 1)]
    assert not report.allowed
    assert PLACEHOLDER.search(report.redacted)
    assert "=" not in report.redacted
    assert report.redacted.endswith("Thanks")
