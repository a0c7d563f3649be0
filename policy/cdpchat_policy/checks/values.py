"""Reading the value that begins at a position: where it ends, and whether it is a secret."""

import re
from typing import NamedTuple

from cdpchat_policy.checks import shapes, stand_ins
from cdpchat_policy.checks.names import Kind
from cdpchat_policy.rulebook import Span

# Only this much is judged, so that rejecting a value costs the same however long it is.
WINDOW = 160

_OPENING = re.compile(
    r"""(?:[(\[]\s{0,40}|(?:new\ )?(?:Secret\w{0,8}|Some|String(?:::from)?|\[\]byte|Buffer\.from)\(
    |ConvertTo-SecureString\ )?(?:[bruBRULNE@]|f)?(\"\"\"|'''|["'`]|\*\*`?(?=[^*\s]{1,160}\*\*))""",
    re.X,
)
_QUOTED = {
    quote: re.compile(rf"(?:[^{quote}\\\r\n]+|\\.|{quote}{{2}}(?=\w))*+") for quote in "\"'`"
} | {"*": re.compile(r"[^*\s]*")}
# An unquoted value stops at white space, or where the next field or enclosing syntax begins.
_BARE = re.compile(r"\S*")
_INLINE = re.compile(
    r"""(?:(?![&;,|](?:amp;)?
    (?:[A-Za-z][a-z_.\[\]-]{1,24}(?:\ ?[A-Z][A-Za-z]{1,12}){0,2}|[A-Z_]{3,24})=
    |["'`](?:[\s,;)\]}>]|\.\s|\.?$)|</\w|\\[nr"])\S)*+""",
    re.X,
)
_SYMBOL = re.compile(r"[!@#$%^&*?~]")
_PATTERN = re.compile(
    r"\\(?:x[0-9a-f]{2}|[uU][0-9a-f]{4}|[wds][+*{])|(?:a-z|A-Z|0-9|a-f)[^]]{0,20}\]|^\^.*\$$"
)
_PUNCTUATION = re.compile(r"[][(){}<>|;:,]")
_PAIRS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value(NamedTuple):
    text: str  # At most WINDOW characters of it.
    start: int
    quote: str
    whole_word: bool = False

    def span(self, source: str) -> Span:
        if len(self.text) < WINDOW - 8:
            return self.start, self.start + len(self.text)
        return self.start, self.start + len(_read(source, self, len(source)))


def read(source: str, position: int, *, whole_word: bool = False) -> Value:
    """With `whole_word`, as in a .env file, only white space ends an unquoted value."""
    opening = _OPENING.match(source, position)
    start, quote = (opening.end(), opening[1][-1]) if opening else (position, "")
    blank = Value("", start, quote, whole_word)
    text = _read(source, blank, start + WINDOW)
    if quote and len(text) < WINDOW - 1 and not _is_closed(source, start + len(text), quote):
        # Cut off, or else the quote ended an earlier string.
        blank = Value("", start, "")
        text = _read(source, blank, start + WINDOW) if source[start : start + 1].isalnum() else ""
    return Value(text, start, blank.quote, blank.whole_word)


def _is_closed(source: str, end: int, quote: str) -> bool:
    return source.startswith(quote, end) and not source[end + 1 : end + 2].isalnum()


def _read(source: str, value: Value, limit: int) -> str:
    pattern = _QUOTED[value.quote] if value.quote else _BARE if value.whole_word else _INLINE
    match = pattern.match(source, value.start, limit)
    assert match is not None
    if value.quote or (value.whole_word and _SYMBOL.search(match[0])):
        return match[0]
    return _without_punctuation(match[0])


def _without_punctuation(text: str) -> str:
    if len(text) > 24:  # A shorter value was cut off to hide it.
        text = text.removesuffix("…")
    bare = text.rstrip(".,;:\"'`)]}>\\")
    symbols = len(_SYMBOL.findall(bare)) + len(_PUNCTUATION.findall(bare))
    if symbols >= 2 and _PUNCTUATION.search(bare) and not shapes.is_expression(bare):
        return text  # Drawn from the whole keyboard, so its last characters may be its own.
    closer = text[len(bare) : len(bare) + 1]
    if closer in _PAIRS and bare.count(_PAIRS[closer]) > bare.count(closer):
        return bare + closer
    # After a long plain token, these belong to the sentence; after `Summer2024`, to the value.
    plain = bare.rstrip("!?")
    return plain if len(plain) >= 24 and not _SYMBOL.search(plain) else bare


def is_secret(value: Value, kind: Kind, *, literal: bool = False) -> bool:
    """`literal` says that the place allows no variable or ordinary word, even unquoted."""
    text = value.text
    if len(text) < (4 if kind is Kind.PASSWORD else 6) or kind is Kind.INNOCENT:
        return False
    may_be_code = not value.quote and (not literal or text.endswith((")", "]", "(", "[")))
    if may_be_code and (shapes.is_expression(text) or shapes.is_variable(text)):
        return False
    if shapes.is_placeholder(text) or _PATTERN.search(text):
        return False
    if kind <= Kind.SECRET and stand_ins.is_no_key(text):
        return False
    if kind is Kind.BARE_KEY:
        return _is_key_material(text)
    if shapes.looks_random(text, 12 if value.quote or literal else 16):
        return True
    return kind >= Kind.SECRET and _is_made_up(text, kind, literal or bool(value.quote))


def _is_key_material(text: str) -> bool:
    if re.fullmatch(r"[0-9a-fA-F]+", text):
        return len(text) in (32, 48, 64) and shapes.looks_random(text)
    if re.fullmatch(r"(?:[A-Za-z][a-z]+-){2,}[0-9a-f]{32,}", text):  # A build cache's key.
        return False
    mixed = text not in (text.lower(), text.upper()) and shapes.has_digit(text)
    return mixed and bool(re.fullmatch(r"[\w+/-]+=*", text)) and shapes.looks_random(text, 20)


def _is_made_up(text: str, kind: Kind, literal: bool) -> bool:
    """Whether a person could have chosen it as a password."""
    if shapes.names_a_secret(text) or shapes.is_constant(text) or shapes.is_label(text):
        return False
    if not any(map(str.isalpha, text)):
        return kind is Kind.PASSWORD and text.isdigit() and len(text) >= 6
    if shapes.has_digit(text) or _SYMBOL.search(text) or shapes.is_jumbled(text):
        return len(text) >= 6
    if len(re.findall(r"[a-zA-Z]{3,}", text)) >= (3 if literal and kind is Kind.PASSWORD else 4):
        return True
    return literal and kind is Kind.PASSWORD and len(text) >= 6
