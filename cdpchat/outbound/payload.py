"""What has passed the policy, in the form in which it is typed."""

import re
from collections.abc import Mapping
from typing import Self

from attrs import Factory, evolve, field, frozen

from cdpchat.outbound.parts import Attachment
from cdpchat.store.records import digest
from cdpchat_drivers.events import Notice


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
    """A prompt with its files, as the policy lets it go."""

    prompt: str = field(default="", repr=False)
    files: list[ContextFile] = Factory(list)
    attachments: list[Attachment] = Factory(list)
    warnings: list[Notice] = Factory(list)
    digest: str = ""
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
        return "\n\n".join(filter(None, [self.prompt, self.context]))

    def news(self, known: Mapping[str, str]) -> dict[str, str]:
        """Digests of the name and text of each file that is not among those `known`."""
        return {name: text for name, text in self._fingerprints if known.get(name) != text}

    def abridged(self, known: Mapping[str, str]) -> Self:
        files = [
            evolve(file, text=None) if known.get(name) == text else file
            for file, (name, text) in zip(self.files, self._fingerprints, strict=True)
        ]
        return evolve(self, files=files)
