"""A turn's events and result, with personal data back in place of its placeholders."""

from collections.abc import Callable

import trio
from attrs import evolve

from cdpchat.answer import Answer
from cdpchat.chat.transcript import Reader, Transcript
from cdpchat_drivers.events import (
    Event,
    ReasoningDelta,
    ReasoningReplace,
    TextDelta,
    TextReplace,
    warning,
)
from cdpchat_policy.redaction import PLACEHOLDER, Vault
from cdpchat_policy.restoring import Restorer

Delta = Callable[[str], Event]


class RestoringReader(Reader):
    """A reader whose events have the personal data back, though a placeholder comes in pieces."""

    def __init__(self, transcript: Transcript, vault: Vault) -> None:
        super().__init__(transcript)
        self._vault = vault
        self._restorers: dict[Delta, Restorer] = {
            ReasoningDelta: Restorer(vault),
            TextDelta: Restorer(vault),
        }

    async def wait_for_event(self, ended: trio.Event) -> Event | None:
        while (event := await super().wait_for_event(ended)) is not None:
            if isinstance(event, TextReplace | ReasoningReplace):
                kind = TextDelta if isinstance(event, TextReplace) else ReasoningDelta
                self._restorers[kind] = Restorer(self._vault)
                return type(event)(self._restorers[kind].feed(event.text))
            if not isinstance(event, TextDelta | ReasoningDelta):
                return event
            if text := self._restorers[type(event)].feed(event.text):
                return type(event)(text)
        for delta, restorer in self._restorers.items():
            if held := restorer.feed("", final=True):
                return delta(held)
        return None


def restore(text: str, vault: Vault) -> str:
    return Restorer(vault).feed(text, final=True) if vault else text


def restore_answer(answer: Answer, vault: Vault) -> Answer:
    text, reasoning = restore(answer.text, vault), restore(answer.reasoning, vault)
    warnings = list(answer.warnings)
    if any(map(PLACEHOLDER.search, [text, reasoning, *(s.url for s in answer.sources)])):
        warnings.append(
            warning(
                "PLACEHOLDER_LEFT",
                "The answer holds placeholders. Secrets, and anything in an address, are never "
                "put back.",
            )
        )
    return evolve(answer, text=text, reasoning=reasoning, warnings=warnings)
