"""Credentials in URLs and HTTP headers."""

import base64
import re

from cdpchat_policy.checks import shapes, stand_ins, values
from cdpchat_policy.checks.names import Kind
from cdpchat_policy.rulebook import Candidate, Span

_PORT = re.compile(r"\d{1,5}(?:[/?#,;\"']|$)|[$%{<][\w{}()<>]+/")
_HOST_END = re.compile(r"@[\w.\[\]:${}<>-]*[/?]")
_EXAMPLE_HOST = re.compile(
    r"@(?:[\w-]{1,63}\.){0,4}(?:example(?:\.(?:com|org|net))?|test|invalid)(?![\w.-])"
)
_SAYS_PASSWORD = re.compile(r"(?:[a-z]+[_-])*(?:password|s[e3]cr[e3]t)(?:[_-](?:[a-z]+|\d{1,3}))*")
_TOKEN = re.compile(r"[\w.~+/|:%-]+=*", re.A)
_COOKIE_NAME = re.compile(r'[ \t]*([\w.$%\[\]-]{1,80})="?')
_COOKIE_VALUE = re.compile(r"[^\s;\"'`\\]+")
_LONGEST_COOKIE = 4096
_SESSION = re.compile(r"(?i)sess|sid|auth|token|jwt|login|remember|secret|key")
_HARMLESS_COOKIE = re.compile(
    r"(?i)_ga|_gid|_gcl|_fbp|__utm|_hj|optanon|.*consent|expires|path|domain|max-age|samesite"
)


def userinfo(found: Candidate) -> Span | bool:
    """The password of `user:password@host`, or a token standing as the user."""
    credentials = found.value
    host = _HOST_END.search(credentials)
    if host and "." in host[0] and not re.search(r"[!#^*]", credentials[host.end() :]):
        credentials = credentials[: host.start()]  # A later @ belongs to the path or the query.
    user, _, password = credentials.partition(":")
    if "/" in user or "?" in user or "[" in user or (_PORT.match(password) and "/" in password):
        return False
    start = found.start + len(user) + 1
    is_example = _EXAMPLE_HOST.match(found.text, found.start + len(credentials))
    if _is_password(password, user) and not (is_example and _SAYS_PASSWORD.fullmatch(password)):
        return start, start + len(password)
    is_token = shapes.looks_random(user, 20) and not shapes.is_placeholder(user)
    return is_token and (found.start, start - 1)


def password(found: Candidate) -> bool:
    return _is_password(found.value, user="")


def _is_password(password: str, user: str) -> bool:
    if len(password) < 4 or shapes.is_placeholder(password[: values.WINDOW]):
        return False
    if password == user and password.isalpha():  # postgres:postgres, guest:guest
        return False
    return shapes.has_digit(password) or not shapes.names_a_secret(password)


def authorization(found: Candidate) -> Span | bool:
    head = _token(found, found.start + values.WINDOW)
    if (
        head.startswith("AWS4-")
        or shapes.is_placeholder(head)
        or shapes.is_expression(head)
        or shapes.is_constant(head)
        or stand_ins.is_no_key(head)
    ):
        return False
    if login := _basic_login(head):
        user, _, password = login.partition(":")
        is_secret = _is_password(password, user) or shapes.looks_random(user)
    else:
        in_header = found.text[found.match_start] in "Aa"
        mixed = len(head) >= 10 and shapes.has_digit(head) and not shapes.names_a_secret(head)
        is_secret = shapes.looks_random(head, 12) or (in_header and mixed)
    return is_secret and (found.start, found.start + len(_token(found, len(found.text))))


def _token(found: Candidate, limit: int) -> str:
    match = _TOKEN.match(found.text, found.start, limit)
    return match[0].rstrip(".:") if match else ""


def _basic_login(token: str) -> str | None:
    try:
        login = base64.b64decode(token + "=" * (-len(token) % 4), validate=True).decode()
    except ValueError:
        return None
    return login if ":" in login and login.isprintable() else None


def cookies(found: Candidate) -> list[Span]:
    """Each cookie that could hold a session; preferences and analytics are left."""
    spans, position = [], found.start
    while name := _COOKIE_NAME.match(found.text, position):
        start = name.end()
        value = _cookie_value(found.text, start, start + values.WINDOW)
        if _holds_a_session(name[1], value):
            value = _cookie_value(found.text, start, len(found.text))
            spans.append((start, start + len(value.rstrip(".,)"))))
        elif "=" in value and "cookie" in (name[1] + value).lower():
            break  # The rule matches again here, and would read the rest twice.
        elif len(value) == values.WINDOW:
            value = _cookie_value(found.text, start, start + _LONGEST_COOKIE)
        position = start + len(value) + name[0].endswith('"')
        if not found.text.startswith(";", position):
            break
        position += 1
    return spans


def _cookie_value(text: str, start: int, limit: int) -> str:
    match = _COOKIE_VALUE.match(text, start, limit)
    return match[0] if match else ""


def _holds_a_session(name: str, value: str) -> bool:
    if _HARMLESS_COOKIE.match(name) or shapes.is_placeholder(value) or stand_ins.is_no_key(value):
        return False
    if _SESSION.search(name) and len(value) >= 10 and shapes.has_digit(value):
        return True
    return shapes.looks_random(value)


def signature(found: Candidate) -> Span | bool:
    value = values.Value(found.value[: values.WINDOW], found.start, '"')
    return values.is_secret(value, Kind.TOKEN)
