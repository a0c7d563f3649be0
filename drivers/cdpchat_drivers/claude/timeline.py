"""A conversation as the timeline tells it: messages hold groups, and groups hold blocks."""

from collections.abc import Iterator
from enum import IntEnum

from attrs import define, field, frozen

from cdpchat_drivers.claude.displays import card_in
from cdpchat_drivers.claude.passage import Citation, Passage, web_links
from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.wire import WireError

MAX_RECORDS = 200_000
MAX_CHARS = 64_000_000
_CODE_FORMAT = 3
_FOLDED = 2


class Role(IntEnum):
    USER = 1
    ASSISTANT = 2


class Style(IntEnum):
    INLINE = 1
    STEPS = 2


@frozen
class Stamp:
    """Which response brought an event, counting from the first, and its version if it had one."""

    response: int
    version: int


@frozen
class Post:
    """A message of the chat."""

    id: str
    role: int
    index: int
    parent: str
    complete: bool
    stop_reason: int
    stop_details: Message
    not_sent: bool


@frozen
class Group:
    """A run of blocks in one message that the page draws in one style."""

    post: str
    index: int
    style: int


@define(eq=False)
class Block:
    """One piece of a message, such as a passage of text or the use of a tool."""

    stamp: Stamp
    group: str = ""
    index: int = 0
    complete: bool = False
    folded: bool = False
    tool: str = ""
    text: Passage = field(factory=Passage)
    summaries: Passage = field(factory=Passage)
    record: Message = field(factory=Message, repr=False)
    _card: Passage | None = None
    _display_chars: int = 0
    # Nothing told whether its appends were new, and its whole text has not come since.
    unsure: bool = False

    @property
    def size(self) -> int:
        return self.text.length + self.summaries.length + self._display_chars

    def card(self, style: int) -> Passage:
        """What the page draws for this block beside its text. Usually it is empty."""
        if self._card is None:
            self._card = Passage()
            self._card.show(card_in(self.record, in_step=style == Style.STEPS))
        return self._card

    def overwrite(self, record: Message, stamp: Stamp) -> None:
        self.record, self._card, self._display_chars = record, None, len(record.text(13))
        self.stamp, self.unsure = stamp, False
        self.group, self.index = record.text(2), record.number(3)
        self.complete, self.folded = bool(record.number(4)), record.number(24) == _FOLDED
        self.tool = record.text(15) or ("search" if record.child(13, 4) else "")
        text = record.text(9)
        if self.complete and record.number(10, 1) == _CODE_FORMAT:
            text = _fenced(text)
        cited = enumerate(record.children(11))
        self.text.replace(text, {c.text(1) or str(n): read_citation(c) for n, c in cited})
        if summaries := record.children(12):
            self.summaries.replace("".join(f"{s.text(1)}\n\n" for s in summaries), {})

    def takes(self, stamp: Stamp) -> bool:
        """Whether an append is news. A reopened stream may repeat some, or overlap the last one."""
        last = self.stamp
        if self.complete:
            return False
        if stamp.version and last.version:
            shared = stamp == last  # One version may cover several events.
            if stamp.version <= last.version and not shared:
                return False
        elif stamp.response < last.response:
            return False
        elif stamp.response > last.response:
            self.unsure = True
        self.stamp = stamp
        return True


class Timeline:
    """A conversation's messages, groups and blocks, kept up to date from the site's updates."""

    def __init__(self) -> None:
        self.conversation = Message()
        self.conversation_id = ""
        self.model = ""
        self.status = 0
        self.posts: dict[str, Post] = {}
        self.blocks: dict[str, Block] = {}
        self.turn_states: dict[str, int] = {}  # By the prompt's id.
        self.challengers: dict[str, str] = {}  # The second of two answers, and its prompt.
        self.groups: dict[str, Group] = {}
        self._chars = 0

    def update(self, update: Message, stamp: Stamp) -> None:
        earlier = self.blocks
        if update.number(1):
            self.posts, self.groups, self.blocks = {}, {}, {}
        self.conversation_id = conversation_of(update) or self.conversation_id
        if conversation := update.child(2):
            self.conversation = conversation
            self.model = conversation.text(6, 2) or self.model
            self.status = conversation.number(3) or self.status
        for record in update.children(3):
            self.posts[record.text(1)] = _read_post(record)
        for record in update.children(4):
            self.groups[record.text(1)] = Group(record.text(2), record.number(3), record.number(4))
        for record in update.children(5):
            key = record.text(1)
            self.blocks[key] = earlier.get(key) or Block(stamp)
            self.blocks[key].overwrite(record, stamp)
        for number, records in ((10, self.posts), (11, self.groups), (12, self.blocks)):
            for key in update.texts(number):
                records.pop(key, None)
        for turn in update.children(31):
            self.turn_states[turn.text(1)] = turn.number(2)
        for comparison in update.children(32):
            self.challengers[comparison.text(5)] = comparison.text(3)
        self._chars = 0
        self.count(sum(block.size for block in self.blocks.values()))

    def count(self, chars: int) -> None:
        """Take note that so much more is held."""
        self._chars += chars
        records = len(self.posts) + len(self.groups) + len(self.blocks)
        records += len(self.turn_states) + len(self.challengers)
        if self._chars > MAX_CHARS or records > MAX_RECORDS:
            raise WireError("the conversation is too large to follow")

    def by_post(self) -> dict[str, "Timeline"]:
        """Each message by itself, so that reading one does not go through all the others."""
        pieces = {key: Timeline() for key in self.posts}
        for key, piece in pieces.items():
            piece.posts[key] = self.posts[key]
        for key, group in self.groups.items():
            if group.post in pieces:
                pieces[group.post].groups[key] = group
        for key, block in self.blocks.items():
            if block.group in self.groups and self.groups[block.group].post in pieces:
                pieces[self.groups[block.group].post].blocks[key] = block
        return pieces

    def absorb(self, other: "Timeline") -> None:
        self.posts |= other.posts
        self.groups |= other.groups
        self.blocks |= other.blocks

    def blocks_of(self, post: Post) -> list[tuple[int, Block]]:
        """Each with its group's style, in reading order. Ties go by arrival."""
        groups = {key: group for key, group in self.groups.items() if group.post == post.id}
        rank = {key: (group.index, n) for n, (key, group) in enumerate(groups.items())}
        blocks = [block for block in self.blocks.values() if block.group in groups]
        blocks.sort(key=lambda block: (rank[block.group], block.index))
        return [(groups[block.group].style, block) for block in blocks]

    def text_of(self, post: Post) -> str:
        blocks = self.blocks_of(post)
        return "\n\n".join(block.text.text for style, block in blocks if style == Style.INLINE)

    def replies_to(self, parent: str) -> Iterator[Post]:
        for post in self.posts.values():
            is_reply = post.role == Role.ASSISTANT and parent and post.parent == parent
            if is_reply and post.id not in self.challengers:
                yield post


def conversation_of(update: Message) -> str:
    return update.text(2, 1) or update.text(3, 2)


def read_citation(record: Message) -> Citation:
    pages = [record, *record.children(6)]
    return Citation(
        web_links((page.text(2), page.text(3)) for page in pages),
        offset=record.number(5) or record.number(4),
    )


def _read_post(record: Message) -> Post:
    return Post(
        id=record.text(1),
        role=record.number(3),
        index=record.number(4),
        parent=record.text(11),
        complete=bool(record.number(6)),
        stop_reason=record.number(7),
        stop_details=record.child(16),
        not_sent=record.number(17) == 2,
    )


def _fenced(code: str) -> str:
    if not code.strip() or code.lstrip().startswith("```"):
        return code
    fence = "~~~~" if "```" in code else "```"
    return f"{fence}\n{code.rstrip()}\n{fence}"
