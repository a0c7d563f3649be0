"""Secrets known by their format: in any surroundings, however quoted, and in linear time."""

import json
import tomllib
from importlib.resources import files
from random import Random

import pytest

from cdpchat_policy.rulebook import as_bytes, matches, rules

from .examples import expand, fill

NAMES = {
    name
    for path in (files("cdpchat_policy") / "rules").iterdir()
    if path.name.startswith(("vendors", "keys"))
    for name in tomllib.loads(path.read_text("utf-8"))
}
RULES = [rule for rule in rules() if rule.name in NAMES]
BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"


def spans(text):
    return [span for rule, span in matches(text, as_bytes(text)) if rule.name in NAMES]


def covered(text, value):
    start = text.index(value)
    return any(a <= start and start + len(value) <= b for a, b in spans(text))


def test_the_formats_are_many():
    assert len(RULES) >= 200


@pytest.mark.parametrize("frame", ["{}", "Use {}.", "({}), then", '"{}"', "a={};", "`{}`\r\n"])
def test_punctuation_hides_no_token(frame):
    random = Random(frame)
    for rule in RULES:
        for template in rule.examples:
            if template[0] == "«" and template[-1] == "»" and "\n" not in template:
                value, _ = expand(template, random)
                assert covered(frame.format(value), value), (rule.name, value)


@pytest.mark.parametrize("before", ["mykeyis", "TOKEN_", "7", "é", "/v1/projects/shop/keys/"])
@pytest.mark.parametrize(
    "template",
    [
        "ghp_{alnum:36}",
        "sk-proj-{urlsafe:100}-",
        "sk-{alnum:48}",
        "AIza{urlsafe:34}_",
        "AKIA{base32:16}",
        "sk_live_{alnum:24}",
        "hf_{alpha:34}",
        "eyJ{urlsafe:30}.eyJ{urlsafe:40}.{urlsafe:43}",
    ],
)
def test_a_word_glued_on_hides_no_token(before, template):
    value = fill(template, Random(1))
    assert covered(before + value, value)


@pytest.mark.parametrize("prefix", ["ghp_", "sk-", "sk-ant-api03-", "AIza", "npm_", "sk_live_"])
def test_a_repetitive_body_is_a_key_but_filler_is_not(prefix):
    assert spans(prefix + "a1B2" * 9)
    for body in ("x" * 36, "X" * 36, "0" * 36, "REDACTED_SECRET_7K3QX2", "your-api-key-goes-here"):
        assert not spans(prefix + body), body


@pytest.mark.parametrize("alphabet", ["base64", "urlsafe", "hex", "HEX"])
def test_a_blob_holds_no_token(alphabet):
    assert not spans(fill(f"{{{alphabet}:300000}}", Random(2)))


@pytest.mark.parametrize(
    "layout",
    [
        "\n".join,
        "\r\n".join,
        " ".join,
        "".join,
        lambda lines: json.dumps("\n".join(lines)),
        lambda lines: json.dumps(json.dumps("\n".join(lines))),
        lambda lines: "".join(f"      {line}\n" for line in lines),
        lambda lines: "".join(f'    "{line}\\n" +\n' for line in lines),
        lambda lines: "".join(f"+{line}\n" for line in lines),
        lambda lines: "".join(f"2027-01-05 10:00:00 DEBUG signer: {line}\n" for line in lines),
    ],
)
@pytest.mark.parametrize(("head", "foot"), [([BEGIN], [END]), ([BEGIN], []), ([], [END])])
def test_a_private_key_is_found_whole(layout, head, foot):
    random = Random(3)
    body = [fill("{base64:64}", random) for _ in range(25)] + [fill("{base64:6}==", random)]
    text = layout(head + body + foot) + "\n\nWhat is wrong here?"
    assert all(covered(text, line) for line in body)
    assert max(end for _, end in spans(text)) <= text.index("\n\nWhat")


def test_a_certificate_is_no_part_of_a_key_named_before_it():
    body = fill("{base64:64}\n{base64:64}", Random(4))
    assert not spans(f"No {BEGIN} here:\n-----BEGIN CERTIFICATE-----\n{body}\n")
