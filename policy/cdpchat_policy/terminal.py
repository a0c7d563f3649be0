"""Reading a program's output as it was meant: without escape sequences, or the NULs of UTF-16."""

import re
from collections.abc import Iterator

from cdpchat_policy.views import Original, Rewritten, View

# The zero half of each Latin letter, and what became of the byte order mark.
_PADDING = re.compile(
    r"\0(?:(?=.\0)|(?<=\0.\0)|(?<=\0\0)(?=\0))|(?:\ufffd\ufffd|\xff\xfe|\xfe\xff)(?=.?\0)",
    re.DOTALL,
)
_PADDED = re.compile(r"\0[^\0]\0|\0\0\0")

# ESC as it is, and as JSON, a shell, `cat -v` and a log viewer spell it.
_ESC = ("\x1b", r"\\u001[bB]", r"\\x1[bB]", r"\\033", r"\\e", r"\^\[", "\u241b")
# Colour and "erase to the end of the line" take no room, so the text has one reading without them.
_COLOUR = re.compile(
    rf"(?:(?:{'|'.join(_ESC)})\[|\x9b)(?:\d{{0,3}}[;:]){{0,32}}\d{{0,3}}[mK]\x0f?|\x1b\(B", re.ASCII
)
# Python's patterns are fast only when they open with a fixed character.
_COLOURED = re.compile(r"\[(?:" + "|".join(rf"(?<={esc}\[)" for esc in _ESC) + ")")

_CSI = r"(?:\x1b\[|\x9b)"
_SEQUENCE = re.compile(
    rf"{_CSI}[0-?]{{0,64}}[ -/]?[@-~]"
    r"|\x1b[]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # A link or a title.
    r"|\x1b[ -/]?[0-~]"
    r"|[^\n\x08]\x08"  # How `man` prints in bold.
)
# This leaves what a link holds, and the letter after a sequence that was cut off.
_SEQUENCE_EDGE = re.compile(rf"{_CSI}[0-?]{{1,64}}[ -/]?[@-~]|\x1b\\?|[\x07\x08\x9b]")
_LONE_CR = re.compile(r"\r(?!\n)")


def shown(text: str) -> View:
    """The text as a person would see it."""
    return next(renderings(Original(text)))


def renderings(view: View) -> Iterator[View]:
    """The text as it is shown, then its other readings if a control may have parted two words."""
    padded = "\0" in view.text and _PADDED.search(view.text)
    plain = _without_colour(_replaced(view, _PADDING, "") if padded else view)
    if any(control in plain.text for control in "\x1b\x08\x9b"):
        yield _with_line_breaks(_replaced(plain, _SEQUENCE, ""))
        yield _with_line_breaks(_replaced(plain, _SEQUENCE_EDGE, " "))
    else:
        yield _with_line_breaks(plain)
    if padded:
        yield _with_line_breaks(_without_colour(view))


def _without_colour(view: View) -> View:
    is_coloured = "\x9b" in view.text or _COLOURED.search(view.text)
    return _replaced(view, _COLOUR, "") if is_coloured else view


def _with_line_breaks(view: View) -> View:
    """A lone CR is sent as a line break, so it is read as one."""
    return _replaced(view, _LONE_CR, "\n") if "\r" in view.text else view


def _replaced(view: View, pattern: re.Pattern[str], by: str) -> View:
    return Rewritten(view, pattern, lambda _: by)
