"""Keeping our placeholders out of tool calls, where they would replace the user's real values."""

import base64
from collections.abc import Iterator
from contextlib import suppress

from cdpchat.errors import BlockedByPolicy
from cdpchat_policy.redaction import PLACEHOLDER, canonical


def refuse_placeholders(arguments: object) -> None:
    """Raises `BlockedByPolicy` if a key or a value holds one, at any depth."""
    if found := next(filter(None, map(PLACEHOLDER.search, _texts(arguments))), None):
        raise BlockedByPolicy(
            f"The arguments hold {canonical(found)}, so the call was not made. That is a "
            "placeholder for a value that the policy keeps on this machine, and it could overwrite "
            "the real one. Edit only the text around it, or ask the user to make the change."
        )


def _texts(arguments: object) -> Iterator[str]:
    pending = [arguments]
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
