"""Telling cards, bank accounts and tax numbers from other digits."""

import re

from cdpchat_policy.checks import checksums
from cdpchat_policy.checks.surroundings import (
    Label,
    among_numbers,
    digits_of,
    is_quantity,
    label_of,
    stands_alone,
)
from cdpchat_policy.rulebook import Candidate, Span

# The prefixes in use, by the length of the card's number.
_ISSUERS = {
    13: re.compile("4"),
    14: re.compile("30[0-5]|3[689]"),
    15: re.compile("3[47]|1800|2131"),
    16: re.compile(
        "4|5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720|220[0-4]|35|6011|6[25]|64[4-9]"
        "|50(?:18|20|38|4|6|9)|5893|606282|63(?:04|6|7)|67(?:59|6)"
    ),
    19: re.compile("4"),
}
_MAX_CARD_GROUPS = 12
_CARD_GROUPINGS = [(4, 4, 4, 4, 3), (4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (4, 4, 4, 2)]
_CARD_GROUPINGS += [(4, 4, 4, 1), (4, 4, 5), (4, 4, 4)]

_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_LENGTHS = {code: n for n, codes in _IBAN_COUNTRIES.items() for code in codes.split()}

_ISSUABLE_SSN = re.compile(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}")
_COMPACT_TIME = re.compile(r"(?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d")


def card(found: Candidate) -> list[Span]:
    """A run of groups may hold several cards, or a card between an amount and its expiry date."""
    text = found.text
    if len(found.value) > 6 * _MAX_CARD_GROUPS:
        return []
    groups = [match.span() for match in re.compile("[0-9]+").finditer(text, found.start, found.end)]
    sizes = tuple(end - start for start, end in groups)
    spans: list[Span] = []
    for first, (start, _) in enumerate(groups):
        if spans and start < spans[-1][1]:
            continue
        shapes = [(sizes[first],)] if sizes[first] >= 12 else _CARD_GROUPINGS
        for shape in shapes:
            # Otherwise a part of every mistyped card would get a second chance.
            is_part = sum(shape) < 14 and len(shape) > 1 and sizes != shape
            if sizes[first : first + len(shape)] == shape and not is_part:
                end = groups[first + len(shape) - 1][1]
                # Five or more groups of four are a table, unless a label says otherwise.
                if _is_card(text, start, end, in_table=sizes.count(4) > 4):
                    spans.append((start, end))
                    break
    return spans


def _is_card(text: str, start: int, end: int, *, in_table: bool) -> bool:
    digits = digits_of(text[start:end])
    if digits[0] == "0" or not checksums.luhn(digits) or not stands_alone(text, start, end):
        return False
    label = label_of(text, start, end)
    issuer = _ISSUERS.get(len(digits))
    if issuer is None or not issuer.match(digits):
        # Times since 1970 begin with 1, and a tenth of them pass the checksum.
        return label is Label.CARD and digits[0] in "3456"
    if label is Label.CARD:
        return True
    # Ids are seldom typed in groups with spaces, so such a card outweighs a word like "order".
    if in_table or (label is Label.OTHER and " " not in text[start:end]):
        return False
    if len(digits) < end - start:
        return len(digits) > 13
    return not is_quantity(text, start, end) and not (
        len(digits) in (13, 19) and among_numbers(text, start, end)
    )


def iban(found: Candidate) -> Span | bool:
    """The pattern finds the beginning; the country says how much more to read."""
    length = _IBAN_LENGTHS.get(found.value[:2].upper())
    if length is None:
        return False
    whole = re.compile(rf"\w(?:[ .-]{{0,2}}[A-Za-z0-9]){{{length - 1}}}(?![A-Za-z0-9])")
    match = whole.match(found.text, found.start)
    if match is None or not checksums.iban(re.sub("[ .-]", "", match[0])):
        return False
    # One in 97 hashes that begin like `be12` would pass.
    is_hash = re.fullmatch("[0-9a-f-]+", match[0]) and re.search("[a-f]", match[0][2:])
    return False if is_hash else match.span()


def ssn(found: Candidate) -> bool:
    place = found.text, found.start, found.end
    if not _ISSUABLE_SSN.fullmatch(digits_of(found.value)) or not stands_alone(*place):
        return False
    label = label_of(*place)
    if label is Label.SSN or label is Label.DOCUMENT:
        return True
    if label is Label.OTHER or found.value[3] != found.value[-5]:
        return False
    return "-" in found.value or (" " in found.value and not among_numbers(*place))


def cpf(found: Candidate) -> bool:
    return checksums.cpf(digits_of(found.value)) and _is_tax_number(found, Label.CPF)


def cnpj(found: Candidate) -> bool:
    value = found.value
    if not checksums.cnpj(re.sub("[ ./-]", "", value)):
        return False
    # Hashes, names, words and times can have the same shape.
    doubtful = "/" not in value and bool(
        value != value.upper()
        or _COMPACT_TIME.fullmatch(value)
        or (re.fullmatch("[0-9A-F]+", value) and not value.isdigit() and value[8:11] != "000")
    )
    return _is_tax_number(found, Label.CNPJ, needs_label=doubtful)


def _is_tax_number(found: Candidate, own: Label, *, needs_label: bool = False) -> bool:
    """Two check digits leave one in a hundred other numbers, so only weak shapes need more."""
    place = found.text, found.start, found.end
    if not stands_alone(*place):
        return False
    label = label_of(*place)
    if label in (own, Label.DOCUMENT):
        return True
    if needs_label:
        return False
    if found.value[-3] == "-":
        return True
    if label is Label.OTHER or among_numbers(*place):
        return False
    return not (found.value.isalnum() and is_quantity(*place))
