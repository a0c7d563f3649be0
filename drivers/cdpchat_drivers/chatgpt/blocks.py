"""What stands in an answer beside its prose: notes, files, and the text forms of widgets."""

import re
from urllib.parse import unquote

from cdpchat_drivers.cards import Card, file_name
from cdpchat_drivers.events import FileMade, Notice
from cdpchat_drivers.omissions import file_note

Remark = Notice | FileMade

# A blank line would end a table, or leave a bullet with nothing after it.
_UNBREAKABLE = re.compile(r"\s*(\||([-*+]|\d+[.)]) +\Z)")
_LINE_HEAD = 16


def generated_file(label: str, address: str) -> Card:
    """A link into the sandbox. Its label stays if it says more than "Download NAME"."""
    name = file_name(unquote(address))
    says_more = len(re.findall(r"\w+", label.replace(name, ""))) > (name in label)
    text = f"{label} {file_note(name)}" if says_more else file_note(name)
    return Card(text, (FileMade(name),), inline=True)


class Writer:
    """Joins prose and cards into a text that only ever grows, and gathers the cards' remarks."""

    def __init__(self) -> None:
        self.chunks: list[object] = []
        self.remarks: list[Remark] = []
        self._ending = "\n\n"
        self._line = ""  # How the last line begins.
        self._after: Card | None = None

    def write(self, piece: str | Card) -> None:
        if isinstance(piece, str):
            self._prose(piece)
            return
        self.remarks += piece.events
        if piece.inline or _UNBREAKABLE.match(self._line):
            self._prose(piece.markdown)
        elif piece != self._after:
            self._paragraph(piece.markdown)
            self._after = piece

    def _prose(self, text: str) -> None:
        if self._after is None:
            self._append(text)
        elif text.strip():
            self._after = None
            self._paragraph(text.lstrip())

    def _paragraph(self, text: str) -> None:
        self._append("\n" * len(self._ending.rstrip("\n")) + text)

    def _append(self, text: str) -> None:
        self.chunks += [text] if text else []
        self._ending = (self._ending + text[-2:])[-2:]
        _, newline, line = text.rpartition("\n")
        self._line = (line if newline else self._line + line)[:_LINE_HEAD]
