"""What the server remembers between requests. It is bounded, and none of it reaches the disk."""

import json
from collections.abc import Sequence

import trio
from attrs import Factory, define

from cdpchat._recent import Recent
from cdpchat.api.question import Message, Reply
from cdpchat.errors import ChatError
from cdpchat.store.records import digest


@define
class Attempt:
    """One request, for its retries' sake. `sent` is its turn's id, if the site may have it."""

    request: str  # A digest.
    sent: str = ""
    ended: trio.Event = Factory(trio.Event)


@define
class Memory:
    """What lets a later request continue an earlier one's chat, or be known as its retry."""

    tips: Recent[str] = Factory(lambda: Recent(10_000))  # The turn that ended each history.
    instructed: Recent[str] = Factory(lambda: Recent(10_000))  # What each turn's chat was told.
    continuing: set[str] = Factory(set)
    attempts: Recent[Attempt] = Factory(lambda: Recent(10_000))
    outcomes: Recent[Reply | ChatError] = Factory(lambda: Recent(20))


def history_key(setting: str, messages: Sequence[Message]) -> str:
    """Clients hand our replies back with ids and white space of their own."""
    return digest(
        setting,
        *(
            digest(
                message.role,
                "".join(message.text.split()) if message.role == "assistant" else message.text,
                json.dumps([(call.name, call.arguments) for call in message.calls], sort_keys=True),
                *(file.data for file in message.files),
            )
            for message in messages
        ),
    )
