"""A PDF's text, by PDFium: its pages, notes, links, form fields, properties and attachments."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import pypdfium2
from pypdfium2 import raw

from cdpchat.documents.pieces import Embedded, Piece, Text, Unpacking, Unread

# What PDFium puts for a hyphen at the end of a line, when it joins the next line to it.
_HYPHENS = str.maketrans("\x02\ufffe", "--")
# Groups of digits stay together however far apart they stand, as on a card.
_SPACE = re.compile(r"(?<=\S) (?=\S)(?!(?<=\d )\d)")
_COLUMN_GAP = 0.6  # Of a line's height. A space between words has about a third of that.
_NAME_AND_VALUE = (raw.FPDFAnnot_GetFormFieldName, raw.FPDFAnnot_GetFormFieldValue)


def pieces(data: bytes) -> Iterator[Piece]:
    pdf = pypdfium2.PdfDocument(data)
    pdf.init_forms()
    for number, page in enumerate(pdf, 1):
        with closing(page):
            text = _with_columns(page.get_textpage()).translate(_HYPHENS)
            if not _is_legible(text) and raw.FPDFPage_CountObjects(page):
                yield Unread(f"page {number}")
            yield Text(f"page {number}", "\n".join([text, *_annotations(pdf, page)]))
    yield Text(
        "properties", "\n".join(f"{k}: {v}" for k, v in pdf.get_metadata_dict().items() if v)
    )
    yield Text("bookmarks", "\n".join(mark.get_title() for mark in pdf.get_toc()))
    for index in range(pdf.count_attachments()):
        yield from _attached(pdf.get_attachment(index))


def _with_columns(letters: Any) -> str:
    """A page's text, with tabs between a table's cells, so that a heading marks what is below."""

    def parting(space: re.Match[str]) -> str:
        index = raw.FPDFText_GetCharIndexFromTextIndex(letters, space.start())
        if raw.FPDFText_IsGenerated(letters, index) != 1:
            return " "
        left, right = raw.FS_RECTF(), raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(letters, index - 1, left)
        raw.FPDFText_GetLooseCharBox(letters, index + 1, right)
        return "\t" if right.left - left.right > _COLUMN_GAP * (left.top - left.bottom) else " "

    return _SPACE.sub(parting, letters.get_text_range())


def _is_legible(text: str) -> bool:
    """A scan has no text but perhaps a page number, and some fonts map to no letters."""
    return any(map(str.isalpha, text)) or sum(map(str.isdigit, text)) > 4


def _attached(file: Any) -> Iterator[Piece]:
    data = bytes(file.get_data())
    yield Unpacking(len(data))
    yield Text("attachments", file.get_name())
    yield Embedded(file.get_name(), data)


def _annotations(pdf: Any, page: Any) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        for key in (b"T", b"Contents"):
            yield _string(partial(raw.FPDFAnnot_GetStringValue, note, key))
        if pdf.formenv and raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_WIDGET:
            name, value = (_string(partial(get, pdf.formenv, note)) for get in _NAME_AND_VALUE)
            yield f"{name}: {value}" if value else ""
        if (link := raw.FPDFAnnot_GetLink(note)) and (action := raw.FPDFLink_GetAction(link)):
            yield _string(partial(raw.FPDFAction_GetURIPath, pdf, action), "latin-1")
        raw.FPDFPage_CloseAnnot(note)


def _string(get: Callable[[Any, int], int], encoding: str = "utf-16-le") -> str:
    """PDFium first tells a string's size, and then fills a buffer with it."""
    buffer = ctypes.create_string_buffer(get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode(encoding, "replace").rstrip("\0")
