"""Telling a vendor's token from a placeholder, an identifier or a stretch of base64.

A pattern may open with `(?:\\b|_)`, as RE2 cannot look behind; the underscore is dropped here.
"""

import re

from cdpchat_policy.rulebook import Candidate, Check, Span

# Enough to judge by, and it keeps an endless token cheap.
_SAMPLE = 400

_PLACEHOLDER = re.compile(
    r"x{6}|X{6}|0{16}|EXAMPLE|[Ee]xample|(?i:redacted|placeholder|change_?me|replace_?me)"
    r"|(?i:your[_-]?(?:api|key|token|secret|access|bot|real)|(?:key|token|goes)[_-]?here)"
    r"|[_-](?:your|YOUR)[_-]"
)
_FILLER = re.compile(r"([xX0*#._-])\1{15}$")
_PIECE = re.compile(r"[A-Za-z0-9]+")
_WORD = re.compile(
    r".{1,4}|\d{1,8}|[A-Z]{1,15}\d{0,4}|\d?[a-z]{1,19}\d{0,4}"
    r"|[a-z]{0,14}(?:(?:[A-Z][a-z]{2,14}|To|By|Of|In|Is|Id|API|URL|HTTP|JSON)(?:64|32|2)?)+"
)
_LONG_PIECE = re.compile(r"[A-Za-z0-9]{20}")
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]*")
_WORD_IN_SK = re.compile(r"(?:ta|di|ri|ma|de|fla|kio|(?<![a-z])a)\Z", re.I)
_PUBLIC_PREFIXES = frozenset({"pk", "pub", "public", "publishable", "cs", "evt", "client"})


def not_placeholder(candidate: Candidate) -> bool:
    sample = _sample(candidate)
    return not (_PLACEHOLDER.search(sample) or _FILLER.search(sample[-16:]))


def token(candidate: Candidate) -> Span | bool:
    """For a distinctive prefix: almost anything may stand before it and after it."""
    return _judge(candidate, blob=64)


def short_prefix(candidate: Candidate) -> Span | bool:
    """For a prefix that base64 holds by chance, or that is a word in longer names."""
    if candidate.text.startswith("key", candidate.start) and _before(candidate, 1) == "-":
        return False
    return not _sample(candidate)[4:].isdigit() and _judge(candidate, blob=12)


def mixed_case(candidate: Candidate) -> Span | bool:
    """For a prefix that names also put before a hash."""
    return _is_mixed(_sample(candidate)[3:]) and short_prefix(candidate)


def with_digit(candidate: Candidate) -> Span | bool:
    """For a format that is otherwise the shape of a camel-case name."""
    sample = _sample(candidate)
    return (
        any(map(str.isdigit, sample))
        and sum(map(len, re.findall("[A-Z][a-z]{3,}", sample))) < len(sample) * 0.55
        and mixed_case(candidate)
    )


def random_body(candidate: Candidate) -> Span | bool:
    """For a body whose alphabet also spells kebab-case names and UUIDs."""
    sample = _sample(candidate)
    return bool(_is_mixed(sample) or _LONG_PIECE.search(sample)) and short_prefix(candidate)


def aws_key_id(candidate: Candidate) -> Span | bool:
    value = _sample(candidate)
    if value.startswith("AKIA"):
        return len(value) <= 24 and short_prefix(candidate)
    # The other prefixes also occur in words, in hexadecimal and in DNA.
    return (
        len(value) == 20
        and not _before(candidate, 1).isupper()
        and not set(value) <= set("0123456789ABCDEF")
        and not set(value) <= set("ACGT")
        and not value.startswith("ASIAPAC")
        and short_prefix(candidate)
    )


def shared_access_signature(candidate: Candidate) -> bool:
    around = candidate.text[max(0, candidate.start - 300) : candidate.end + 300]
    return not_placeholder(candidate) and re.search(r"\bs[ev]=\d", around) is not None


def _telegram(candidate: Candidate) -> Span | bool:
    body = _sample(candidate).partition(":")[2]
    return len(body) <= 40 and _is_mixed(body) and not is_wordy(body) and token(candidate)


def unknown_vendor(candidate: Candidate) -> Span | bool:
    prefix, kind, body = re.split("[_-]", _sample(candidate), maxsplit=2)
    if prefix in _PUBLIC_PREFIXES:
        return False
    # After `key` or `test`, a hash is more likely a cache key or a build than a credential.
    if kind in ("live", "sk", "secret", "pat", "apikey"):
        return random_body(candidate)
    return len(body) >= 24 and _is_mixed(body) and is_random(body) and short_prefix(candidate)


def is_wordy(text: str) -> bool:
    """Whether it reads as a name in snake, kebab or camel case."""
    return all(_WORD.fullmatch(piece[0]) for piece in _PIECE.finditer(text))


def is_random(text: str) -> bool:
    """Whether it mixes the cases with few of the lower-case runs that words make."""
    in_words = sum(map(len, re.findall("[a-z]{4,}", text)))
    return _is_mixed(text) and in_words < len(text) * 0.6 and not is_wordy(text)


def _judge(candidate: Candidate, blob: int) -> Span | bool:
    sample = _sample(candidate)
    if not not_placeholder(candidate) or is_wordy(sample):
        return False
    if sample.startswith(("sk-", "sk_")) and _ends_a_word(candidate):
        return False
    run = _BASE64_RUN.match(_before(candidate, 64)[::-1])
    if run and run.end() >= blob and _is_blob(run[0][::-1]):
        return False
    start = candidate.start
    opens_with_boundary = sample[0] == "_" and start == candidate.match_start
    return start + opens_with_boundary, candidate.end


def _ends_a_word(candidate: Candidate) -> bool:
    """`task-` or `disk_`, unless what follows could only be a key's own prefix and body."""
    sample = _sample(candidate)
    named = sample[3:].startswith(("proj-", "ant-", "live_", "or-v"))
    return not named and _WORD_IN_SK.search(_before(candidate, 4)) is not None


def _is_blob(run: str) -> bool:
    # Only the end counts: a path may well hold a random id some way before a token.
    return is_random(run) and not is_wordy(run[-16:])


def _is_mixed(text: str) -> bool:
    return text != text.lower() and text != text.upper()


def _sample(candidate: Candidate) -> str:
    return candidate.text[candidate.start : min(candidate.end, candidate.start + _SAMPLE)]


def _before(candidate: Candidate, length: int) -> str:
    return candidate.text[max(0, candidate.start - length) : candidate.start]


def _led_by(lead: str, check: Check = token) -> Check:
    """For a token whose marker is not at its start: the pattern finds the marker, and this what
    leads up to it. A pattern that opened with a counted run would make RE2 crawl over base64."""

    def judge(candidate: Candidate) -> bool | Span | list[Span]:
        text, marker = candidate.text, candidate.start
        found = re.compile(rf"(?:{lead})\Z", re.ASCII).search(text, max(0, marker - 80), marker)
        if found is None:
            return False
        return check(Candidate(text, found.start(), found.start(), candidate.end))

    return judge


airtable_token = _led_by("pat[A-Za-z0-9]{14}")
azure_client_secret = _led_by(r"[\w.~-]{3}\d")
azure_marked_key = _led_by("[A-Za-z0-9+/]{76}")
azure_service_key = _led_by("[A-Za-z0-9]{52}")
discord_token = _led_by(r"\b[MNO][\w-]{22,27}", mixed_case)
mailchimp_key = _led_by("[0-9a-f]{32}")
mailgun_token = _led_by(r"\b[0-9a-f]{32}")
new_relic_licence = _led_by(r"\b(?:eu01xx)?[0-9a-fA-F]{30,36}")
ngrok_token = _led_by(r"\b[23][A-Za-z0-9]{26}", mixed_case)
telegram_token = _led_by(r"\d{6,12}", _telegram)
terraform_token = _led_by("[A-Za-z0-9]{0,14}")
