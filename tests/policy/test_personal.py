"""Personal data in many forms and places, and the numbers that only look like it."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_policy import scan

from . import makers
from .examples import fill

PLACES = [
    "{value}",
    "Here it is: {value}.",
    "Could you check {value}? Thanks",
    "({value})",
    "She gave us {value} today",
    "Order 1234: {value}",
    "Thanks for your time. {value}",
    "**{value}**",
    "`{value}`",
    "17,Ana,{value},2026-01-15",
    '{"id": 17, "value": "{value}"}',
    "2026-01-15T10:00:00Z INFO saved {value} in 12 ms",
    "@@ -1 +1 @@\n+    value = '{value}'",
    "| Ana | {value} |",
    "号码是{value}。",
]
DISTINCTIVE = [
    "{lower:5}.{lower:6}@{lower:7}.com.br",
    "+1 555 555 01{digits:2}",
    "+49 30 23125{digits:3}",
    "+44 7700 900{digits:3}",
    "+55 (20) 9{digits:4}-{digits:4}",
    "+55119{digits:8}",
    "0049 30 23125{digits:3}",
    "(299) 555-{digits:4}",
    "299.555.{digits:4}",
    "(11) 9{digits:4} {digits:4}",
    "11 9{digits:4}-{digits:4}",
    *(f"{{{name}}}" for name in makers.MAKERS if name.startswith(("card", "amex", "iban"))),
    *("{ssn}", "{ssn_spaced}", "{cpf}", "{cpf_bare}", "{cnpj}", "{cnpj_bare}", "{cnpj_alnum}"),
]
LOOK_ALIKES = [
    "\n+{digits:4} {digits:4} {digits:4}",
    *("17{digits:8}", "17{digits:11}", "17{digits:14}", "17{digits:17}", "1{digits:17}"),
    *("2026011510{digits:4}", "2026-01-15 10:30:00.{digits:6}", "15.01.2026", "10.0.{digits:5}.1"),
    *("192.168.1{digits:2}.1{digits:2}", "{uuid}", "{hex:14}", "{hex:40}", "ORD-{digits:16}"),
    *("{digits:3}.{digits:11}", "-23.{digits:8}, -46.{digits:8}", "978-0-{digits:3}-{digits:5}-7"),
    *(
        "{digits:3} {digits:3} {digits:4} {digits:2} {digits:4}",
        "1{digits:2}-{digits:7}-{digits:7}",
    ),
    *("{card_wrong}", "{iban_wrong}", "{cpf_wrong}", "{cnpj_wrong}", "{digits:9}", "{digits:10}"),
]


def personal(text):
    return [text[found.start : found.end] for found in scan(text) if found.category == "pii"]


def placed(template, draws):
    random = Random(template)
    for place in PLACES * draws:
        value = fill(template, random)
        yield place.replace("{value}", value), value


@pytest.mark.parametrize("template", [t for t in DISTINCTIVE if "wrong" not in t])
def test_a_distinctive_value_needs_no_label(template):
    for text, value in placed(template, 3):
        assert personal(text) == [value], text


@pytest.mark.parametrize("template", LOOK_ALIKES)
def test_look_alikes_are_left_alone(template):
    texts = [text for text, _ in placed(template, 10)]
    flagged = [text for text in texts if personal(text)]
    assert len(flagged) <= 0.02 * len(texts), flagged


@pytest.mark.parametrize(
    ("template", "labels"),
    [
        ("202555{digits:4}", ["phone", "homePhone", "MOBILE_NO", "Teléfono móvil", "call me on"]),
        ("{ssn_bare}", ["SSN", "social security number", "Seguro Social", "tax_id"]),
        ("{cnpj_lower}", ["CNPJ nº", "cnpj_empresa", "documento"]),
    ],
)
def test_a_label_decides_a_weak_shape(template, labels):
    value = fill(template, Random(1))
    for form in ("{}: {}", '"{}": "{}"', "{}\n{}", "a;{};b\n1;{};2", "|{}|b|\n|-|-|\n|{}|2|"):
        for label in labels:
            assert personal(form.format(label, value)) == [value], (form, label)
        assert personal(form.format("order_id", value)) == [], form


def test_a_heading_reaches_the_end_of_a_long_file():
    random = Random(1)
    numbers = [makers.ssn(random) for _ in range(300)]
    rows = "".join(f'"Lee, Ana",{makers.ssn(random)},{number}\n' for number in numbers)
    assert personal("name,account,ssn\n" + rows) == numbers


def test_well_known_test_cards_count():
    for value in ("4" + "1" * 15, "42" * 8, makers.in_fours("5" * 12 + "4" * 4)):
        assert personal(f"try {value}.") == [value]


def test_a_list_of_phones_is_not_a_diff():
    phones = [f"+120255501{n}" for n in range(10, 14)]
    assert personal("\n".join(phones)) == phones


PIECES = [*"+() .-,|@\n\"'\ud800é٣", "00", "1", "55", "202", "4111", "a", ".com", "DE89", "tel "]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_spans_are_in_range(text):
    assert all(0 <= found.start < found.end <= len(text) for found in scan(text))
