"""Telling phone numbers from other digits.

A third of all ten-digit numbers are assigned phones, and people mistype or invent the rest, so
shape and label count for more than the numbering plan does.
"""

import re
from enum import IntEnum

from cdpchat_policy.checks.surroundings import (
    Label,
    among_numbers,
    digits_of,
    label_of,
    stands_alone,
)
from cdpchat_policy.rulebook import Candidate, Span


class _Fit(IntEnum):
    NONE = 0
    LENGTH = 1
    PLAN = 2


_US = r"[2-9]\d\d[2-9]\d{6}"
_BRAZIL = r"[1-9]{2}(?:9\d|[2-5])\d{7}"
# The last two are ranges that are never assigned, and that made-up numbers favour.
_WELL_FORMED = re.compile(rf"1{_US}|55{_BRAZIL}|447\d{{9}}|1555\d{{7}}")
_NATIONAL = re.compile(rf"1?{_US}|(?:55|0)?{_BRAZIL}|0[1-9]\d{{8,9}}")
_UNIX_TIME = re.compile(r"1[4-9]\d{8}(?:\d{3})?")
_BRAZILIAN_MOBILE = re.compile(r"55[1-9]{2}9[6-9]\d{7}")
_YEARS = re.compile(r"(?:19|20)\d\d[ .-](?:19|20)\d\d\Z")
_NOT_A_PHONE = re.compile(
    r"\+?(?:\d{4}-[01]\d-[0-3]\d\b|\d{1,3}(?:\.\d{1,3}){3}\Z|\d+\.\d+(?: |-|\Z)|\d+ \d+\.\d+\Z"
    r"|\d{1,2}\.\d{1,3}\.\d{1,3}[ (-]{1,3}(?:19|20)\d\d-[01]\d)"  # A release and its date.
)
_COUNTING = re.compile(r"\+?1?1234567890?")
_TERM_OF_A_SUM = re.compile(r"\+ (?:\d+\*|\d+0000\b|\d\.\d{11})")
_BLOB_AND_MODE = re.compile(r"\.\.\d{7,} 1[026]0[067][045]{2}\b")  # On a diff's `index` line.
_EXTENSION = re.compile(r"(?:x|ext\.?)[0-9]{1,6}\b")
_DIFF_LINE = re.compile(r"\n(?:@@ |--- |-[0-9]|\+[^0-9(])")
_DIFF_REACH = 2000


def international(found: Candidate) -> Span | bool:
    text, start = found.text, found.start
    if text[start] == "(" and found.value.count("(") > found.value.count(")"):
        start += 1
    # What follows a space may be the next number, so try each place where this one could end.
    gaps = [start + gap.start() for gap in re.finditer(r"(?<=\d) ", text[start : found.end])]
    ends = [
        end
        for end in (found.end, *reversed(gaps))
        if 8 <= len(digits_of(text[start:end])) <= 18 and _is_whole(text, start, end)
    ]
    fits = {end: _fit(text[start:end]) for end in ends}
    end = max(ends, key=fits.__getitem__, default=start)
    return (start, end) if ends and _is_international(text, start, end, fits[end]) else False


def _is_international(text: str, start: int, end: int, fit: _Fit) -> bool:
    value = text[start:end]
    digits = digits_of(value)
    label = label_of(text, start, end)
    if _COUNTING.fullmatch(value):
        return False
    if label is Label.PHONE:
        return fit > _Fit.NONE or (value[0] == "+" and 10 <= len(digits) <= 15)
    if fit is _Fit.NONE or len(digits) < 10 or _NOT_A_PHONE.match(value):
        return False
    if len(re.findall(r"\b\d\b", value)) > 3:
        return False
    if _TERM_OF_A_SUM.match(text, start, end + 1) or _BLOB_AND_MODE.match(text, max(start - 2, 0)):
        return False
    compact = value.lstrip("+").isdigit()
    if label is Label.OTHER:
        return fit is _Fit.PLAN and value[0] == "+" and len(digits) > 10
    if "+" not in value:
        if among_numbers(text, start, end) or re.fullmatch(r"\d{4}(?:[ .-]\d{4})+", value):
            return False
        return fit is _Fit.PLAN and (not compact or len(digits) > 12)
    if start == 0 or text[start - 1] == "\n":
        if _DIFF_LINE.search("\n" + text[max(0, start - _DIFF_REACH) : end + 80]):
            return fit is _Fit.PLAN and not compact and len(digits) > 10
        if compact:
            return fit is _Fit.PLAN and len(digits) > 10
        # An added row of a table does not set a country's code apart, or goes on past the phone.
        if re.match(r"\+\d{4,} \d+ ", value):
            return False
        if fit is _Fit.LENGTH and re.match(r"(?: +\d+)+\r?(?:\n|\Z)", text[end : end + 80]):
            return False
    return fit is _Fit.PLAN or (len(digits) > 10 and not value.startswith(("+10", "+11")))


def united_states(found: Candidate) -> bool:
    value, place = found.value, (found.text, found.start, found.end)
    digits = digits_of(value)[-10:]
    if not _is_whole(*place) or len(set(digits)) == 1:
        return False
    label = label_of(*place)
    if label is Label.PHONE or label is Label.CONTACT:
        return True
    if "(" in value:
        return digits[0] > "1"
    if label is Label.OTHER or digits[0] < "2":
        return False
    if value[-5] == " ":
        return digits[3] > "1" and not among_numbers(*place)
    return True


def brazil(found: Candidate) -> bool:
    value, place = found.value, (found.text, found.start, found.end)
    if not _is_whole(*place):
        return False
    label = label_of(*place)
    if label is Label.PHONE:
        return True
    if _YEARS.search(value) or re.search(r"(\d)\1{7}", digits_of(value)):
        return False
    if "(" in value:
        return True
    if label is Label.OTHER or not _NATIONAL.fullmatch(digits_of(value)):
        return False
    if label is Label.CONTACT:
        return True
    is_mobile = digits_of(value)[-9] == "9" and len(digits_of(value)) > 10
    if value[-5] == "-":
        return is_mobile or " " in value
    return is_mobile and "." not in value[:3] and not among_numbers(*place)


def labelled(found: Candidate) -> bool:
    """Shapes too common to mean anything without a word beside them."""
    place = found.text, found.start, found.end
    digits = digits_of(found.value)
    if not _is_whole(*place) or len(set(digits)) < 3 or _YEARS.fullmatch(found.value):
        return False
    if _COUNTING.fullmatch(found.value):
        return False
    label = label_of(*place)
    if _UNIX_TIME.fullmatch(found.value):
        return label is Label.PHONE and _fit("55" + digits) is _Fit.PLAN
    if label is Label.PHONE:
        return True
    if label is Label.CONTACT:
        return bool(_NATIONAL.fullmatch(digits) or re.fullmatch(r"9\d{4}-\d{4}", found.value))
    is_bracketed = found.value[0] == "(" and 10 <= len(digits) <= 11
    return label is None and (is_bracketed or bool(_BRAZILIAN_MOBILE.fullmatch(found.value)))


def _is_whole(text: str, start: int, end: int) -> bool:
    extension = _EXTENSION.match(text, end)
    return stands_alone(text, start, extension.end() if extension else end)


def _fit(value: str) -> _Fit:
    """How well a number that begins with its country's code fits that country's plan."""
    digits = re.sub("^(?:00|011)", "", digits_of(value.replace("(0)", "")))
    if _WELL_FORMED.fullmatch(digits):
        return _Fit.PLAN
    import phonenumbers  # Takes 30 ms, which most prompts need not pay.

    try:
        number = phonenumbers.parse("+" + digits)
    except phonenumbers.NumberParseException:
        return _Fit.NONE
    reason = phonenumbers.is_possible_number_with_reason(number)
    if reason != phonenumbers.ValidationResult.IS_POSSIBLE:
        return _Fit.NONE
    return _Fit.PLAN if phonenumbers.is_valid_number(number) else _Fit.LENGTH
