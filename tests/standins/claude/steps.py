"""What both of Claude's transports make of a reply's steps."""

import re
import time

from attrs import frozen

from ..script import Source

RESET_S = 3600


@frozen
class Tool:
    """A tool call. Text after it goes into a block of its own."""

    name: str


def spans(text, sources):
    """The text in pieces, with the `Source` in place of each `[n]`: Claude writes no markers."""
    for index, piece in enumerate(re.split(r"\[(\d+)\]", text) if sources else [text]):
        if piece:
            yield sources[int(piece) - 1] if index % 2 else piece


def is_citation(span):
    return isinstance(span, Source)


def reset_time(after_s=RESET_S):
    return int(time.time()) + after_s
