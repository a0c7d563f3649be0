"""The policy, applied to what a server sends back: it is on its way to a chat."""

import base64
import json
from typing import Any

from attrs import frozen

from cdpchat import outbound
from cdpchat.errors import BlockedByPolicy, InvalidRequest
from cdpchat_policy import Finding, Policy, scan
from cdpchat_policy.decoding import decode_text, printable_runs


@frozen
class Screen:
    """Applies the policy to every text in a server's result."""

    policy: Policy

    def clean(self, value: Any) -> Any:
        """The value, redacted as the policy says; or `BlockedByPolicy`. Call it in a thread."""
        match value:
            case str():
                return self._text(value)
            case list():
                return [self.clean(item) for item in value]
            case dict():
                binary = "blob" if "blob" in value else "data" if "mimeType" in value else None
                return {
                    self._text(key): self._bytes(item) if key == binary else self._member(key, item)
                    for key, item in value.items()
                }
        return value

    def clean_labels(self, value: Any) -> Any:
        """For a catalog, whose names and schemas have to stay as they are."""
        if isinstance(value, list):
            return [self.clean_labels(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {
            key: self._text(item)
            if key in ("title", "description", "default") and isinstance(item, str)
            else self.clean_labels(item)
            for key, item in value.items()
        }

    def _member(self, key: str, value: Any) -> Any:
        """A password may be known only by the key beside it."""
        value = self.clean(value)
        if isinstance(value, str | int) and len(line := json.dumps({key: value})) < 2000:
            try:
                return json.loads(self._text(line))[key]
            except (ValueError, KeyError):
                return "REDACTED"
        return value

    def _text(self, text: str) -> str:
        try:
            report = outbound.scan(text, policy=self.policy)
        except InvalidRequest:
            raise BlockedByPolicy("The result is too long to scan. Ask for less.") from None
        if not report.allowed:
            raise _withheld([f for f in report if self.policy.action(f) == "block"])
        redacts = any(self.policy.action(found) == "redact" for found in report)
        return report.redacted if redacts else text

    def _bytes(self, encoded: Any) -> Any:
        try:
            data = base64.b64decode(encoded, validate=True)
        except (ValueError, TypeError):
            return self.clean(encoded)
        if (text := decode_text(data)) is not None:
            cleaned = self._text(text)
            return encoded if cleaned == text else base64.b64encode(cleaned.encode()).decode()
        if self.policy.unscannable == "block":
            raise BlockedByPolicy(
                "The result holds a file that cannot be scanned, and was withheld."
            )
        secrets = [f for f in scan(printable_runs(data), self.policy) if f.category == "secret"]
        if secrets and self.policy.secret != "allow":
            raise _withheld(secrets)
        return encoded


def _withheld(findings: list[Finding]) -> BlockedByPolicy:
    rules = ", ".join(dict.fromkeys(f"{found.rule} ({found.category})" for found in findings[:20]))
    return BlockedByPolicy(
        f"The call was made, but the policy withholds its result: {rules}. The user may have such "
        "values redacted instead, under [policy] in config.toml."
    )
