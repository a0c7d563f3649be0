"""A stored thread, in pages that begin at either end."""

from urllib.parse import parse_qsl, unquote, urlsplit

from cdpchat_drivers.history import History, PastTurn, Sink
from cdpchat_drivers.loose_json import array, at, parse, string
from cdpchat_drivers.perplexity.answer_builder import AnswerBuilder
from cdpchat_drivers.wire import Request, WireError


class PerplexityHistory(History):
    def __init__(self, conversation: str) -> None:
        super().__init__(conversation)
        self._lists: list[list[object]] = []
        self._count = 0
        self._cursor = ""
        self._from_first = True

    def open(self, request: Request) -> Sink | None:
        address = urlsplit(request.url)
        if unquote(address.path.rpartition("/")[2]) != self.conversation:
            return None
        return lambda body: self._take(parse(body), dict(parse_qsl(address.query)))

    def _take(self, page: object, query: dict[str, str]) -> None:
        # No recording shows how the next page is asked for.
        by_cursor = self._cursor and self._cursor in query.values()
        if self.pages and not (
            self.lacks and (by_cursor or query.get("offset") == str(self._count))
        ):
            return
        more, entries = at(page, "has_next_page"), array(page, "entries")
        if not isinstance(more, bool):
            raise WireError("the thread does not say whether it has another page")
        if not self.pages:
            self._from_first = query.get("from_first") != "false"
            self.title = string(page, "thread_metadata", "title")
        self._lists.append(entries)
        self._count += len(entries)
        self._cursor = string(page, "next_cursor")
        self.lacks = ("newer" if self._from_first else "older") if more else None
        self.pages += 1

    def turns(self) -> list[PastTurn]:
        pages = self._lists if self._from_first else reversed(self._lists)
        entries = [*{string(e, "backend_uuid") or id(e): e for p in pages for e in p}.values()]
        if all(map(_created, entries)):
            entries.sort(key=_created)
        return [*map(_turn, entries)]


def _created(entry: object) -> str:
    return string(entry, "entry_created_datetime")


def _turn(entry: object) -> PastTurn:
    files = (string(file) or string(file, "url") for file in array(entry, "attachments"))
    turn = PastTurn(
        prompt=string(entry, "query_str"),
        attached=tuple(unquote(url.partition("?")[0].rpartition("/")[2]) for url in files),
        ids=(string(entry, "backend_uuid"),),
    )
    builder, is_over = AnswerBuilder(), string(entry, "status").upper() != "PENDING"
    return turn.answered_by(builder.read(entry, last=is_over) + builder.release())
