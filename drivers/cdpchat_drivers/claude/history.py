"""A stored conversation: the timeline's first update and its older pages, or the legacy tree."""

from itertools import count
from urllib.parse import urlsplit

from cdpchat_drivers.claude.connect import FrameParser
from cdpchat_drivers.claude.follower import Chat, Follower
from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.claude.recording import read_stored
from cdpchat_drivers.claude.report import Report
from cdpchat_drivers.claude.sends import Send
from cdpchat_drivers.claude.timeline import Post, Role, Stamp, Timeline, conversation_of
from cdpchat_drivers.history import Branch, History, Item, PastTurn, Sink, branch_to, by_prompt
from cdpchat_drivers.loose_json import array, parse, string
from cdpchat_drivers.wire import Request, WireError

_CURSOR = 29
_NO_PARENT = "00000000-"


class ClaudeHistory(History):
    def __init__(self, conversation: str) -> None:
        super().__init__(conversation)
        self._newest = Follower(Report())  # With no send to follow, it only keeps the timeline.
        self._older: dict[bytes, Timeline] = {}
        self._streams = count()
        self._tree: object = None

    def open(self, request: Request) -> Sink | None:
        name = urlsplit(request.url).path.rpartition("/")[2]
        if name == "StreamTimeline":
            return self._open_stream()
        if name == "ReadConversationHistory":
            return self._take_page
        return self._take_tree if name == self.conversation else None

    def _open_stream(self) -> Sink:
        frames, number, named = FrameParser(), next(self._streams), ""

        def take(data: bytes) -> None:
            nonlocal named
            for frame in frames.feed(data):
                event = Message() if frame.trailer else Message(frame.payload).child(1)
                named = conversation_of(event.child(1)) or named
                if named == self.conversation:
                    self._take_event(event, number)

        return take

    def _take_event(self, event: Message, stream: int) -> None:
        self._newest.read(event, stream)
        self.title = event.text(1, 2, 2) or self.title
        if 1 in event and not self._tree and (not self.pages or event.number(1, 1)):
            self._older.clear()
            self.lacks = "older" if _CURSOR in event.child(1) else None
            self.pages += 1

    def _take_page(self, body: bytes) -> None:
        reply, page = Message(body), Timeline()
        page.update(reply.child(1), Stamp(0, 0))
        key = min(page.posts, default="").encode()
        if self.lacks and page.conversation_id == self.conversation and key not in self._older:
            self._older[key] = page
            self.lacks = "older" if 2 in reply else None
            self.pages += 1

    def _take_tree(self, body: bytes) -> None:
        tree = parse(body)
        # A page on the timeline may ask the same address for a chat's settings.
        if array(tree, "chat_messages") and string(tree, "uuid") in ("", self.conversation):
            self._tree, self.title, self.lacks = tree, string(tree, "name"), None
            self.pages += 1

    def turns(self) -> list[PastTurn]:
        return self._of_tree() if self._tree else self._of_timeline()

    def _of_tree(self) -> list[PastTurn]:
        stored = {string(m, "uuid"): m for m in array(self._tree, "chat_messages")}
        leaf = string(self._tree, "current_leaf_message_uuid")
        line = self._checked(branch_to(leaf, stored, lambda m: string(m, "parent_message_uuid")))
        if not all("parent_message_uuid" in message for message in line[1:] or line):
            raise WireError("the history's messages name no parents")
        turns = by_prompt(line, lambda message: string(message, "sender") == "human")
        return [_stored_turn(*each) for each in turns]

    def _of_timeline(self) -> list[PastTurn]:
        newest = self._newest.timeline
        pieces = {
            key: piece
            for timeline in (*self._older.values(), newest)
            for key, piece in timeline.by_post().items()
        }
        posts = {key: piece.posts[key] for key, piece in pieces.items()}
        turns = by_prompt(self._line(posts, newest), lambda post: post.role == Role.USER)
        return [
            _timeline_turn(prompt, rest, pieces, newest.status if n == len(turns) else Chat.IDLE)
            for n, (prompt, rest) in enumerate(turns, 1)
        ]

    def _line(self, posts: dict[str, Post], newest: Timeline) -> list[Post]:
        if leaf := newest.conversation.text(7):
            return self._checked(branch_to(leaf, posts, lambda post: post.parent))
        line = [post for post in posts.values() if post.id not in newest.challengers]
        parents = [post.parent for post in line if post.parent]
        if len(set(parents)) < len(parents):
            raise WireError("the history has branches, and does not say which is current")
        return sorted(line, key=lambda post: post.index)

    def _checked(self, branch: Branch[Item]) -> list[Item]:
        if branch.missing and not (branch.missing.startswith(_NO_PARENT) or self.lacks):
            raise WireError("the history's tree has a hole")
        return branch.items


def _timeline_turn(
    prompt: Post | None, rest: list[Post], pieces: dict[str, Timeline], status: int
) -> PastTurn:
    turn = PastTurn(
        prompt=pieces[prompt.id].text_of(prompt) if prompt else None,
        ids=tuple(post.id for post in rest),
    )
    follower = Follower(Report())
    for post in filter(None, (prompt, *rest)):
        follower.timeline.absorb(pieces[post.id])
    follower.timeline.status = status
    follower.send = Send(
        prompt_id=prompt.id if prompt else "-", answer_id=rest[0].id if rest else ""
    )
    return turn.answered_by(follower.review())


def _stored_turn(prompt: object, rest: list[object]) -> PastTurn:
    blocks = [block for block in array(prompt, "content") if string(block, "type") == "text"]
    words = "\n\n".join(string(block, "text") for block in blocks) or string(prompt, "text")
    files = array(prompt, "attachments") + (array(prompt, "files_v2") or array(prompt, "files"))
    turn = PastTurn(
        prompt=None if prompt is None else words,
        attached=tuple(string(file, "file_name") for file in files),
        ids=tuple(string(message, "uuid") for message in rest),
    )
    return turn.answered_by(read_stored(rest)) if rest else turn
