"""Naming a caller's input in a message without repeating a secret."""

from cdpchat_policy.policy import Policy
from cdpchat_policy.scanner import DEFAULT, scan

_SCANNED_CHARS = 20_000
_SHOWN_CHARS = 200


def masked(text: str, policy: Policy = DEFAULT) -> str:
    text = text[:_SCANNED_CHARS].encode(errors="replace").decode()
    for finding in reversed(scan(text, policy)):
        text = text[: finding.start] + "*" * (finding.end - finding.start) + text[finding.end :]
    return text


def quoted(value: object) -> str:
    text = masked(str(value))
    return f"'{text[:_SHOWN_CHARS]}…'" if len(text) > _SHOWN_CHARS else f"'{text}'"
