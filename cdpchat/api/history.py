"""Finding the chat on the site that already holds a client's history, and what it lacks.

A client sends its whole history with each request, and rarely as we gave it. So a history is taken
as two things. The *dialogue* is the user's words and the replies to them, and has to be the chat's
own. The *context* is all else, which agents prune and refresh as they go: system messages, tools'
results, and files that the client acknowledges in the assistant's name. Whatever of it the chat has
not seen is typed.

All of this is in memory, and bounded.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Literal, TypeVar

import trio
from attrs import Factory, define, field, frozen

from cdpchat._recent import Recent
from cdpchat.api.question import Message
from cdpchat.store.records import digest

T = TypeVar("T")

MAX_EXCHANGES = 5_000
MAX_CHATS = 1_000
MAX_ALIKE = 16  # Exchanges, or chats, under one key.
MAX_DROPPED_PARAGRAPHS = 64  # Of a reminder that a client adds to its last message alone.
MAX_ADDED_PARTS = 16  # Of a user's words, after a question that was interrupted.
_OPENING_CHARS = 100
_ACKNOWLEDGEMENT = re.compile(r"(ok(ay)?|understood|got it|noted)\b.{0,200}", re.IGNORECASE)


@define(eq=False)
class Chat:
    """What a conversation on the site has been told, as of one request. Texts are digests."""

    system: str = ""
    tools: dict[str, str] = Factory(dict)
    context: Counter[str] = Factory(Counter)
    tip: str = ""  # The id of its last turn.
    opening: str = field(default="", repr=False)  # Of the answer, without white space.
    aside: str = ""  # What the model has yet to hear about its answer.
    taken: bool = False  # A later request goes on from here.
    settled: trio.Event = Factory(trio.Event)


@frozen
class Place:
    """Where a history stands."""

    key: str  # Of the dialogue before the question.
    asked: list[str]  # See `_wordings`.
    context: Counter[str]
    chat: Chat | None
    unseen: list[Message]  # By that chat.


@frozen
class _Exchange:
    key: str  # Of the dialogue up to its end.
    asked: list[str]
    chat: Chat


@frozen
class _Match:
    exchange: _Exchange
    length: int  # How many of the round's messages it covers.
    by: Literal["reply", "arguments", "question"]


class Histories:
    """The exchanges that this server has had, and the chats that they were in."""

    def __init__(self) -> None:
        self._exchanges = Recent[list[_Exchange]](MAX_EXCHANGES)
        self._chats = Recent[list[Chat]](MAX_CHATS)  # By the key of their dialogue.

    async def locate(self, setting: str, messages: Sequence[Message]) -> Place:
        """`setting` stands for all that a chat cannot change, such as its site."""
        # A user who interrupts an answer may ask again before the site has stopped.
        while (place := self._walk(setting, messages)).chat and not place.chat.settled.is_set():
            await place.chat.settled.wait()
        return place

    def record(self, place: Place, chat: Chat, reply: Message | None = None) -> None:
        """With no `reply`, the client may go on with some of the answer, or with none."""
        names = _names(reply) if reply else [""]
        exchange = _Exchange(digest(place.key, place.asked[-1], names[0]), place.asked, chat)
        for name in names:
            _append(self._exchanges, digest(place.key, name), exchange)
        _append(self._chats, exchange.key, chat)

    def withdraw(self, place: Place, chat: Chat) -> None:
        """Undo `record` with no reply."""
        key = digest(place.key, "")
        if others := [each for each in self._exchanges.pop(key, []) if each.chat is not chat]:
            self._exchanges.keep(key, others)
        key = digest(place.key, place.asked[-1], "")
        if chats := [each for each in self._chats.pop(key, []) if each is not chat]:
            self._chats.keep(key, chats)

    def _walk(self, setting: str, messages: Sequence[Message]) -> Place:
        key = known_key = setting
        pieces: list[list[Message]] = []
        known, matched_by = 0, []
        for rest in _rounds(messages):
            while rest and (match := self._match(key, rest)):
                key = known_key = match.exchange.key
                pieces += [[message] for message in rest[: match.length]]
                rest, known = rest[match.length :], len(pieces)
                matched_by.append(match.by)
            if _is_acknowledged(rest):
                pieces.append(rest)
                continue
            pieces += [[message] for message in rest]
            if rest and rest[-1].role == "assistant":
                key = digest(key, _wordings(rest)[-1], _names(rest[-1])[-1])
        marks = [_context_mark(piece) for piece in pieces]
        context = Counter(filter(None, marks))
        # Anybody may have asked the same question, or have been given calls just like these.
        in_doubt = "arguments" in matched_by or matched_by[-1:] == ["question"]
        chat = self._chat(known_key, context, in_doubt=in_doubt)
        unseen = _unseen(pieces, marks, known, chat.context.copy()) if chat else list(messages)
        return Place(key, _wordings(rest), context, chat, unseen)

    def _match(self, key: str, round_: list[Message]) -> _Match | None:
        """The exchange of ours with which a round begins."""
        return self._match_answered(key, round_) or self._match_interrupted(key, round_)

    def _match_answered(self, key: str, round_: list[Message]) -> _Match | None:
        reply = round_[-1]
        names = _names(reply) if reply.role == "assistant" else []
        for name in names:
            if (alike := self._alike(key, name)) and (found := _asked_in(alike, round_)):
                lost_ids = reply.calls and name == names[-1]
                return _Match(found, len(round_), "arguments" if lost_ids else "reply")
        return None

    def _match_interrupted(self, key: str, round_: list[Message]) -> _Match | None:
        """With no reply to go by, the question has to be there in full."""
        if not (interrupted := self._alike(key, "")):
            return None
        by_words = {each.asked[-1]: each for each in interrupted}
        last = round_[-1]
        ends = [0, *(n for n, message in enumerate(round_, 1) if message.role == "user")]
        for end in reversed(ends[-MAX_ADDED_PARTS:]):
            if not (found := by_words.get(_wordings(round_[:end])[-1])):
                continue
            if end < ends[-1]:  # The user has said more since.
                return _Match(found, end, "question")
            if last.role == "assistant":
                return _Match(found, len(round_) if _begins(found.chat, last) else end, "question")
        return None

    def _alike(self, key: str, name: str) -> list[_Exchange]:
        if alike := self._exchanges.get(key := digest(key, name)):
            self._exchanges.keep(key, alike)  # A long conversation needs its beginning.
        return alike or []

    def _chat(self, key: str, context: Counter[str], *, in_doubt: bool) -> Chat | None:
        """A free chat that has this dialogue.

        If it may be another client's, it must have seen no context that this history lacks.
        """
        chats = self._chats.get(key, [])
        in_doubt = in_doubt or len(chats) > 1
        free = (chat for chat in reversed(chats) if not chat.taken)
        return next((chat for chat in free if not in_doubt or chat.context <= context), None)


def opening(text: str) -> str:
    return "".join(text[: 10 * _OPENING_CHARS].split())[:_OPENING_CHARS]


def _append(lists: Recent[list[T]], key: str, value: T) -> None:
    lists.keep(key, [*lists.get(key, []), value][-MAX_ALIKE:])


def _rounds(messages: Sequence[Message]) -> Iterator[list[Message]]:
    """Each ends with an assistant's message, but for the last.

    A user's message is taken apart, since clients join those that follow one another.
    """
    round_: list[Message] = []
    for message in messages:
        if message.role == "user":
            round_ += [Message("user", files=[file]) for file in message.files]
            round_ += [Message("user", [text]) for text in message.texts if text]
        else:
            round_.append(message)
        if message.role == "assistant":
            yield round_
            round_ = []
    yield round_


def _wordings(messages: Sequence[Message]) -> list[str]:
    """Digests of the user's words: the last of all of them, the others of fewer paragraphs."""
    said = [message for message in messages if message.role == "user"]
    files = digest(*(file.data for message in said for file in message.files))
    paragraphs = [part for message in said for part in message.text.strip().split("\n\n") if part]
    wordings = list(accumulate(paragraphs, digest, initial=files))
    return wordings[1:][-MAX_DROPPED_PARAGRAPHS:] or [files]


def _asked_in(exchanges: list[_Exchange], messages: list[Message]) -> _Exchange | None:
    words, latest_first = _wordings(messages)[-1], exchanges[::-1]
    exact = (each for each in latest_first if each.asked[-1] == words)
    shortened = (each for each in latest_first if words in each.asked)
    return next(exact, None) or next(shortened, None)


def _names(reply: Message) -> list[str]:
    """What a reply is known by: the ids of its calls, or else all that it says.

    Clients hand a reply back with white space, default arguments or ids of their own.
    """
    calls = json.dumps([(call.name, call.arguments) for call in reply.calls], sort_keys=True)
    ids = [call.id.rpartition("_")[0] for call in reply.calls[:1]]
    return [*filter(None, ids), digest("".join(reply.text.split()), calls)]


def _begins(chat: Chat, reply: Message) -> bool:
    return not reply.calls and chat.opening.startswith(opening(reply.text))


def _is_acknowledged(round_: list[Message]) -> bool:
    if len(round_) < 2 or round_[-1].role != "assistant" or round_[-1].calls:
        return False
    by_user = all(message.role == "user" for message in round_[:-1])
    return by_user and bool(_ACKNOWLEDGEMENT.fullmatch(round_[-1].text.strip()))


def _context_mark(piece: list[Message]) -> str:
    """A digest, or nothing for dialogue."""
    if len(piece) == 1 and piece[0].role in ("user", "assistant"):
        return ""
    return digest(*(digest(m.role, m.answers, m.text, *(f.data for f in m.files)) for m in piece))


def _unseen(
    pieces: list[list[Message]], marks: list[str], known: int, seen: Counter[str]
) -> list[Message]:
    # System messages at the very end are reminders, which are meant to be repeated.
    end = max((n for n, piece in enumerate(pieces, 1) if piece[0].role != "system"), default=0)
    unseen: list[Message] = []
    for number, (piece, mark) in enumerate(zip(pieces, marks, strict=True)):
        if seen[mark] and number < max(end, known):
            seen[mark] -= 1
        elif mark or number >= known:
            unseen += piece
    return _joined(unseen)


def _joined(messages: list[Message]) -> list[Message]:
    """Puts together again what `_rounds` took apart."""
    joined: list[Message] = []
    for role, group in groupby(messages, lambda message: message.role):
        run = list(group)
        if role == "user":
            texts = [text for message in run for text in message.texts]
            run = [Message(role, texts, [file for message in run for file in message.files])]
        joined += run
    return joined
