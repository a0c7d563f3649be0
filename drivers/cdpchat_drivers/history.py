"""A conversation's history, as its page loads it. What is alike on every site is here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, Literal, TypeVar

from attrs import evolve, field, frozen

from cdpchat_drivers import omissions
from cdpchat_drivers.events import (
    FileMade,
    Finished,
    Notice,
    ReasoningDelta,
    ReasoningReplace,
    Refused,
    Source,
    SourcesUpdate,
    TextDelta,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.request import Request

Item = TypeVar("Item")

Sink = Callable[[bytes], None]
"""Takes a whole body, or a stream piece by piece. It raises `WireError` at an unknown shape."""

Side = Literal["older", "newer"]


@frozen(kw_only=True)
class PastTurn:
    """A prompt and its answer. `prompt` is None if the answer comes first in what was loaded.

    An answer is `cut` if the site gave up on it or was stopped, and `open` if it has no end yet.
    """

    prompt: str | None = field(repr=False)
    attached: tuple[str, ...] = field(default=(), repr=False)  # Names, or "" for a nameless one.
    ids: tuple[str, ...] = ()  # Among them is the one that `Located` gave.
    text: str = field(default="", repr=False)
    reasoning: str = field(default="", repr=False)
    sources: tuple[Source, ...] = field(default=(), repr=False)
    remarks: tuple[Notice | FileMade, ...] = field(default=(), repr=False)
    end: Literal["whole", "cut", "open"] = "open"
    doubtful: bool = False  # The page may show more of the answer.
    images: int = 0

    def answered_by(self, events: Iterable[WireEvent]) -> "PastTurn":
        """With the answer that a stream's builder tells of."""
        turn, text, reasoning = self, list[str](), list[str]()
        for event in events:
            match event:
                case TextDelta(piece):
                    text.append(piece)
                case TextReplace(whole):
                    text = [whole]
                case ReasoningDelta(piece):
                    reasoning.append(piece)
                case ReasoningReplace(whole):
                    reasoning = [whole]
                case SourcesUpdate(sources):
                    turn = evolve(turn, sources=tuple(sources))
                case Notice() | FileMade():
                    turn = evolve(turn, remarks=(*turn.remarks, event))
                case Refused():
                    turn = evolve(turn, end="cut")
                case Finished(truncated=True, images=images):
                    turn = evolve(turn, end="cut", images=images)
                case Finished(doubtful=doubtful, images=images):
                    turn = evolve(turn, end="whole", doubtful=doubtful, images=images)
        return evolve(turn, text="".join(text), reasoning="".join(reasoning))

    def reporting(self, report: str, sources: tuple[Source, ...]) -> "PastTurn":
        """With a research report for its answer."""
        remarks = tuple(omissions.events_of_notes(report))
        return evolve(self, text=report, sources=sources, remarks=remarks, end="whole")


class History(ABC):
    """Gathers one conversation from the responses that its page gets, and passes over any other.

    Taking a response costs only as much as it is long. Answers are built once, by `turns`.
    """

    def __init__(self, conversation: str) -> None:
        self.conversation = conversation
        self.title = ""
        self.pages = 0  # How many responses have added to it, if only to say that it is empty.
        self.lacks: Side | None = None  # Where the site says that there is more.
        self.may_lack: Side | None = None  # Where it does not say, and only scrolling can tell.

    @abstractmethod
    def open(self, request: Request) -> Sink | None:
        """Start on the response to a `wire.history` request. None if it is surely no use."""

    @abstractmethod
    def turns(self) -> list[PastTurn]:
        """Those of the current branch, oldest first. Raises `WireError` if there is a hole."""


@frozen
class Branch(Generic[Item]):
    """The way from a tree's root to one leaf. `missing` is the parent at which it breaks off."""

    items: list[Item]
    missing: str


def branch_to(
    leaf: str, nodes: Mapping[str, Item], parent_of: Callable[[Item], str]
) -> Branch[Item]:
    way: dict[str, Item] = {}
    while leaf in nodes and leaf not in way:
        way[leaf] = nodes[leaf]
        leaf = parent_of(nodes[leaf])
    return Branch(list(reversed(way.values())), leaf)


def by_prompt(
    messages: Sequence[Item], is_prompt: Callable[[Item], bool]
) -> list[tuple[Item | None, list[Item]]]:
    """Each prompt with the messages that follow it. Any before the first have None."""
    turns: list[tuple[Item | None, list[Item]]] = []
    for message in messages:
        if is_prompt(message):
            turns.append((message, []))
        elif turns:
            turns[-1][1].append(message)
        else:
            turns.append((None, [message]))
    return turns
