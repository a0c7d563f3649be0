"""What the page shows for a call of one of Claude's tools."""

import re

from cdpchat_drivers import cards
from cdpchat_drivers.cards import Card
from cdpchat_drivers.claude.passage import Passage, read_citation
from cdpchat_drivers.data_markdown import fenced, words_of
from cdpchat_drivers.loose_json import array, at, string

NO_REPORT = cards.missing("a research report")
NO_FILE = cards.missing("a file")
_SCRATCH_FOLDERS = ("/home/", "/tmp/")
_RESEARCH = re.compile(r".*extended search.*|((launch|start|deep|advanced) )*research( task)?")
_PROSE_TYPES = ("", "text/markdown", "text/plain")
_LANGUAGES = {
    "text/html": "html",
    "image/svg+xml": "svg",
    "application/vnd.ant.mermaid": "mermaid",
    "application/vnd.ant.react": "jsx",
}


def starts_research(tool: str) -> bool:
    return bool(_RESEARCH.fullmatch(words_of(tool)))


def card_for(tool: str, arguments: object) -> Card:
    """An empty card for a tool that only does work."""
    if tool == "present_files":
        paths = [string(path) for path in array(arguments, "filepaths")]
        return cards.files(paths) if paths and all(paths) else NO_FILE
    return Card() if cards.is_work(tool) else cards.card_of(tool, arguments)


class Outputs:
    """What the tools of one legacy answer have made so far."""

    def __init__(self) -> None:
        self._artifacts: dict[str, tuple[object, str, Passage]] = {}
        self._written: dict[str, None] = {}
        self._presented: set[Card] = set()
        self._researching = False

    def take(self, block: object, arguments: object, place: Passage) -> None:
        """Write what a call shows in its `place`."""
        tool = string(block, "name")
        if at(block, "is_mcp_app") and not tool.endswith("read_me"):
            place.show(cards.missing(cards.describe(tool)))
        elif tool == "artifacts":
            self._take_artifact(arguments, place)
        elif starts_research(tool):
            self._researching = True
        elif tool == "create_file":
            path = string(arguments, "path")
            if path and not path.startswith(_SCRATCH_FOLDERS):
                self._written[cards.file_name(path)] = None
        else:
            place.show(card_for(tool, arguments))
            if tool == "present_files":
                self._presented |= {cards.files([string(p)]) for p in array(arguments, "filepaths")}

    def left_over(self) -> list[Card]:
        """The files that were written for the user but not presented, and a report yet to come."""
        written = [cards.files([name]) for name in self._written]
        unreported = self._researching and not (self._artifacts or self._presented or written)
        return [card for card in written if card not in self._presented] + [NO_REPORT] * unreported

    def _take_artifact(self, call: object, place: Passage) -> None:
        """An artifact is given once, where it was made, as the answer's last change left it."""
        key = string(call, "id")
        first, text, place = self._artifacts.get(key, (call, "", place))
        old = string(call, "old_str")
        if string(call, "content"):
            text = string(call, "content")
        elif old and old in text:
            text = text.replace(old, string(call, "new_str"), 1)
        else:
            if not text:  # Its text is in an earlier turn.
                place.show(cards.missing("an artifact"))
            return
        self._artifacts[key] = first, text, place
        kind, title = string(first, "type"), string(first, "title")
        if kind not in _PROSE_TYPES:
            text = fenced(text, string(first, "language") or _LANGUAGES.get(kind, ""))
        elif cited := array(call, "md_citations"):
            place.replace(text, {str(n): read_citation(each) for n, each in enumerate(cited)})
            return
        place.show(Card(f"**{title}**\n\n{text}" if title and not text.startswith("#") else text))


def is_step(block: object) -> bool:
    """Whether the site marks a legacy call as hidden, or as a connector's that brings no app."""
    name = string(block, "name")
    connected = at(block, "mcp_server_url") or (at(block, "integration_name") and ":" in name)
    has_app = at(block, "is_mcp_app") or cards.shows(name)
    return bool(at(block, "hidden_in_chat") or (connected and not has_app))
