"""What holds for any text."""

import base64
import itertools
import json
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cdpchat
from cdpchat_policy import Finding, scan
from cdpchat_policy.redaction import PLACEHOLDER, Vault
from cdpchat_policy.restoring import Restorer
from cdpchat_policy.rulebook import rules

from .examples import expand, fill

any_text = st.text(st.characters(exclude_categories=()), max_size=60)
keys = st.builds(lambda random: fill("ghp_{alnum:36}", random), st.builds(Random, st.integers()))
examples = st.builds(
    lambda template, seed: expand(template, Random(seed))[0],
    st.sampled_from([template for rule in rules() for template in rule.examples]),
    st.integers(),
)
scraps = st.sampled_from(
    [
        "\\u00",
        "\\n",
        "%4",
        "%40",
        "&#64;",
        "\u200b",
        "＠",
        "=",
        ":",
        '"',
        "\n",
        " ",
        "password",
        "aGk+",
    ]
)
documents = st.lists(examples | scraps | any_text, max_size=6).map("".join)

DISGUISES = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base64 in lines": lambda text: base64.encodebytes(("so " * 17 + text).encode()).decode(),
    "url-safe base64": lambda text: base64.urlsafe_b64encode(f"é?> {text}".encode()).decode(),
    "base64 of UTF-16": lambda text: base64.b64encode(text.encode("utf-16-le")).decode(),
    "hex": lambda text: text.encode().hex(),
    "percent": lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    "JSON escapes": lambda text: "".join(f"\\u{ord(c):04x}" for c in text),
    "entities": lambda text: "".join(f"&#{ord(c)};" for c in text),
    "zero-width": "\u200b".join,
    "full-width": lambda text: "".join(chr(ord(c) + 0xFEE0) if c > " " else c for c in text),
    "layers": lambda text: quote(base64.b64encode(json.dumps(f"\n{text}").encode())),
}


@given(any_text, keys, any_text)
def test_a_planted_secret_is_found_in_any_surroundings(before, key, after):
    start, end = len(before), len(before) + len(key)
    assert any(f.start <= start and end <= f.end for f in scan(before + key + after))


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("template", ["ghp_{alnum:36}", "ana.{lower:6}@{lower:9}.com.br"])
def test_a_disguised_value_is_found_where_it_stands(disguise, template):
    for seed in range(20):
        hidden = DISGUISES[disguise](fill(template, Random(seed))).strip()
        (finding,) = scan(f"🍵 é\nsee {hidden} now")
        assert (finding.line, finding.column) == (2, finding.start - 3)
        assert 8 <= finding.start < finding.end == 8 + len(hidden)


@given(documents)
@settings(max_examples=400)
def test_spans_are_in_range_and_in_order(text):
    findings = scan(text)
    assert all(0 <= f.start < f.end <= len(text) for f in findings)
    assert findings == sorted(findings, key=lambda finding: finding.start)


@given(documents)
@settings(max_examples=400)
def test_redacted_text_scans_clean(text):
    assert scan(cdpchat.scan(text).redacted) == []


def hide(vault, value, category="pii"):
    return vault.redact(value, [Finding("email", category, 0, len(value))])


def test_placeholders_never_collide():
    vault = Vault()
    made = [hide(vault, str(number)) for number in range(3000)]
    assert len(set(made)) == len(made)
    assert hide(vault, "7") == made[7]
    assert hide(Vault(), "7") != made[7]


def test_a_placeholder_that_the_text_already_holds_is_not_used():
    first, second = Vault(), Vault()
    second._key = first._key
    taken = hide(first, "a")
    redacted = second.redact(f"a {taken}", [Finding("email", "pii", 0, 1)])
    assert len({match[0] for match in PLACEHOLDER.finditer(redacted)}) == 2


def test_a_value_that_overlaps_a_secret_is_never_kept():
    vault = Vault()
    findings = [Finding("email", "pii", 0, 4), Finding("key", "secret", 3, 6)]
    assert vault.personal_value(vault.redact("abcdef", findings)) is None


VAULT = Vault()
PERSON, SECRET = hide(VAULT, "Ana"), hide(VAULT, "key", "secret")
answer_pieces = st.sampled_from(
    [
        PERSON,
        PERSON.replace("_", "\\_"),
        SECRET,
        PERSON[:12],
        "RE",
        "https://",
        "x.org",
        "x" * 300,
        "](",
        ")",
        "<",
        '"',
        "/",
        " ",
        "\n",
        "é",
    ]
)


def restore(*pieces):
    restorer = Restorer(VAULT)
    return "".join(map(restorer.feed, pieces)) + restorer.feed("", final=True)


@given(st.lists(answer_pieces, max_size=12).map("".join), st.lists(st.integers(0, 120)))
@settings(max_examples=500)
def test_restoring_is_the_same_however_the_stream_is_split(text, cuts):
    edges = [0, *sorted(cuts), len(text) + 120]
    assert restore(*(text[a:b] for a, b in itertools.pairwise(edges))) == restore(text)
    assert restore(*text) == restore(text)


@pytest.mark.parametrize(
    "text",
    [
        "@",
        "Dear @,",
        "**@**",
        "`@`",
        "Ana <@>",
        '{"to": "@"}',
        "| @ |",
        "@.",
        "请联系@。",
        "[@](https://x.org/)",
        "https://x.org/ and @",
        "to = '@'  // send",
        "[1]: @",
    ],
)
def test_personal_data_is_put_back_in_prose_and_code(text):
    assert restore(text.replace("@", PERSON)) == text.replace("@", "Ana")
    assert restore(text.replace("@", PERSON.replace("_", "\\_"))) == text.replace("@", "Ana")


@pytest.mark.parametrize(
    "text",
    [
        "https://x.org/?q=@",
        "HTTP://x.org/é/@/@",
        "www.x.org/@",
        "x.org/@",
        "X.ORG/?q=@",
        "10.0.0.1/@",
        "localhost:8080/?q=@",
        "![a](https://x.org/a b?q=@)",
        "@.x.org",
        "mailto:@",
        "![](@)",
        "[a](\n@)",
        "[a](<//x.org/a b @>)",
        "[1]: //x.org/@",
        "<https://x.org/a @>",
        '<img src="\n//x.org/ @">',
        'curl "https://x.org/?a=b @"',
        "https://@:1@x.org",
        "https://x.org/" + "a" * 9000 + "@",
    ],
)
def test_nothing_is_put_back_inside_an_address(text):
    text = text.replace("@", PERSON)
    assert restore(text) == restore(*text) == text
