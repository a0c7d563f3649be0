"""Telling text from other files, and reading it however an editor or a shell saved it."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_MEDIA = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/heic": rb"....ftyp(?:hei[cx]|mif1)",
    "image/avif": rb"....ftypavif",
    "application/pdf": rb"%PDF-\d",
}
# Logs hold colour codes and the odd bell or backspace, but hardly any of these.
_ODD_CONTROLS = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_SAMPLE_CHARS = 8192


def media_type(data: bytes) -> str | None:
    """The type of an image or a PDF, by its content: a name proves nothing."""
    return next((kind for kind, mark in _MEDIA.items() if re.match(mark, data, re.DOTALL)), None)


def printable_runs(data: bytes) -> str:
    """The stretches of plain text in a binary file."""
    return b"\n".join(re.findall(rb"[\t\n\r -~]{20,}", data)).decode()


def decode_text(data: bytes) -> str | None:
    """The text in `data`, with `\\n` line ends, or None if it is not text."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        sample = text[:_SAMPLE_CHARS]
        if "\0" not in text and len(_ODD_CONTROLS.findall(sample)) <= 2 + len(sample) // 25:
            return unify_line_ends(text)
    return None


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Unmarked UTF-16 gives itself away by the zero half of each Latin letter.
    even, odd = data[0:4096:2], data[1:4096:2]
    if odd.count(0) * 2 > len(odd) and even.count(0) * 10 < len(even):
        return ("utf-16-le",)
    if even.count(0) * 2 > len(even) and odd.count(0) * 10 < len(odd):
        return ("utf-16-be",)
    return ("utf-8", "cp1252")
