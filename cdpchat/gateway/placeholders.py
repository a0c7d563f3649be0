"""Keeping our placeholders out of tool calls, where they would replace the user's real values."""

from cdpchat.errors import BlockedByPolicy
from cdpchat_policy.redaction import placeholder_in


def refuse_placeholders(arguments: object) -> None:
    """Raises `BlockedByPolicy` if a key or a value holds one, at any depth."""
    if found := placeholder_in(arguments):
        raise BlockedByPolicy(
            f"The arguments hold {found}, so the call was not made. That is a "
            "placeholder for a value that the policy keeps on this machine, and it could overwrite "
            "the real one. Edit only the text around it, or ask the user to make the change."
        )
