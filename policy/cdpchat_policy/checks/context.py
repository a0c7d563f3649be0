"""Values that the name beside them gives away."""

import re

from cdpchat_policy.checks import shapes, values
from cdpchat_policy.checks.names import Kind, kind_of
from cdpchat_policy.rulebook import Candidate, Span

_LONGEST_NAME = 64
_NAME_TAIL = re.compile(r"[\w.-]{0,64}")
# Matched against reversed text: the start of the name, then one more word, as in "API key".
_NAME_HEAD = re.compile(r"([\w.-]*)(?: [A-Za-z]+)?")
_LINE_OPENING = re.compile(r"[-+>#\s]*(?:(?:export|set|ENV|ARG) +)?")
_LINE_ENDING = re.compile(r"[ \t]*(?:[\r\n]|$)|[ \t]+#")
_PHRASE = re.compile(r"[a-z]{2,16}(?: [a-z]{2,16}){3,23}(?=[ \t]*(?:[\r\n]|$))")
_BLOCK = re.compile(r"[|>][-+]?\r?\n[ \t]{1,40}(?=\S+[ \t]*(?:[\r\n]|$))")
_YAML_PROPERTY = re.compile(r"(?<=: )(?:!!str|&[\w-]{1,40}) (?=[\w\"'])")
_TECHNICAL_TERM = re.compile(
    r"\d+-?[a-z-]+|(?i:sha|md|aes|rsa|utf|base|pbkdf|argon|pkcs|oauth|[hre]s|ed|x)[-#.]?\d+[\w-]*"
    r"|\d{4}-\d\d-\d\d[\dTZ:.+-]*|[A-Z]{2,10}-\d{1,5}"
)
_KEYWORD_ARGUMENT = re.compile(r"[a-z_][a-z_0-9]+=\w")
_NAME_PARTS = re.compile(r"(?=\d|.*:)(?:\d{3}-)?[a-z]{1,15}(?:[:-](?:[a-z]{1,15}|v\d|\d{3}))+")
_PASSING = re.compile(r"(?i)\b(?:tests|checks|suites|specs|builds|still|all|now|should|they) \Z")
_TICKET = re.compile(r"(?:RFC|PEP|SEP|CVE|CWE|GH|ISO)-[\d-]+")
_MANAGING = re.compile(r"\b(?:kubectl|oc) (?:delete|describe|edit|get) secret \Z")
_SCHEME = re.compile(r"(?i)[\"']?(?:bearer|basic|token) ")


def assigned(found: Candidate) -> Span | bool:
    """`name = value`, in any language or format."""
    text = found.text
    start, end, kind = _name_at(text, found.match_start)
    if not kind or _SCHEME.match(text, found.start):
        return False
    name, operator = text[start:end], text[end : found.start]
    before = text[max(0, start - 40) : start].rpartition("\n")[2]
    opens_line = _LINE_OPENING.fullmatch(before) is not None
    if operator == ":-" and not before.endswith("{"):  # Not the shell's default, but a minus.
        return False
    if opens_line and name.isupper() and operator in ("=>", "=="):  # The second is the value's.
        return _judged(text, values.read(text, end + 1, whole_word=True), kind, False)
    if operator == ":" and name.endswith(("http", "https")) and text.startswith("//", found.start):
        return False
    if operator == ":" and before[-2:-1].isdigit() and before.endswith(":"):  # Within an ARN.
        return False
    if _is_test_result(name, operator, text[found.start : found.start + 5]):
        return False
    in_environment = operator in ("=", ":-") and name.isupper()
    skipped = _BLOCK.match(text, found.start) or _YAML_PROPERTY.match(text, found.start)
    position = skipped.end() if skipped else found.start
    value = values.read(text, position, whole_word=opens_line and in_environment)
    if value.quote and _closes_a_string(value, before + name + operator):
        return False
    if operator.startswith(":") and _is_no_setting(name, operator, before, value):
        return False
    if opens_line and not value.quote and "==" not in operator:
        if kind is Kind.PASSWORD and (phrase := _PHRASE.match(text, position)):
            return not shapes.is_label(phrase[0]) and phrase.span()
        whole = values.read(text, position, whole_word=True)
        if _ends_line(text, whole) and not re.search(r"[;&,|]\w{3,}=|[,;]$", whole.text):
            return _judged(text, whole, kind, _is_setting(whole, name, operator, before))
    return _judged(text, value, kind, in_environment and _is_plain(value))


def paired(found: Candidate) -> Span | bool:
    """A name and a value in syntax that has no variables, such as XML or a command line."""
    kind = _name_at(found.text, found.match_start)[2]
    return _judged(found.text, values.read(found.text, found.start), kind, True)


def argument(found: Candidate) -> Span | bool:
    """A string after a name in a call. It may be just the next name in a list."""
    kind = _name_at(found.text, found.match_start)[2]
    value = values.read(found.text, found.start)
    before = found.text[max(0, found.match_start - _LONGEST_NAME) : found.match_start]
    if re.search(r"(?i)(?:env|getProperty|fetch|define|environ\.\w+)\(\s*[\"'][\w.]*$", before):
        return _judged(found.text, value, kind, True)
    is_setter = re.search(r"(?:set|with|Set|With|\.)[A-Za-z_]*$", before) is not None
    if found.text[found.start - 1] == "(":
        if found.text.startswith("pass(", found.match_start) and " " in value.text:
            return False  # A test says why it passes.
        plausible = is_setter and _is_unlike_a_word(value.text)
    else:
        is_name = re.fullmatch(
            r"[\w.-]+:\d+|\w*[A-Z]{3}\w*_\w+|_\w+|python[23](?:\.\d+)?", value.text
        )
        if is_name and not shapes.looks_random(value.text, 24):
            return False
        plausible = _is_unlike_a_word(value.text)
    return (plausible or shapes.looks_random(value.text)) and _judged(found.text, value, kind, True)


def mentioned(found: Candidate) -> Span | bool:
    """A value in a sentence or after an option, where most words are only words."""
    start, end, kind = _name_at(found.text, found.match_start)
    value = values.read(found.text, found.start)
    if found.text[start:end].lower() == "pass" and not _is_a_noun(found, start, end):
        return False
    if _MANAGING.search(found.text, max(0, start - 20), found.start):
        return False
    if found.text.startswith(",", end) and _KEYWORD_ARGUMENT.match(value.text):
        return False
    if not value.quote and _is_confided(found, value):
        return _judged(found.text, value, kind, True)
    plausible = bool(value.quote) or _is_unlike_a_word(value.text)
    if "\n" in found.text[found.match_start : found.start]:
        # After `if token:` comes a statement, and after `secret:` a nested setting.
        is_alone = _ends_line(found.text, value) and not re.search(r"[:=(]", value.text.rstrip("="))
        plausible = plausible and is_alone
    is_code = value.quote == "`" and not _is_plain(value) and not _is_unlike_a_word(value.text)
    return plausible and not is_code and _judged(found.text, value, kind, False)


def option(found: Candidate) -> Span | bool:
    """`--password value`, which help texts follow with an ordinary word."""
    words = re.match(r"[\w-]+", found.text[found.match_start : found.start])
    assert words is not None
    value = values.read(found.text, found.start)
    plausible = bool(value.quote) or _is_unlike_a_word(value.text)
    return plausible and _judged(found.text, value, kind_of(words[0]), False)


def password(found: Candidate) -> Span | bool:
    """A place where only a password can stand."""
    value = values.read(found.text, found.start)
    return _judged(found.text, value, Kind.PASSWORD, _is_plain(value))


def unnamed(found: Candidate) -> Span | bool:
    """A place where a password is likely, so an ordinary word is not taken for one."""
    value = values.read(found.text, found.start)
    return _is_unlike_a_word(value.text) and _judged(found.text, value, Kind.PASSWORD, False)


def named_after(found: Candidate) -> Span | bool:
    """The word before "is the password", and the like."""
    text, end = found.text, found.start
    start = max(0, end - values.WINDOW)
    before = text[start:end].rstrip("\"'`")
    word = re.split(r"[\s\"'`]", before)[-1]
    if text.startswith(" |", end):  # chpasswd reads `user:password`.
        word = word.partition(":")[2]
    elif text[end] == '"' and not before.removesuffix(word).endswith(('"value": "', '"value":"')):
        return False
    value = values.Value(word, start + len(before) - len(word), "")
    return _is_unlike_a_word(word) and _judged(text, value, Kind.PASSWORD, False)


def _judged(text: str, value: values.Value, kind: Kind, literal: bool) -> Span | bool:
    return values.is_secret(value, kind, literal=literal) and value.span(text)


def _name_at(text: str, position: int) -> tuple[int, int, Kind]:
    head = _NAME_HEAD.match(text[max(0, position - _LONGEST_NAME) : position][::-1])
    tail = _NAME_TAIL.match(text, position)
    assert head is not None
    assert tail is not None
    start, end = position - head.end(1), tail.end()
    kind = kind_of(text[start:end])
    if kind is Kind.BARE_KEY or text[start:end].lower() in ("token", "phrase"):
        wider = kind_of(text[position - head.end() : end])
        kind = kind if wider is Kind.TOKEN else wider
    return start, end, kind


def _is_a_noun(found: Candidate, start: int, end: int) -> bool:
    """Whether "pass" stands for a password, which in code and its comments it seldom does."""
    before = found.text[max(0, start - 40) : start]
    if re.search(r"(?i)\b(?:user(?:name)?|login)\b[ :=]+\S+ (?:and |/ )?\Z", before):
        return True
    return found.text[end : found.start] == " is "


def _is_confided(found: Candidate, value: values.Value) -> bool:
    """In "my password is sunshine.", a word that ends the sentence and is no adjective."""
    said = found.text[max(0, found.match_start - 3) : found.start].lower()
    ends = found.text[value.start + len(value.text) : value.start + len(value.text) + 1]
    is_adjective = re.search(r"(?:ed|ing|ble|ive|ent|ure|ect|less|ly|ful|ous|en)$", value.text)
    return said == "my password is " and ends in ".\n" and not is_adjective


def _is_test_result(name: str, operator: str, value: str) -> bool:
    return name == "PASS" and operator == ": " and value.lower().startswith("test")


def _is_no_setting(name: str, operator: str, before: str, value: values.Value) -> bool:
    """Whether the colon belongs to a sentence, or joins the parts of a name in a string."""
    if operator == ":":
        is_inside = not value.quote and re.search(r"[\"'](?:[\w-]+:)*\Z", before)
        return name.endswith("auth") and bool(is_inside and _NAME_PARTS.fullmatch(value.text))
    in_sentence = re.search(r"[A-Za-z] \Z", before) is not None
    if name == "pass" and in_sentence:
        return " " in value.text or _PASSING.search(before) is not None
    return in_sentence and not value.quote and _TICKET.fullmatch(value.text) is not None


def _closes_a_string(value: values.Value, before: str) -> bool:
    """As the second quote of `ask("Password:", "x")` does."""
    return before.count(value.quote) % 2 == 1 and value.text.startswith(tuple(" ,)+.;]}%:"))


def _ends_line(text: str, value: values.Value) -> bool:
    return _LINE_ENDING.match(text, value.start + len(value.text)) is not None


def _is_setting(value: values.Value, name: str, operator: str, before: str) -> bool:
    """Whether a line that holds only a name and a bare value is configuration, and not code."""
    if operator == "=" and name.isupper():
        return _is_plain(value) or not shapes.names_a_secret(value.text)
    if re.fullmatch(r"[a-z]+\.[a-z]+\d{2,}", value.text, re.I):
        return True
    is_word = value.text.isalpha() and value.text.islower()
    return is_word and (operator.strip() == ":" or not before) and not name.startswith("self.")


def _is_plain(value: values.Value) -> bool:
    return not (shapes.is_expression(value.text) or "_" in value.text)


def _is_unlike_a_word(text: str) -> bool:
    if _TECHNICAL_TERM.fullmatch(text):
        return shapes.looks_random(text)
    if shapes.has_digit(text) or re.search(r"[@#$%^&*!]\w", text):
        return True
    return (
        len(re.findall(r"-[a-z]{3}", text)) >= 3
        or shapes.is_jumbled(text)
        or shapes.looks_random(text, 10)
    )
