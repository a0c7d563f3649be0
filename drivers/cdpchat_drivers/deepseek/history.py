"""A stored conversation: every branch in one response, less whatever the page has cached."""

from urllib.parse import parse_qs, urlsplit

from cdpchat_drivers.deepseek.message import content_of, fragments_of
from cdpchat_drivers.deepseek.stream import AnswerBuilder, Stream
from cdpchat_drivers.history import History, PastTurn, Sink, branch_to, by_prompt
from cdpchat_drivers.loose_json import array, at, parse, string, well_formed
from cdpchat_drivers.wire import Request, WireError


class DeepSeekHistory(History):
    def __init__(self, conversation: str) -> None:
        super().__init__(conversation)
        self._details: object = None

    def open(self, request: Request) -> Sink | None:
        asked = parse_qs(urlsplit(request.url).query).get("chat_session_id")
        return self._take if asked == [self.conversation] else None

    def _take(self, body: bytes) -> None:
        self._details = at(parse(body), "data", "biz_data")
        self.title = string(self._details, "chat_session", "title")
        self.pages += 1

    def turns(self) -> list[PastTurn]:
        stored = {_id(m, "message_id"): m for m in array(self._details, "chat_messages")}
        leaf = _id(self._details, "chat_session", "current_message_id")
        branch = branch_to(leaf, stored, lambda message: _id(message, "parent_id"))
        if branch.missing or not all("parent_id" in message for message in branch.items):
            raise WireError("the history lacks messages, which the page may have cached")
        turns = by_prompt(branch.items, lambda message: string(message, "role") == "USER")
        return [_turn(prompt, answer) for prompt, rest in turns for answer in rest[-1:] or [None]]


def _turn(prompt: object, answer: object) -> PastTurn:
    fragments = fragments_of(prompt)
    words = "".join(content_of(each) for each in fragments if string(each, "type") == "REQUEST")
    files = [file for holder in (prompt, *fragments) for file in array(holder, "files")]
    turn = PastTurn(
        prompt=None if prompt is None else well_formed(words),
        attached=tuple(string(file, "file_name") for file in files),
        ids=(_id(answer, "message_id"),),
    )
    return turn.answered_by(Stream(AnswerBuilder()).read_saved(answer)) if answer else turn


def _id(value: object, *keys: str) -> str:
    found = at(value, *keys)
    return str(found) if found else ""
