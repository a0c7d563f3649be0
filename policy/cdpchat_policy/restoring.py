"""Putting personal data back into an answer as it streams.

A web page that the model has read can steer what it writes, for example into an image whose address
holds a placeholder. So nothing is ever put back inside an address.
"""

import re
from functools import cache
from typing import Any

from cdpchat_policy.redaction import PLACEHOLDER, Vault, canonical
from cdpchat_policy.rulebook import as_bytes, compile_latin1

_LOOK_AHEAD = 256
_REST_OF_WORD = re.compile(rf"[!-~]{{0,{_LOOK_AHEAD}}}")
_LONGEST_PLACEHOLDER = 40
_BEGUN = re.compile(
    r"(?:R|RE|RED|REDA|REDAC|REDACT|REDACTE|REDACTED[\\_A-Z]{0,28})\Z", re.IGNORECASE | re.ASCII
)
# None needs its closing mark, which may be yet to come.
_ADDRESSES = (
    r"(?:[a-z][a-z0-9+.-]*:[/\\]{2}|//[^\s/]|\bwww\.|\b(?:https?|mailto|tel|sms|data):)\S*",
    r"[\w@.\\-]+\.(?-i:[a-z]{2,})\b(?:[:/?#]\S*)?",
    r"(?:\b\d+\.\d+\.\d+\.\d+|\blocalhost|\w\.[a-z]{2,})(?::\d+)?[/?#]\S*",
    r"\]\(\s*(?:<[^>\n]*|[^\s)]*[/?][^)\n]*\S*|\S*)",
    r"\]:\s*(?:<[^>\n]*|\S*[&/:]\S*)",
    r"""\b(?:href|src|srcset|action|poster|ping)\s*=\s*(?:"[^"]*|'[^']*|\S*)""",
    r"\burl\([^)]*",
    r'"(?:[a-z]+:)?//[^"\n]*',
    r"'(?:[a-z]+:)?//[^'\n]*",
    r"`(?:[a-z]+:)?//[^`\n]*",
    r"<[a-z]+:[^>\n]*",
)


class Restorer:
    """Puts personal data back in place of its placeholders, in text that comes in pieces.

    What comes out, joined, is the same however what goes in is split.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._held = ""
        # What has gone out, from the earliest point at which an open address can have begun.
        self._context: list[bytes] = []

    def feed(self, text: str, *, final: bool = False) -> str:
        text = self._held + text
        pieces, position, hold_from = [], 0, None
        while match := PLACEHOLDER.search(text, position):
            rest = _REST_OF_WORD.match(text, match.end())
            assert rest is not None
            if not final and rest.end() == len(text) and len(rest[0]) < _LOOK_AHEAD:
                hold_from = match.start()
                break
            pieces += [self._passed(text[position : match.start()]), self._decide(match, rest[0])]
            position = match.end()
        if hold_from is None:
            begun = _BEGUN.search(text, max(position, len(text) - _LONGEST_PLACEHOLDER))
            hold_from = begun.start() if begun and not final else len(text)
        self._held = text[hold_from:]
        return "".join([*pieces, self._passed(text[position:hold_from])])

    def _passed(self, text: str) -> str:
        self._context.append(as_bytes(text))
        return text

    def _decide(self, match: re.Match[str], rest_of_word: str) -> str:
        before = b"".join(self._context)
        through = before + as_bytes(match[0])
        data = through + as_bytes(rest_of_word)
        starts = [
            address.start()
            for pattern in _address_patterns()
            for address in pattern.finditer(data)
            if address.start() < len(through) and address.end() > len(before)
        ]
        self._context = [through[min(starts, default=len(before)) :]]
        value = None if starts else self._vault.personal_value(canonical(match))
        return match[0] if value is None else value


@cache
def _address_patterns() -> list[Any]:
    return [compile_latin1(f"(?i){pattern}") for pattern in _ADDRESSES]
