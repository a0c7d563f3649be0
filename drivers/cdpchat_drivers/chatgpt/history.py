"""A stored conversation: a whole tree, or a list in pages from the newest back."""

from urllib.parse import parse_qs, urlsplit

from attrs import evolve

from cdpchat_drivers.chatgpt import messages
from cdpchat_drivers.chatgpt.answer_builder import AnswerBuilder
from cdpchat_drivers.chatgpt.research import research_of, without_mention
from cdpchat_drivers.history import History, PastTurn, Sink, by_prompt
from cdpchat_drivers.loose_json import Object, array, at, parse, string
from cdpchat_drivers.wire import Request, WireError


class ChatGptHistory(History):
    def __init__(self, conversation: str) -> None:
        super().__init__(conversation)
        self._lists: list[list[Object]] = []  # Newest first.
        self._cursor = ""

    def open(self, request: Request) -> Sink | None:
        address = urlsplit(request.url)
        if not address.path.removesuffix("/messages").endswith(f"/{self.conversation}"):
            return None
        before = parse_qs(address.query).get("before", [""])[0]
        return lambda body: self._take(parse(body), before)

    def _take(self, page: object, before: str) -> None:
        if before != self._cursor or (self.pages and not before):
            return  # We have it already.
        if string(page, "conversation_id") not in ("", self.conversation):
            return
        is_tree = isinstance(at(page, "mapping"), dict)
        more = False if is_tree else at(page, "page_info", "has_previous_page")
        if not isinstance(more, bool):
            raise WireError("the history does not say whether it has an earlier page")
        if is_tree and not messages.is_rooted(page):
            raise WireError("the history's tree has a hole")
        self._lists.append(messages.line_of(page))
        self._cursor = string(page, "page_info", "start_cursor") if more else ""
        self.title = self.title or string(page, "title")
        self.lacks = "older" if more else None
        self.pages += 1

    def turns(self) -> list[PastTurn]:
        listed = (message for page in reversed(self._lists) for message in page)
        # Pages may overlap.
        line = list({string(m, "id") or id(m): m for m in listed}.values())
        turns = [_turn(*each) for each in by_prompt(line, messages.is_prompt)]
        return [turn for turn in turns if turn.prompt is not None or turn.text]


def _turn(prompt: Object | None, rest: list[Object]) -> PastTurn:
    parts = array(prompt, "content", "parts")
    # A spoken prompt has its words in an object.
    words = "".join(string(part) or string(part, "text") for part in parts)
    names = [string(file, "name") for file in array(prompt, "metadata", "attachments")]
    pictures = sum(string(part, "content_type") == "image_asset_pointer" for part in parts)
    research = research_of(rest)
    turn = PastTurn(
        prompt=None if prompt is None else without_mention(words) if research else words,
        attached=(*names, *[""] * (pictures - len(names))),
        ids=tuple(string(message, "id") for message in rest),
    )
    if research and research.stage == "done":
        return turn.reporting(research.report, research.sources)
    turn = turn.answered_by(AnswerBuilder().read_past(rest))
    return (
        evolve(turn, end="open") if research and research.stage in ("planned", "running") else turn
    )
