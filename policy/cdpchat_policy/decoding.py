"""Telling text from other files, and reading it however an editor or a shell saved it."""

import json
import logging
import re
from typing import NamedTuple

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

# It takes an empty text for a failure, and would say so on standard error.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Decoded(NamedTuple):
    """A text, and the encoding `assumed` for it if that may have garbled it."""

    text: str
    assumed: str | None = None


def media_type(data: bytes) -> str | None:
    """The type of an image or a PDF, by its content: a name proves nothing."""
    return next((kind for kind, mark in _MEDIA.items() if re.match(mark, data, re.DOTALL)), None)


def printable_runs(data: bytes) -> str:
    """The stretches of plain text in a binary file."""
    return b"\n".join(re.findall(rb"[\t\n\r -~]{20,}", data)).decode()


def decode(data: bytes, encoding: str | None = None, usual: str = "windows-1252") -> Decoded | None:
    """The text in `data`, with `\\n` line ends, or None if it is not text.

    `encoding` is for data that is not Unicode, in place of the `usual` one, which is only assumed.
    """
    if data.isascii() and not _ODD_CONTROLS.search(text := data.decode()) and "\0" not in text:
        return Decoded(unify_line_ends(text))
    from bs4.dammit import UnicodeDammit  # Takes 35 ms, which a short prompt should not pay.

    # Latin-1 takes any bytes, so no guesser that happens to be installed is ever asked.
    tried = [json.detect_encoding(data), usual, "latin-1"]
    read = UnicodeDammit(data, user_encodings=tried)
    text = read.unicode_markup or ""
    assumed = read.original_encoding if read.original_encoding in tried[1:] else None
    if assumed and encoding:
        text = data.decode(encoding, "replace").removeprefix("\ufeff")
        assumed = encoding if "\ufffd" in text else None
    sample = text[:_SAMPLE_CHARS]
    if "\0" in text or len(_ODD_CONTROLS.findall(sample)) > 2 + len(sample) // 25:
        return None
    return Decoded(unify_line_ends(text), assumed)


def decode_text(data: bytes) -> str | None:
    return read.text if (read := decode(data)) else None


def narrowed(data: bytes) -> bytes:
    """Text that was saved as UTF-16 or UTF-32, in UTF-8. Anything else keeps its very bytes."""
    read = None if json.detect_encoding(data).startswith("utf-8") else decode(data)
    return read.text.encode() if read and not read.assumed else data


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
