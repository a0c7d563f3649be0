"""Placeholders, and the memory of what they stand for."""

import base64
import hmac
import itertools
import re
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cdpchat_policy.finding import Finding
from cdpchat_policy.terminal import shown

MAX_REMEMBERED = 200_000

_TAG_LETTERS = "BCDFGHJKLMNPQRST"
# Markdown may escape the underscores, and a model may change the case.
PLACEHOLDER = re.compile(
    rf"REDACTED\\?_([A-Z]{{1,16}})\\?_([{_TAG_LETTERS}]{{8}})", re.IGNORECASE | re.ASCII
)


class Vault:
    """Gives one value one placeholder, and two values never the same. It lives in memory only.

    Tags are keyed hashes, not counts, so they cannot be guessed, and cannot meet those that another
    process has used in the same conversation. Of a secret it keeps only the hash.
    """

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._entries: dict[str, tuple[bytes, str | None]] = {}
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._entries)

    def redact(self, text: str, findings: Iterable[Finding]) -> str:
        taken = {canonical(match) for match in PLACEHOLDER.finditer(text)}
        pieces, position = [], 0
        for start, end, label in _merged(findings):
            value = shown(text[start:end]).text  # No colour or NUL comes back in the answer.
            pieces += [text[position:start], self._placeholder(value, label, taken)]
            position = end
        return "".join([*pieces, text[position:]])

    def personal_value(self, placeholder: str) -> str | None:
        return self._entries.get(placeholder, (b"", None))[1]

    def _placeholder(self, value: str, label: str, taken: set[str]) -> str:
        digest = hmac.digest(self._key, value.encode(errors="surrogatepass"), "sha256")
        # Placeholders inside a value may be secrets', and must not come back as if restored.
        kept = None if label == "SECRET" or PLACEHOLDER.search(value) else value
        with self._lock:
            for attempt in itertools.count():
                tag = hmac.digest(digest, b"%d" % attempt, "sha256")[:8]
                placeholder = f"REDACTED_{label}_{''.join(_TAG_LETTERS[b % 16] for b in tag)}"
                known = self._entries.get(placeholder)
                if known[0] == digest if known else placeholder not in taken:
                    break
            self._entries.pop(placeholder, None)
            self._entries[placeholder] = (digest, kept)
            if len(self._entries) > MAX_REMEMBERED:
                for oldest in list(itertools.islice(self._entries, MAX_REMEMBERED // 10)):
                    del self._entries[oldest]
        return placeholder


def canonical(match: re.Match[str]) -> str:
    return f"REDACTED_{match[1]}_{match[2]}".upper()


def placeholder_in(data: object) -> str | None:
    """A placeholder in any key or value of JSON data, though it be escaped or in base64."""
    texts = (text.replace("\\", "") for text in _texts(data))
    found = next(filter(None, map(PLACEHOLDER.search, texts)), None)
    return canonical(found) if found else None


def _texts(data: object) -> Iterator[str]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += [*value, *value.values()]
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, str):
            yield value
            with suppress(ValueError):  # A file that came as base64 is redacted too.
                yield base64.b64decode(value, validate=True).decode("latin-1")


def _merged(findings: Iterable[Finding]) -> Iterator[tuple[int, int, str]]:
    """Findings that overlap become one, which is a secret if any of them is."""
    current: tuple[int, int, str] | None = None
    for finding in sorted(findings, key=lambda finding: finding.start):
        label = _label(finding)
        if current and finding.start < current[1]:
            label = label if label == "SECRET" else current[2]
            current = (current[0], max(current[1], finding.end), label)
            continue
        if current:
            yield current
        current = (finding.start, finding.end, label)
    if current:
        yield current


def _label(finding: Finding) -> str:
    """The model is told what kind of personal data stood there."""
    if finding.category != "pii":
        return "SECRET"
    label = re.sub("[^A-Z]", "", finding.rule.upper())[:16]
    return label if label not in ("", "SECRET") else "PERSONAL"
