"""From the site's text to plain Markdown: its own markup goes, and `[n]` comes in."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from attrs import evolve, frozen

from cdpchat_drivers.cards import Card
from cdpchat_drivers.events import FileMade, Notice
from cdpchat_drivers.gemini.citations import Mark
from cdpchat_drivers.gemini.components import (
    COMMENT,
    HALF_TAG,
    SUGGESTION,
    TAG,
    Components,
    line_before,
    opens_line,
)
from cdpchat_drivers.gemini.pieces import NOTHING, missing, plain

Resolve = Callable[[str, str], Card]
"""Takes the kind and the id of a placeholder or a marker, and gives what it stands for."""

_PLACEHOLDER = r"https?://googleusercontent\.com/\w++(?:/[\w-]*+)*+"
# Code is matched too, so that nothing in it is taken for markup.
_TOKEN = re.compile(
    rf"""
    (?=[`~\[!h<{{\\])
    (?: (?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+)
      | \\[`\[<\\]
      | (?P<ticks>`++)(?:[^\n]{{1,500}}?(?<!`)(?P=ticks)(?!`))?
      | \[cite:(?P<cited>[\d,\ -]{{1,200}}+)\]
      | (?P<span>\[cite_(?:start|end)\]|\[span_\d++\]\((?:start|end)_span\))
      | (?P<placeholder>!\[[^\[\]\n]*+\]\({_PLACEHOLDER}\)|<{_PLACEHOLDER}>|{_PLACEHOLDER}
          | \[(?:{_PLACEHOLDER})?\]\({_PLACEHOLDER}\))
      | \[(?P<label>[^\[\]\n]*+)\]\({_PLACEHOLDER}\)
      | \[[^\[\]\n]*+\]\([^\s()\[]*+\)
      | \[(?P<marker>[a-z][a-z_-]{{0,40}}+):\ ?(?P<id>[\w-]{{1,200}}+)\]
      | ^\[Image\ of\ (?P<pictured>[^\[\]\n]{{1,300}}+)\]$
      | (?P<comment>{COMMENT})
      | {TAG}
      | (?P<half>{HALF_TAG})
      | (?P<suggestion>{SUGGESTION})
    )""",
    re.VERBOSE | re.MULTILINE,
)
_FENCE_MARK = re.compile(r"[\w+#-]*\?([a-z]\w*)")
_FENCE_LINE = re.compile(r"[`~>\s]*+(?:(?<=[` ])\[[cite:\d, -]*+)?")
_EXECUTION = ("code_reference", "code_stdout", "code_stderr")
_ADDRESS = re.compile(r"googleusercontent\.com/(\w+)/?([\w/-]*)")
_MACHINE_ID = re.compile(r"generated|[\da-f]{12}")
_BEFORE_TAG = re.compile(r"\s*+<[A-Z]")


def _beginnings(word: str) -> str:
    return "|".join(re.escape(word[:length]) for length in range(len(word), 0, -1))


_HALF_MARKUP = re.compile(
    rf"""(?: [ ]?(?:\[cite:[\d, -]*|{_beginnings("[cite_start")})
           | \[[a-z]+[_-][a-z_-]*(?::[ ]?[\w-]*)?
           | \b(?:https?://googleusercontent\.com/
                 | {_beginnings("http://googleusercontent.com")})
           | \{{(?:/(?:\*.*\s*)?|\s*)
         )\Z""",
    re.VERBOSE,
)
# An escape that will be undone, a closer that may be temporary, a link that may be a placeholder.
_PATCHED = re.compile(
    r"""(?: \\[*_~`].*
          | [*_~`\\]+
          | (?<=\n)!
          | !?\[[^\[\]\n]*(?:\]\([^\s)]*)?
          | !?\[(?!cite)[^\[\]\n]*\]
        )\Z""",
    re.VERBOSE,
)
_LONGEST_TAIL = 400


@frozen
class _Token:
    start: int
    end: int
    piece: Card
    is_fence: bool = False
    is_half: bool = False  # The text ends in a tag, or in a placeholder that may grow.
    indent: int = 0  # Of the component's lines that follow.


@frozen
class Cleaned:
    text: str
    events: tuple[Notice | FileMade, ...]
    """The warnings and the files that the notes in the text tell of."""


def unresolved(kind: str, _id: str) -> Card:
    return NOTHING if kind == "cite" else missing(kind)


def clean(
    raw: str, marks: Iterable[Mark] = (), resolve: Resolve = unresolved, *, unfinished: bool = False
) -> Cleaned:
    waiting = deque(sorted(marks))
    output = _Output()
    events: dict[Notice | FileMade, None] = {}
    done = 0

    def copy_prose(end: int) -> None:
        nonlocal done
        while waiting and waiting[0].position <= end:
            mark = waiting.popleft()
            position = max(done, mark.position)  # One inside a link or code goes after it.
            output.add(f"{raw[done:position]}[{mark.index}]")
            done = position
        output.add(raw[done:end])

    for token in _tokens(raw, resolve, unfinished=unfinished):
        copy_prose(token.start)
        done, piece = token.end, token.piece
        events |= dict.fromkeys(piece.events)
        if not piece.inline:
            output.add_block(piece.markdown)
        elif piece.markdown:
            output.add(piece.markdown)
        else:
            output.skip()
        output.indent = token.indent
        while token.is_fence and waiting and waiting[0].position <= token.end:
            waiting.popleft()  # It would alter the code, or unclose the fence.
    copy_prose(len(raw))
    return Cleaned(output.text(), tuple(events))


def without_half_markup(raw: str) -> str:
    """For a text that was cut off."""
    last = _last_token(raw)
    is_prose = raw.startswith("<", last.start) and "=" not in last.piece.markdown
    if last.is_half and (not is_prose or opens_line(raw, last.start)):
        return raw[: last.start].rstrip()
    return raw[: _tail(_HALF_MARKUP, raw, last.end)]


def steady_part(raw: str) -> str:
    """The part of an unfinished text that the next snapshot is likely to keep."""
    last = _last_token(raw)
    end = len(raw.rstrip())
    if last.is_half:
        end = _tail(_PATCHED, raw[: last.start], 0) if raw[last.start] == "h" else last.start
    elif last.is_fence and last.end >= end:
        # The last line may be a closing fence that is only for show, or half of an opening one.
        line = max(last.start, raw.rfind("\n", last.start, end))
        if line == last.start or _FENCE_LINE.fullmatch(raw, line, end):
            end = line
    else:
        prose = last.end if last.is_fence else 0
        end = min(_tail(_HALF_MARKUP, raw, last.end), _tail(_PATCHED, raw, prose))
    return raw[:end].rstrip("\n")


def _tail(pattern: re.Pattern[str], raw: str, start: int) -> int:
    found = pattern.search(raw, max(start, len(raw) - _LONGEST_TAIL))
    return found.start() if found else len(raw)


def _last_token(raw: str) -> _Token:
    return deque([_Token(0, 0, NOTHING), *_tokens(raw, unresolved, unfinished=True)], maxlen=1)[0]


def _tokens(raw: str, resolve: Resolve, *, unfinished: bool) -> Iterator[_Token]:
    """The stretches that are not plain prose."""
    components = Components(raw, unfinished=unfinished)
    end = 0
    while found := _TOKEN.search(raw, end):
        earliest, (start, end) = end, found.span()
        piece = plain(found[0])
        if fence := found["fence"]:
            marked = _FENCE_MARK.match(raw, end)
            if not ((marked and marked[1] in _EXECUTION) or opens_line(raw, start)):
                continue
            end = _end_of_fence(raw, fence, end)
            if marked:  # The page hides code that was run, and draws any other such fence.
                piece = NOTHING if marked[1] in _EXECUTION else missing("widget", marked[1])
            else:
                piece = plain(raw[start:end])
        elif found["name"]:
            piece, end = components.read(found) or (piece, end)
        elif found["suggestion"]:
            piece = NOTHING
        elif found["comment"]:
            is_last = unfinished and not raw[end : end + 80].strip()
            if components.inside or is_last or _BEFORE_TAG.match(raw, end) or "Reason:" in found[0]:
                piece = NOTHING
        elif found["cited"] or found["span"]:
            piece = resolve("cite", found["cited"]) if found["cited"] else NOTHING
            if (found["cited"] or found[0] == "[cite_end]") and raw[start - 1 : start] == " ":
                start = max(earliest, start - 1)
        elif embedded := _embedded(found, resolve):
            in_table = line_before(raw, start).rstrip().endswith("|")
            piece = evolve(embedded, inline=True) if in_table else embedded
        is_half = (
            bool(found["half"])
            or found["cut"] is not None
            or (raw[start] == "h" and end == len(raw))
        )
        yield _Token(start, end, piece, bool(fence), is_half, components.indent)


def _embedded(found: re.Match[str], resolve: Resolve) -> Card | None:
    """What a placeholder or a marker stands for. None if this is the model's own text."""
    if found["placeholder"] and (address := _ADDRESS.search(found[0])):
        return resolve(address[1], address[2])
    if found["label"]:
        return plain(found["label"])
    if found["pictured"]:
        return missing("image", found["pictured"])
    if kind := found["marker"]:
        raw, id_ = found.string, found["id"]
        alone = opens_line(raw, found.start()) and raw[found.end() : found.end() + 1] in "\n"
        is_named = kind == "file-tag" or (alone and kind.endswith(("-tag", "_tag")))
        is_tag = is_named and not id_.isalpha()
        if is_tag or "-generated-" in id_ or (alone and _MACHINE_ID.search(id_)):
            return resolve(kind, id_)
    return None


def _end_of_fence(raw: str, fence: str, start: int) -> int:
    ending = r"(?:[ \t\r]*+$|(?= ?\[cite:))"  # The site lets a citation follow on the same line.
    closing = re.compile(rf"\n[ \t>]*+{fence[0]}{{{len(fence)},}}+{ending}", re.MULTILINE)
    found = closing.search(raw, start)
    return found.end() if found else len(raw)


class _Output:
    """Joins what is kept, leaving no pile of blank lines where something was skipped."""

    def __init__(self) -> None:
        self.indent = 0  # Taken off each line, which Markdown would otherwise read as code.
        self._pieces: list[str] = []
        self._gap = ""  # The white space since the last piece.
        self._skipped = self._after_block = False

    def skip(self) -> None:
        self._skipped = True

    def add_block(self, text: str) -> None:
        self._skipped = self._after_block = True
        if text and self._pieces[-1:] != [text]:
            self._pieces += ["\n\n", text] if self._pieces else [text]
        self._gap = ""

    def add(self, piece: str) -> None:
        if self.indent:
            piece = re.sub(rf"\n {{1,{self.indent}}}", "\n", piece)
        words = piece.strip()
        leading = piece[: len(piece) - len(piece.lstrip())]
        if self._skipped and "\n" in leading:
            newlines = max(self._gap.count("\n"), leading.count("\n"))
            self._gap = "\n" * newlines + leading.rpartition("\n")[2]
        else:
            self._gap += leading
        if not words:
            return
        if self._after_block:
            self._gap = "\n\n"
        if self._pieces or not self._skipped:
            self._pieces.append(self._gap)
        self._pieces.append(words)
        self._gap = piece[len(piece.rstrip()) :]
        self._skipped = self._after_block = False

    def text(self) -> str:
        return "".join(self._pieces) + ("" if self._skipped else self._gap)
