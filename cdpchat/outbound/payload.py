"""What has passed the policy, in the form in which it is typed."""

import re
from collections.abc import Mapping
from typing import Self

from attrs import Factory, evolve, field, frozen

from cdpchat.outbound.parts import Attachment
from cdpchat.store.records import digest
from cdpchat_drivers.events import Notice

CONTEXT_FILE = "context.txt"


@frozen
class Words:
    """A prompt in its parts.

    What follows `piped_from` in the `text` came through a pipe, and may go as a file. The `closing`
    is typed after the context files.
    """

    text: str = field(repr=False)
    piped_from: int | None = None
    closing: str = field(default="", repr=False)


@frozen
class ContextFile:
    """With no `text`, it stands for the copy that the conversation already has."""

    name: str
    text: str | None = field(repr=False)

    def __str__(self) -> str:
        if self.text is None:
            return f"File: {self.name} (unchanged since it was sent earlier in this conversation)"
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", self.text))])
        body = self.text.removesuffix("\n")
        return f"File: {self.name}\n{fence}\n{body}\n{fence}"


@frozen
class Payload:
    """A prompt with its files, as the policy lets it go. `Words` explains the prompt's parts."""

    prompt: str = field(default="", repr=False)
    files: list[ContextFile] = Factory(list)
    attachments: list[Attachment] = Factory(list)
    warnings: list[Notice] = Factory(list)
    digest: str = ""
    piped_from: int | None = None
    closing: str = field(default="", repr=False)
    _fingerprints: list[tuple[str, str]] = field(
        default=Factory(
            lambda self: [(digest(file.name), digest(file.text or "")) for file in self.files],
            takes_self=True,
        ),
        repr=False,
    )

    @property
    def context(self) -> str:
        return "\n\n".join(map(str, self.files))

    @property
    def text(self) -> str:
        return _joined(self.prompt, self.context, self.closing)

    @property
    def size(self) -> int:
        """In bytes: the text as UTF-8, and the attachments."""
        attached = sum(len(attachment.data) for attachment in self.attachments)
        return len(self.text.encode(errors="replace")) + attached

    def split(self, *, piped_too: bool) -> tuple[str, str]:
        """What has to be typed, and what may go as a file instead."""
        at = self.piped_from if piped_too and self.piped_from is not None else len(self.prompt)
        typed = self.prompt[:at] or f"My message is in {CONTEXT_FILE}. Read all of it, and reply."
        piped = self.prompt[at:].removeprefix("\n\n" if at else "")
        return _joined(typed, self.closing), _joined(piped, self.context)

    def news(self, known: Mapping[str, str]) -> dict[str, str]:
        """Digests of the name and text of each file that is not among those `known`."""
        return {name: text for name, text in self._fingerprints if known.get(name) != text}

    def abridged(self, known: Mapping[str, str]) -> Self:
        files = [
            evolve(file, text=None) if known.get(name) == text else file
            for file, (name, text) in zip(self.files, self._fingerprints, strict=True)
        ]
        return evolve(self, files=files)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
