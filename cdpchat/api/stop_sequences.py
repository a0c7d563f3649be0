"""Ending a text where the caller said that it should. A web chat has no such setting."""

from collections.abc import Sequence


class Cutter:
    """Passes a text on, piece by piece, as far as the first stop sequence: `found`."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self.found: str | None = None
        self._sequences = sequences
        self._held = ""

    def feed(self, piece: str) -> str:
        """What may be given now. An ending that could begin a sequence is held back."""
        if self.found is not None:
            return ""
        text, self.found = cut(self._held + piece, self._sequences)
        held = 0 if self.found else max((_overlap(text, s) for s in self._sequences), default=0)
        self._held = text[len(text) - held :]
        return text[: len(text) - held]


def cut(text: str, sequences: Sequence[str]) -> tuple[str, str | None]:
    """The text before the sequence that is complete first, and that sequence."""
    places = [(at + len(s), at, s) for s in sequences if (at := text.find(s)) >= 0]
    _, start, found = min(places, default=(0, len(text), None))
    return text[:start], found


def _overlap(text: str, sequence: str) -> int:
    lengths = range(min(len(text), len(sequence) - 1), 0, -1)
    return next((length for length in lengths if text.endswith(sequence[:length])), 0)
