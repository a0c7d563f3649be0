"""What to do about each category of finding."""

from typing import Literal

from attrs import field, frozen, validators


@frozen(kw_only=True)
class Policy:
    """Whether a prompt that holds a secret is blocked or allowed."""

    secret: Literal["block", "allow"] = field(
        default="block", validator=validators.in_(("block", "allow"))
    )
