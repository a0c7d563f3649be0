"""What both of Claude's transports make of a reply's steps."""

import re
import time

from attrs import field, frozen

from ..script import Source

RESET_S = 3600


@frozen
class Tool:
    """A tool call. Text after it goes into a block of its own."""

    name: str
    # Only the legacy transport carries it.
    input: dict = field(factory=dict)


@frozen
class Presented:
    """A file that Claude has made, on a card with a preview and a Download button."""

    name: str
    data: bytes = field(repr=False)

    @property
    def path(self):
        return f"/mnt/user-data/outputs/{self.name}"


@frozen
class Report:
    """A research report, which opens in a panel. The timeline does not carry its text."""

    text: str


def spans(text, sources):
    """The text in pieces, with the `Source` in place of each `[n]`: Claude writes no markers."""
    for index, piece in enumerate(re.split(r"\[(\d+)\]", text) if sources else [text]):
        if piece:
            yield sources[int(piece) - 1] if index % 2 else piece


def is_citation(span):
    return isinstance(span, Source)


def reset_time(after_s=RESET_S):
    return int(time.time()) + after_s
