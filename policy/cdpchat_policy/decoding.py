"""Reading a text file however an ordinary editor or shell saved it."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode_text(data: bytes) -> str | None:
    """The text in `data`, with `\\n` line ends, or None if it is not text."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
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
