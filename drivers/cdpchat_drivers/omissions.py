"""The notes that stand in an answer's text for what has no text form."""

import re

from cdpchat_drivers.events import FileMade, Notice, WarningCode

MAX_NAME_CHARS = 80
_WHERE = "See the conversation."
_LEFT_OUT = re.compile(rf"(\[Not captured: ([^\[\]\n]*)\. ){re.escape(_WHERE)}\]")
_FILE = re.compile(r"\[File: ([^\[\]\n]*)\]")
_ANY_NOTE = re.compile(r"\[(?:Not captured|File): [^\[\]\n]*\]")


def left_out(what: str) -> str:
    """The note for content that is not returned. `what` names it, as "a chart" does."""
    return f"[Not captured: {_as_name(what)}. {_WHERE}]"


def warning_of(what: str, code: WarningCode = "REPORT_NOT_CAPTURED") -> Notice:
    """The warning that goes with `left_out`."""
    return Notice(code, f"Part of this answer was not captured: {_as_name(what)}. {_WHERE}")


def file_note(name: str) -> str:
    """The note for a generated file, whether or not its bytes can be had."""
    return f"[File: {_as_name(name) or 'unnamed'}]"


def with_address(text: str, url: str) -> str:
    """The text, with each `left_out` note saying where the conversation is."""
    return _LEFT_OUT.sub(lambda note: f"{note[1]}See <{url}>]", text)


def events_of_notes(text: str) -> list[Notice | FileMade]:
    """What goes with the notes in a text that came whole, and so with no events."""
    files = [FileMade(name) for name in _FILE.findall(text)]
    return [*(warning_of(note[2]) for note in _LEFT_OUT.finditer(text)), *files]


def without_notes(text: str) -> str:
    return _ANY_NOTE.sub("", text)


def _as_name(words: str) -> str:
    """A site's words, which may neither end the note nor be taken for markup."""
    plain = re.sub(r"[\[\]<>`*\\]|[^\S ]|[\x00-\x1f\x7f-\x9f]", " ", words[: 4 * MAX_NAME_CHARS])
    return " ".join(plain.split())[:MAX_NAME_CHARS]
