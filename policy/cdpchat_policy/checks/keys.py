"""Finding how far a private key reaches, however its lines were quoted, prefixed or cut."""

import re
import string

from cdpchat_policy.checks.vendors import is_random, not_placeholder
from cdpchat_policy.rulebook import Candidate, Span

# Less than this holds only the fixed opening that documentation shows before its "...".
_MIN_BODY = 40
# Room between two lines for quotes, indentation or a log's prefix.
_MAX_GAP = 100
_MAX_HEADERS = 400

_BASE64 = frozenset(string.ascii_letters + string.digits + "+/")
_RUN = re.compile(r"[A-Za-z0-9+/]{16,}={0,2}")
_HEADER = re.compile(r"(?:Proc-Type|DEK-Info|Version|Comment|Subject|Charset): ")
_ARMOUR = re.compile(r"(BEGIN|END) [A-Z0-9 ]{0,30}(?:KEY|CERTIFICATE)(?: BLOCK)?(?: ?-{1,5})?")
_BREAK = r"(?:\r?\n|(?:\\{1,2}r)?\\{1,2}n)"
_SHORT_LAST_LINE = re.compile(
    # Padding marks it whatever the line's prefix; without padding it must stand alone.
    r"[^=]{1,100}?(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{2,15}={1,2}"
    r"(?=[\r\n\"'\\]|$)"
    rf"|(?:[\"', +]{{0,4}}{_BREAK}){{1,2}}[ \t\"'>#-]{{0,40}}[A-Za-z0-9+/]{{1,64}}"
    r"(?=[\r\n\"'\\]|\.\.\.|$)"
)
_JWK_SIGN = re.compile(r"\b(?:kty|crv)\b")


def after_header(candidate: Candidate) -> Span | bool:
    end = _reach(candidate.text, candidate.end)
    return end is not None and (candidate.start, end)


def headerless(candidate: Candidate) -> Span | bool:
    end = _reach(candidate.text, candidate.start)
    return end is not None and (candidate.start, end)


def before_footer(candidate: Candidate) -> Span | bool:
    """A key whose beginning was cut off."""
    text, start, size = candidate.text, candidate.start, 0
    while True:
        low = max(0, start - 2 * _MAX_GAP)
        for armour in _ARMOUR.finditer(text, low, start):
            low = armour.end()
        runs = [run for run in _RUN.finditer(text, low, start) if _is_body(run[0])]
        if not runs or start - runs[-1].end() > _MAX_GAP:
            return size >= _MIN_BODY and (start, candidate.end)
        start = runs[-1].start()
        while start > 0 and text[start - 1] in _BASE64:  # The window may have cut a long line.
            start -= 1
        size += runs[-1].end() - start


def jwk_member(candidate: Candidate) -> bool:
    low, high = max(0, candidate.start - 3000), candidate.end + 3000
    return not_placeholder(candidate) and bool(_JWK_SIGN.search(candidate.text, low, high))


def _reach(text: str, position: int) -> int | None:
    """Where the body that starts near `position` ends, with its END line if it has one."""
    size = 0
    gap = _MAX_HEADERS if _HEADER.search(text, position, position + _MAX_GAP) else _MAX_GAP
    while True:
        armour = _ARMOUR.search(text, position, position + gap + 60)
        limit = armour.start() if armour else position + gap + 60
        run = next((r for r in _RUN.finditer(text, position, limit) if _is_body(r[0])), None)
        if run is None or run.start() > position + gap:
            break
        whole = _RUN.match(text, run.start()) if armour is None else run
        position = (whole or run).end()
        size += position - run.start()
        gap = _MAX_GAP
    if size < _MIN_BODY:
        return None
    if armour and armour[1] == "END":
        return armour.end()
    last = _SHORT_LAST_LINE.match(text, position)
    return last.end() if last else position


def _is_body(run: str) -> bool:
    return is_random(run[:80])
