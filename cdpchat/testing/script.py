"""What the scripted sites will do, and what they were sent."""

from collections import deque
from typing import Self

from attrs import Factory, define, field, frozen

from cdpchat.answer import Image, Model
from cdpchat.errors import ChatError
from cdpchat_drivers.events import Event, Notice


@frozen
class Delay:
    """A pause of so many seconds on Trio's clock. `math.inf` lasts until the turn is stopped."""

    seconds: float


Step = str | Event | Notice | Image | Delay | ChatError


@frozen
class SentPrompt:
    """A prompt as a site got it. Prompts in one conversation share its address."""

    provider: str
    prompt: str
    conversation_url: str
    model: str | None = field(default=None, kw_only=True)
    modes: tuple[str, ...] = field(default=(), kw_only=True)
    temporary: bool = field(default=False, kw_only=True)
    attachments: dict[str, bytes] = field(factory=dict, kw_only=True)


@frozen
class Reply:
    steps: tuple[Step, ...]
    model: str | None
    truncated: bool


@define
class Script:
    """The replies that scripted sites will give, and a record of what they were sent.

    Replies are used once each, in order. `stopped` lists the prompts of stopped turns.
    """

    sent: list[SentPrompt] = Factory(list)
    stopped: list[SentPrompt] = Factory(list)
    models: dict[str, list[Model]] = Factory(dict)
    _replies: dict[str, deque[Reply]] = Factory(dict)

    @property
    def prompts(self) -> list[str]:
        """The text of each that was sent."""
        return [sent.prompt for sent in self.sent]

    def reply(
        self, provider: str, *steps: Step, model: str | None = None, truncated: bool = False
    ) -> Self:
        """Queue the next reply of `provider`.

        A string is a `TextDelta`, an event is passed on, a `Notice` becomes a warning, and a
        `ChatError` fails the turn. An error that comes first, with `sent="no"`, fails it before
        the prompt is sent.
        """
        for step in steps:
            if not isinstance(step, Step):
                raise TypeError(
                    f"{step!r} is not a string, event, Notice, Image, Delay or ChatError"
                )
        self._replies.setdefault(provider, deque()).append(Reply(steps, model, truncated))
        return self


# These are for the backend. As methods, they would be part of the public surface.


def providers_of(script: Script) -> set[str]:
    return {*script._replies, *script.models}  # noqa: SLF001


def next_reply(script: Script, provider: str) -> Reply | None:
    replies = script._replies.get(provider)  # noqa: SLF001
    return replies.popleft() if replies else None
