"""The policy, applied to what a server sends back: it is on its way to a chat."""

import base64
import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from attrs import frozen

from cdpchat import outbound
from cdpchat.documents import document_type
from cdpchat.errors import BlockedByPolicy, InvalidRequest
from cdpchat.outbound.files import MAX_TEXT_CHARS
from cdpchat_policy import Finding, Policy, scan
from cdpchat_policy.authorship import is_key_for_authors
from cdpchat_policy.decoding import decode_text, printable_runs
from cdpchat_policy.redaction import PLACEHOLDER

SHORT_CHARS = 2000
BATCH_CHARS = 200_000

_GAP = "\n\n\x02\n\n"  # Keeps a name in one text from a value in the next.

Change = Callable[[str], str]


@frozen
class Screen:
    """Applies the policy to every text in a server's result."""

    policy: Policy

    def clean(self, value: Any) -> Any:
        """The value, redacted as the policy says; or `BlockedByPolicy`. Call it in a thread."""
        for each in (_each_author, _each_text, _each_member):
            value = self._everywhere(each, value)
        return _each_file(value, self._bytes)

    def clean_labels(self, value: Any) -> Any:
        """For a catalog, whose names and schemas have to stay as they are."""
        return self._everywhere(_each_label, value)

    def _everywhere(self, each: Callable[[Any, Change], Any], value: Any) -> Any:
        """A scan costs much to begin, so the texts are gathered first, and scanned together."""
        texts: dict[str, str] = {}
        each(value, lambda text: texts.setdefault(text, text))
        changed = {old: new for b in _batches(texts) for old, new in self._batch(b) if old != new}
        return each(value, lambda text: changed.get(text, text)) if changed else value

    def _batch(self, texts: list[str]) -> Iterator[tuple[str, str]]:
        """The texts in which something is found, each with what becomes of it."""
        if len(texts) == 1:
            yield texts[0], self._text(texts[0])
            return
        report = outbound.scan(_GAP.join(texts), policy=self.policy)
        starts = [0, *accumulate(len(text) + len(_GAP) for text in texts)]
        touched = {
            index
            for found in report
            if self.policy.action(found) != "allow"
            for index in range(
                bisect_right(starts, found.start) - 1, bisect_right(starts, found.end)
            )
        }
        redacted = report.redacted.split(_GAP) if touched and report.allowed else []
        for index, text in enumerate(texts):
            # The user's own rule may be anchored to the ends of a text.
            if any(rule.regex.search(text.encode(errors="replace")) for rule in self.policy.rules):
                yield text, self._text(text)
            elif index in touched:
                yield text, redacted[index] if len(redacted) == len(texts) else self._text(text)

    def _text(self, text: str) -> str:
        try:
            report = outbound.scan(text, policy=self.policy)
        except InvalidRequest:
            raise BlockedByPolicy(
                f"The call was made, but its result has a text of over {MAX_TEXT_CHARS:,} "
                "characters, which is the limit for a scan. Ask for less."
            ) from None
        if not report.allowed:
            raise _withheld([f for f in report if self.policy.action(f) == "block"])
        redacts = any(self.policy.action(found) == "redact" for found in report)
        return report.redacted if redacts else text

    def _bytes(self, encoded: Any) -> Any:
        try:
            data = base64.b64decode(encoded, validate=True)
        except (ValueError, TypeError):
            return self.clean(encoded)
        if not document_type(data) and (text := decode_text(data)) is not None:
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


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for text in texts:
        if len(text) > SHORT_CHARS or "\x02" in text:
            yield [text]
            continue
        batch.append(text)
        if (size := size + len(text) + len(_GAP)) > BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _file_key(value: dict[str, Any]) -> str | None:
    return "blob" if "blob" in value else "data" if "mimeType" in value else None


def _each_author(value: Any, change: Change) -> Any:
    """An author's address is known only by the key above it, and alone it would block."""
    if isinstance(value, list):
        return [_each_author(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    return {k: _author(k, v, change) for k, v in value.items()}


def _author(key: str, value: Any, change: Change) -> Any:
    if not is_key_for_authors(key[-100:]):
        return _each_author(value, change)
    if "@" in (line := json.dumps({key: value}, ensure_ascii=False)):
        with suppress(ValueError, KeyError):  # Then its texts are still judged one by one.
            return json.loads(change(line))[key]
    return value


def _each_text(value: Any, change: Change) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    file = _file_key(value)
    return {change(k): v if k == file else _each_text(v, change) for k, v in value.items()}


def _each_member(value: Any, change: Change) -> Any:
    """A password may be known only by the key beside it."""
    if isinstance(value, list):
        return [_each_member(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    file = _file_key(value)
    return {k: v if k == file else _member(k, v, change) for k, v in value.items()}


def _member(key: str, value: Any, change: Change) -> Any:
    if not (type(value) is int or (isinstance(value, str) and len(value) < SHORT_CHARS)):
        return _each_member(value, change)
    line = json.dumps({key: value})
    if len(line) >= SHORT_CHARS or (changed := change(line)) == line:
        return value
    try:
        return json.loads(changed)[key]
    except (ValueError, KeyError):
        return placeholder[0] if (placeholder := PLACEHOLDER.search(changed)) else "REDACTED"


def _each_file(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, list):
        return [_each_file(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    file = _file_key(value)
    return {k: change(v) if k == file else _each_file(v, change) for k, v in value.items()}


def _each_label(value: Any, change: Change) -> Any:
    if isinstance(value, list):
        return [_each_label(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: change(item)
        if key in ("title", "description", "default") and isinstance(item, str)
        else _each_label(item, change)
        for key, item in value.items()
    }


def _withheld(findings: list[Finding]) -> BlockedByPolicy:
    rules = ", ".join(dict.fromkeys(f"{found.rule} ({found.category})" for found in findings[:20]))
    return BlockedByPolicy(
        f"The call was made, but the policy withholds its result: {rules}. The user may have such "
        "values redacted instead, under [policy] in config.toml."
    )
