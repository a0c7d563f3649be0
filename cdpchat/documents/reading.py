"""Gathering the text of a document and of the files inside it, within the limits."""

from collections.abc import Iterator

from attrs import Factory, define

from cdpchat.documents import MAX_CHARS, MAX_UNPACKED_BYTES, PDF, Document, PastLimit, document_type
from cdpchat.documents.pieces import Embedded, Piece, Text, Unpacking, Unread
from cdpchat_policy.decoding import decode_text, printable_runs, unify_line_ends

MAX_DEPTH = 3


@define
class Reading:
    """A `Document` in the making."""

    document: Document = Factory(Document)
    _characters: int = 0
    _unpacked: int = 0

    def add_file(self, place: str, data: bytes, depth: int = 0) -> None:
        if depth < MAX_DEPTH and (kind := document_type(data)):
            try:
                for piece in _pieces(kind, data):
                    self._add(place, piece, depth)
                return
            except (PastLimit, MemoryError, ImportError):
                raise
            except Exception:  # The libraries raise all kinds, for a damaged or locked file.
                pass
        elif (text := decode_text(data)) is not None:
            self._add_text(place, text)
            return
        self.document.unread.append(place)
        if depth:
            self._add_text(place, printable_runs(data))

    def _add(self, outer: str, piece: Piece, depth: int) -> None:
        place = ", ".join(filter(None, (outer, piece.place)))
        match piece:
            case Text(text=text):
                self._add_text(place, text)
            case Embedded(data=data):
                self.add_file(place, data, depth + 1)
            case Unread():
                self.document.unread.append(place)
            case Unpacking(size=size):
                self._unpacked += size
                if self._unpacked > MAX_UNPACKED_BYTES:
                    raise PastLimit(f"unpacks to over {MAX_UNPACKED_BYTES // 2**20} MB")

    def _add_text(self, place: str, text: str) -> None:
        self._characters += len(text)
        if self._characters > MAX_CHARS:
            raise PastLimit(f"holds over {MAX_CHARS:,} characters")
        if text.strip():
            self.document.sections.append((place, unify_line_ends(text)))


def _pieces(kind: str, data: bytes) -> Iterator[Piece]:
    if kind == PDF:
        from cdpchat.documents import pdf

        return pdf.pieces(data)
    from cdpchat.documents import office

    return office.pieces(data)
