"""Layout components as Markdown: boxes become paragraphs, and lose their indentation."""

from attrs import define, frozen

from cdpchat_drivers.chatgpt.tags import Tag

_WITHIN_A_LINE = {"badge": "", "icon": "", "bold": "**", "italic": "*", "code": "`"}
_DEEPEST = 100


@frozen
class Marker:
    """A reference in the text, whose meaning may arrive later."""

    name: str
    arguments: tuple[str, ...]
    source: str = ""
    alone: bool = False  # It begins a line, as a widget does and a word in a sentence does not.


Piece = str | Marker

COMPUTED = Marker("computed value", ())


@define
class _Open:
    name: str
    numbered: bool
    children: int = 0


class Layout:
    """Writes layout components, such as boxes and lists, as Markdown.

    It takes prose and tags in order. Outside any component the prose passes unchanged.
    """

    def __init__(self) -> None:
        self._pieces: list[Piece] = []
        self._open: list[_Open] = []
        self._space = ""  # Held until we know whether a tag follows.
        self._newlines = 2  # How many the output ends with.
        self._wanted = 0  # How many it must end with before the next words.
        self._prefix = ""
        self._margin = 0

    @property
    def inside(self) -> bool:
        """Whether the text here is a component's. That of a draft is prose."""
        return bool(self._open) and self._open[-1].name != "WritingBlock"

    def within(self, name: str) -> bool:
        return any(component.name == name for component in self._open)

    def take(self) -> list[Piece]:
        pieces, self._pieces = self._pieces, []
        return pieces

    def write(self, piece: Piece) -> None:
        if isinstance(piece, Marker) or not (self._open or self._wanted or self._space):
            self._put(piece)
            return
        words = piece.strip() if self._open else piece.lstrip()
        before, _, after = piece.partition(words) if words else (piece, "", "")
        self._space += before
        self._put(words)
        self._space += after

    def end_paragraph(self) -> None:
        if not self._prefix:
            self._wanted = 2

    def open_fence(self, opening: str) -> None:
        """The code in a component starts at the left edge, however far in its tag stands."""
        self._wanted, self._prefix = 2, ""
        self._put(opening)
        self._margin = 0

    def tag(self, tag: Tag) -> None:
        if tag.opens and len(self._open) < _DEEPEST:
            self._enter(tag)
        if tag.closes and self.within(tag.name):
            while self._leave() != tag.name:
                pass

    def _enter(self, tag: Tag) -> None:
        parent = self._open[-1] if self._open else _Open("", numbered=False)
        parent.children += 1
        if tag.name == "list-item":
            self._wanted = 1 if parent.children > 1 else 2
            self._prefix = f"{parent.children}. " if parent.numbered else "- "
        elif tag.name == "table-row":
            self._wanted = 1 if parent.children > 1 else 2
            self._put("|")
        elif tag.name == "table-cell":
            self._space = " "
        else:
            self._edge(tag.name)
        if tag.name == "divider":
            self._put("---")
        elif tag.name == "title" and not self._in_cell:
            self._prefix = self._prefix or "### "
        self._open.append(_Open(tag.name, tag.attributes.get("marker") == "number"))

    def _leave(self) -> str:
        left = self._open.pop()
        self._prefix = "" if left.name in ("title", "list-item") else self._prefix
        if left.name == "table-cell":
            self._space = " "
            self._put("|")
        elif left.name != "table-row":
            self._edge(left.name)
        elif self._open and self._open[-1].children == 1:
            self._wanted = 1
            self._put("|" + " --- |" * left.children)
        return left.name

    def _edge(self, name: str) -> None:
        if name in _WITHIN_A_LINE:
            self._put(_WITHIN_A_LINE[name])
        elif self._in_cell or self.within("list-item"):
            self._space = " "
        else:
            self.end_paragraph()

    @property
    def _in_cell(self) -> bool:
        return self.within("table-cell")

    def _put(self, piece: Piece) -> None:
        if not piece:
            return
        if gap := self._gap() + self._prefix:
            self._pieces.append(gap)
        self._space, self._wanted, self._prefix = "", 0, ""
        self._pieces.append(piece)
        last = piece if isinstance(piece, str) else "]"
        ending = len(last) - len(last.rstrip("\n"))
        self._newlines = ending + self._newlines if ending == len(last) else ending

    def _gap(self) -> str:
        lines, newline, indentation = self._space.rpartition("\n")
        if self._wanted:
            self._margin = len(indentation) if newline else 2 * len(self._open) * self.inside
            return "\n" * (self._wanted - self._newlines)
        if newline and self._in_cell:
            return " "
        return lines + newline + indentation[self._margin :] if newline else self._space
