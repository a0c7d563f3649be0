"""Seeing through the ways in which a value is written so that no rule would know it."""

import base64
import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from urllib.parse import unquote

from cdpchat_policy.rulebook import Span, as_bytes, compile_latin1
from cdpchat_policy.terminal import renderings
from cdpchat_policy.views import Excerpts, Original, Rewritten, View

MAX_LAYERS = 3
_BLOCK = 2048

_INVISIBLE = (
    "\xad\u034f\u061c\u115f\u1160\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef"
)
_LOOK_ALIKE = "\xa0\u2000-\u200a\u202f\u205f\u3000\ufe50-\ufe6b\uff01-\uff5e\U0001d400-\U0001d7ff"
_PLAINER = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u201c\u201d\u201e", '"'),
}
# Rules see only Latin letters.
_TRANSLATED = {
    **dict.fromkeys(["密码是", "密碼是", "パスワードは"], " password is "),
    **dict.fromkeys(["密码", "密碼", "パスワード", "비밀번호", "пароль", "Пароль"], " password"),
    **dict.fromkeys(["密钥", "密鑰"], " secret"),
}
_INVISIBLES = re.compile(f"[{_INVISIBLE}]")
_UNUSUAL = re.compile(f"[{_INVISIBLE}{_LOOK_ALIKE}{''.join(_PLAINER)}]")
_FOREIGN_NAMES = re.compile("|".join(_TRANSLATED))

_BACKSLASHED = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt\"'/\\@._+-]))")
_PERCENTED = re.compile(r"%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3}|\+", re.I)
# A form writes spaces as `+`, so a card's number may come with no percent sign at all.
_PERCENT_SIGN = r"(?:%(?:[2-7][0-9a-fA-F]|0[9aAdD]|[c-fC-F][0-9a-fA-F]%)|\+\d{4,6}\+\d{4})"
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#x[0-9a-f]{1,6}|amp|quot|apos|lt|gt|commat|nbsp);", re.I)

# Three bytes of ASCII text leave only these choices for each of four base64 characters. That keeps
# hashes and long names from being decoded in vain, and finds where the groups begin.
_TEXT_GROUP = "[ACDI-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/_-]"
_BASE64_TEXT = f"(?:{_TEXT_GROUP}){{3}}"
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]+={0,2}")
_WRAPPED_LINE = re.compile(r"\r?\n[ \t]{0,16}([A-Za-z0-9+/]+={0,2})")
_HEX_TEXT = r"(?:[2-7][0-9a-fA-F]){14,}"
_WRAP_WIDTHS = (60, 64, 70, 72, 76, 80)


def readings(text: str) -> Iterator[tuple[View, bytes]]:
    """The text as it stands, and each way of decoding parts of it, to MAX_LAYERS deep."""
    return _readings(Original(text), MAX_LAYERS)


def _readings(view: View, layers: int) -> Iterator[tuple[View, bytes]]:
    for plain in chain.from_iterable(map(_plainly, renderings(view))):
        data = as_bytes(plain.text)
        yield plain, data
        if layers:
            for decoded in _decodings(plain, data):
                if decoded.text:
                    yield from _readings(decoded, layers - 1)


def _plainly(view: View) -> Iterator[View]:
    if view.text.isascii():
        yield view
        return
    view = Rewritten(view, _FOREIGN_NAMES, lambda m: _TRANSLATED[m[0]], _beyond_ascii(view.text))
    spans = _beyond_ascii(view.text)
    yield Rewritten(view, _UNUSUAL, _plain_form(""), spans)
    # An invisible character may split a value, or be all that parts it from its neighbour.
    if lines := list(_lines_with_invisibles(view.text, spans)):
        yield Rewritten(Excerpts(view, lines, decoded=False), _UNUSUAL, _plain_form(" "))


def _beyond_ascii(text: str) -> list[Span]:
    """Source code has few such stretches, and Python's own patterns are slow over the rest."""
    spans: list[Span] = []
    for start in range(0, len(text), _BLOCK):
        if not text[start : start + _BLOCK].isascii():
            joined = spans.pop()[0] if spans and spans[-1][1] == start else start
            spans.append((joined, start + _BLOCK))
    return spans


def _lines_with_invisibles(text: str, spans: list[Span]) -> Iterator[tuple[Span, str]]:
    end = 0
    for first, last in spans:
        while match := _INVISIBLES.search(text, max(first, end), last):
            start = text.rfind("\n", 0, match.start()) + 1
            end = text.find("\n", match.end()) % (len(text) + 1)
            yield (start, end), text[start:end]


def _plain_form(gap: str) -> Callable[[re.Match[str]], str]:
    def replace(match: re.Match[str]) -> str:
        if _INVISIBLES.match(match[0]):
            return gap
        return _PLAINER.get(match[0]) or unicodedata.normalize("NFKC", match[0])

    return replace


def _decodings(view: View, data: bytes) -> Iterator[View]:
    escapes = (
        (r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'/@._+-])""", _BACKSLASHED, _unescape),
        (_PERCENT_SIGN, _PERCENTED, _unquote),
        (r"&(?:#[0-9x]|quot;|commat;|amp;|nbsp;)", _ENTITY, _unentity),
    )
    for sign, pattern, replace in escapes:
        lines = Excerpts(view, _lines_with(sign, view.text, data), decoded=False)
        yield Rewritten(lines, pattern, replace)
    yield Excerpts(view, _base64_runs(view.text, data), decoded=True)
    yield Excerpts(view, _hex_runs(data), decoded=True)


def _lines_with(sign: str, text: str, data: bytes) -> Iterator[tuple[Span, str]]:
    for match in _compiled(sign + r"[^\n]*").finditer(data):
        start, end = data.rfind(b"\n", 0, match.start()) + 1, match.end()
        yield (start, end), text[start:end]


def _unescape(match: re.Match[str]) -> str:
    if code := match[1] or match[2]:
        return chr(int(code, 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(match[3], match[3])


def _unquote(match: re.Match[str]) -> str:
    return " " if match[0] == "+" else unquote(match[0])


def _unentity(match: re.Match[str]) -> str:
    return html.unescape(match[0])


def _base64_runs(text: str, data: bytes) -> Iterator[tuple[Span, str]]:
    position = 0
    while match := _compiled(_BASE64_TEXT).search(data, position):
        start = match.start()
        while start - 4 >= position and _is_base64(text[start - 4 : start]):
            start -= 4
        run = _BASE64_RUN.match(text, start)
        assert run is not None
        lines, position = [run[0]], run.end()
        while (
            len(lines[-1]) in _WRAP_WIDTHS
            and not lines[-1].endswith("=")
            and (line := _WRAPPED_LINE.match(text, position))
            and (len(line[1]) % 4 == 0 or len(line[1]) == len(lines[0]))
        ):
            lines.append(line[1])
            position = line.end()
        if decoded := _from_base64("".join(lines).rstrip("=")):
            yield (start, position), decoded


def _is_base64(group: str) -> bool:
    return "=" not in group and _BASE64_RUN.fullmatch(group) is not None


def _from_base64(digits: str) -> str | None:
    if len(digits) % 4 == 1:
        digits = digits[:-1]
    data = base64.b64decode(digits.replace("-", "+").replace("_", "/") + "==")
    if data.count(0) * 3 > len(data):  # UTF-16, as PowerShell encodes its commands.
        data = data.replace(b"\0", b"")
    return data.decode(errors="replace")


def _hex_runs(data: bytes) -> Iterator[tuple[Span, str]]:
    for match in _compiled(_HEX_TEXT).finditer(data):
        if not match[0].isdigit():
            yield match.span(), bytes.fromhex(match[0].decode()).decode()


_compiled = cache(compile_latin1)
