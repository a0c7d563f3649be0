"""The text of a docx, xlsx or pptx file, each of which is a zip of XML parts.

The whole file leaves the machine, so every part is read. Libraries for editing them skip what they
cannot edit: text boxes, footnotes, deleted text, charts and the targets of links.
"""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from cdpchat.documents.pieces import Embedded, Piece, Text, Unpacking, Unread
from cdpchat_policy.decoding import decode_text

# Pictures, fonts and printers' settings have no text to read.
_NO_TEXT = ("/media/", "/fonts/", "/printerSettings/", "docProps/thumbnail")
_BODY = ("word/document", "ppt/slides/", "ppt/diagrams/", "ppt/charts/", "word/diagrams/")
_RUN_TEXT = ("t", "delText", "instrText", "delInstrText")
_IN_RUN = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PARAGRAPHS = ("p", "si", "is", "text")
_SHORTEST_VALUE = 6
# Most of a large sheet. Such a cell has only a number, which was read with its row.
_PLAIN_CELL = re.compile(rb'<c(?: [rst]="\w{1,10}")*+(?:/>|><v>[-+.\dE]*</v></c>)')


def pieces(data: bytes) -> Iterator[Piece]:
    archive = ZipFile(io.BytesIO(data))
    yield Unpacking(sum(part.file_size for part in archive.infolist()))
    cells: set[str] = set()
    if "xl/workbook.xml" in archive.namelist():
        yield from _sheets(data, cells)
    has_words, has_pictures = bool(cells), False
    for part in archive.infolist():
        name = part.filename
        if part.is_dir() or any(folder in name for folder in _NO_TEXT):
            has_pictures |= "/media/" in name
        elif name.endswith((".xml", ".rels", ".vml")):
            reader = _Part()
            yield from reader.read(name, _PLAIN_CELL.sub(b"", archive.read(part)), cells)
            has_words |= reader.has_words and name.startswith(_BODY)
        else:
            yield Embedded(name, archive.read(part))
    if has_pictures and not has_words:
        yield Unread("")


def _sheets(data: bytes, cells: set[str]) -> Iterator[Piece]:
    """Rows with tabs between their cells, so that a column's heading marks the values below it."""
    import openpyxl  # Slow to import.

    try:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except (ValueError, KeyError, TypeError, OSError, SyntaxError):
        yield Unread("its sheets")  # Their parts may still be read, without the rows.
        return
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # A file may claim any size.
        rows = [
            {column: str(value) for column, value in enumerate(row) if value is not None}
            for row in sheet.iter_rows(values_only=True)
        ]
        cells.update(value for row in rows for value in row.values())
        columns = sorted({column for row in rows for column in row})
        lines = ("\t".join(_one_line(row.get(c, "")) for c in columns) for row in rows if row)
        yield Text(f"sheet {sheet.title}", "\n".join(lines))


class _Part:
    """Reads one XML part as lines: paragraphs and table rows, and then all other values."""

    def __init__(self) -> None:
        self.has_words = False
        self._values: dict[str, None] = {}

    def read(self, name: str, xml: bytes, known: set[str]) -> Iterator[Piece]:
        try:
            prose = self._text(ElementTree.fromstring(xml))
        except (ElementTree.ParseError, RecursionError, ValueError):
            yield Unread(name)
            yield Text(name, decode_text(xml) or "")
            return
        lines = [*prose.split("\n"), *self._values]
        yield Text(name, "\n".join(line for line in lines if line.strip() and line not in known))

    def _text(self, element: ElementTree.Element) -> str:
        tag = element.tag.rpartition("}")[2]
        own = element.text or ""
        self._keep(*element.attrib.values(), element.tail or "", "" if tag in _RUN_TEXT else own)
        if tag in _RUN_TEXT:
            self.has_words |= bool(own.strip())
        inner = [self._text(child) for child in element]
        match tag:
            case "t":
                return own
            case "del" | "moveFrom" | "instrText" | "txbxContent" | "rPh":
                # These stand amid a sentence's runs, and are no part of it.
                self._values[own + "".join(inner)] = None
                return ""
            case "tc":
                return _one_line("".join(inner)) + "\t"
            case "tr":
                return "".join(inner).removesuffix("\t") + "\n"
        ending = "\n" if tag in _PARAGRAPHS else _IN_RUN.get(tag, "")
        return own * (tag in _RUN_TEXT) + "".join(inner) + ending

    def _keep(self, *values: str) -> None:
        """Lengths and ids are numbers, and many of them would pass for a card's."""
        for value in values:
            if len(value) >= _SHORTEST_VALUE and not value.lstrip("-").replace(".", "").isdigit():
                self._values[value] = None


def _one_line(text: str) -> str:
    return " ".join(text.split())
