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
from itertools import accumulate
from typing import TypeVar

import trio
from attrs import Factory, define, evolve, field, frozen

from cdpchat._recent import Recent
from cdpchat.api.question import Message
from cdpchat.store.records import digest

T = TypeVar("T")

MAX_EXCHANGES = 5_000
MAX_CHATS = 1_000
MAX_ALIKE = 16  # Exchanges, or chats, under one key.
MAX_DROPPED_PARAGRAPHS = 64  # Of a reminder that a client adds to its last message alone.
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
        known = 0
        for rest in _rounds(messages):
            while rest and (match := self._match(key, rest)):
                key = known_key = match.exchange.key
                pieces += [[message] for message in rest[: match.length]]
                rest, known = rest[match.length :], len(pieces)
            if _is_acknowledged(rest):
                pieces.append(rest)
                continue
            pieces += [[message] for message in rest]
            if rest and rest[-1].role == "assistant":
                key = digest(key, _wordings(rest)[-1], _names(rest[-1])[-1])
        marks = [_context_mark(piece) for piece in pieces]
        context = Counter(filter(None, marks))
        chat = self._chat(known_key, context)
        unseen = _unseen(pieces, marks, known, chat.context.copy()) if chat else list(messages)
        return Place(key, _wordings(rest), context, chat, unseen)

    def _match(self, key: str, round_: list[Message]) -> _Match | None:
        """The exchange of ours with which a round begins."""
        last = round_[-1]
        for name in _names(last) if last.role == "assistant" else ():
            if (alike := self._alike(key, name)) and (found := _asked_in(alike, round_)):
                return _Match(found, len(round_))
        if not (unanswered := self._alike(key, "")):
            return None
        spoken = [n for n, message in enumerate(round_, 1) if message.role == "user"]
        answered = last.role == "assistant"
        for length in reversed([0, *spoken] if answered else [0, *spoken][:-1]):
            if found := _asked_in(unanswered, round_[:length]):
                whole = answered and length == max(spoken, default=0) and _begins(found.chat, last)
                return _Match(found, len(round_) if whole else length)
        return None

    def _alike(self, key: str, name: str) -> list[_Exchange]:
        if alike := self._exchanges.get(key := digest(key, name)):
            self._exchanges.keep(key, alike)  # A long conversation needs its beginning.
        return alike or []

    def _chat(self, key: str, context: Counter[str]) -> Chat | None:
        """Chats with one dialogue differ in their context, and then only that tells them apart."""
        chats = self._chats.get(key, [])
        free = [chat for chat in reversed(chats) if not chat.taken]
        return next((chat for chat in free if len(chats) == 1 or chat.context <= context), None)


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
    return [*accumulate(paragraphs, digest, initial=files)][bool(paragraphs) :][
        -MAX_DROPPED_PARAGRAPHS:
    ]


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
    joined: list[Message] = []
    for message in messages:
        if joined and (last := joined[-1]).role == message.role == "user":
            joined[-1] = evolve(
                last, texts=last.texts + message.texts, files=last.files + message.files
            )
        else:
            joined.append(message)
    return joined
