"""From the site's text to plain Markdown: its own markup goes, and `[n]` comes in."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from attrs import frozen

from cdpchat_drivers.gemini.citations import Mark

_PLACEHOLDER = r"https?://googleusercontent\.com/\w++/[\w-]*+"
_ATTRIBUTES = r"""(?:"[^"]{0,2000}+(?:"|\Z)|[^<>"])*+"""
# Code is matched too, so that nothing in it is taken for markup.
_TOKEN = re.compile(
    rf"""
    (?=[`~\[!h<{{\\])
    (?: (?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+)
      | \\[`\[<\\]
      | (?P<ticks>`++)(?:[^\n]{{1,500}}?(?<!`)(?P=ticks)(?!`))?
      | (?P<hidden>
            (?P<cite>\[cite(?:_start|_end|:[\d,\ -]{{1,200}}+)\])
          | (?:!\[[^\[\]\n]*+\]\({_PLACEHOLDER}\)|{_PLACEHOLDER})
          | (?:\{{/\*[^\n{{]{{0,500}}?\*/\}}\s*+)?
            (?: <ElicitationsGroup\b(?s:.*?)(?:</ElicitationsGroup>|\Z)
              | <Elicitation\b{_ATTRIBUTES}(?:>|\Z) ) )
      | \[(?P<label>[^\[\]\n]*+)\]\({_PLACEHOLDER}\)
      | \[[^\[\]\n]*+\]\([^\s()\[]*+\)
    )""",
    re.VERBOSE | re.MULTILINE,
)
_LINE_OPENING = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*")
_EXECUTION = re.compile(r"[\w+#-]*\?code_(?:reference|stdout|stderr)\b")
_KIND = re.compile(r"googleusercontent\.com/(\w+)/")


def _beginnings(word: str) -> str:
    return "|".join(re.escape(word[:length]) for length in range(len(word), 0, -1))


_HALF_MARKUP = re.compile(
    rf"""(?: [ ]?(?:\[cite:[\d, -]*|{_beginnings("[cite_start")})
           | \b(?:https?://googleusercontent\.com/\w*|{_beginnings("http://googleusercontent.com")})
           | (?:\{{/\*.*\s*)?(?:{_beginnings("<ElicitationsGroup")})
           | \{{(?:/(?:\*.*\s*)?)?
         )\Z""",
    re.VERBOSE,
)
# An escape that will be undone, a closer that may be temporary, a link that may be a placeholder.
_PATCHED = re.compile(
    r"""(?: \\[*_~`].*
          | [*_~`\\]+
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
    shown: str
    is_fence: bool = False


@frozen
class Cleaned:
    text: str
    placeholders: frozenset[str]
    """The kinds of content that the page draws in place of those that were taken out."""


def clean(raw: str, marks: Iterable[Mark] = ()) -> Cleaned:
    waiting = deque(sorted(marks))
    output = _Output()
    kinds: set[str] = set()
    done = 0

    def copy_prose(end: int) -> None:
        nonlocal done
        while waiting and waiting[0].position <= end:
            mark = waiting.popleft()
            position = max(done, mark.position)  # One inside a link or code goes after it.
            output.add(f"{raw[done:position]}[{mark.index}]")
            done = position
        output.add(raw[done:end])

    for token in _tokens(raw):
        copy_prose(token.start)
        done = token.end
        if token.shown:
            output.add(token.shown)
        else:
            output.skip()
        if token.is_fence:
            while waiting and waiting[0].position <= token.end:
                waiting.popleft()  # It would alter the code, or unclose the fence.
        elif not token.shown:
            kinds.update(_KIND.findall(raw, token.start, token.end))
    copy_prose(len(raw))
    return Cleaned(output.text(), frozenset(kinds))


def without_half_markup(raw: str) -> str:
    """For a text that was cut off."""
    last = _last_token(raw)
    return raw[: _tail(_HALF_MARKUP, raw, last.end)]


def steady_part(raw: str) -> str:
    """The part of an unfinished text that the next snapshot is likely to keep."""
    last = _last_token(raw)
    end = len(raw.rstrip())
    if last.is_fence and last.end >= end:
        # The last line may be a closing fence that is only for show, or half of an opening one.
        line = max(last.start, raw.rfind("\n", last.start, end))
        if line == last.start or not raw[line:end].strip("`~> \t\n"):
            end = line
    else:
        prose = last.end if last.is_fence else 0
        end = min(_tail(_HALF_MARKUP, raw, last.end), _tail(_PATCHED, raw, prose))
    return raw[:end].rstrip("\n")


def _tail(pattern: re.Pattern[str], raw: str, start: int) -> int:
    found = pattern.search(raw, max(start, len(raw) - _LONGEST_TAIL))
    return found.start() if found else len(raw)


def _last_token(raw: str) -> _Token:
    return deque([_Token(0, 0, ""), *_tokens(raw)], maxlen=1)[0]


def _tokens(raw: str) -> Iterator[_Token]:
    """The stretches that are not plain prose."""
    end = 0
    while found := _TOKEN.search(raw, end):
        earliest, (start, end) = end, found.span()
        if fence := found["fence"]:
            hidden = _EXECUTION.match(raw, end)
            if hidden or _opens_line(raw, start):
                end = _end_of_fence(raw, fence, end)
                yield _Token(start, end, "" if hidden else raw[start:end], is_fence=True)
        elif found["hidden"]:
            spaced = found["cite"] and found[0] != "[cite_start]" and raw[start - 1 : start] == " "
            yield _Token(max(earliest, start - 1) if spaced else start, end, "")
        else:
            yield _Token(start, end, found["label"] or found[0])


def _opens_line(raw: str, position: int) -> bool:
    before = raw[max(0, position - 80) : position].rpartition("\n")[2]
    return _LINE_OPENING.fullmatch(before) is not None


def _end_of_fence(raw: str, fence: str, start: int) -> int:
    closing = re.compile(rf"\n[ \t>]*+{fence[0]}{{{len(fence)},}}+[ \t\r]*+$", re.MULTILINE)
    found = closing.search(raw, start)
    return found.end() if found else len(raw)


class _Output:
    """Joins what is kept, leaving no pile of blank lines where something was skipped."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._newlines = 0
        self._skipped = False

    def skip(self) -> None:
        self._skipped = True

    def add(self, piece: str) -> None:
        rest = piece.lstrip("\n")
        leading = len(piece) - len(rest)
        self._newlines = max(self._newlines, leading) if self._skipped else self._newlines + leading
        if not rest:
            return
        if self._pieces or not self._skipped:
            self._pieces.append("\n" * self._newlines)
        self._pieces.append(rest.rstrip("\n"))
        self._newlines, self._skipped = len(rest) - len(self._pieces[-1]), False

    def text(self) -> str:
        text = "".join(self._pieces)
        return text.rstrip() if self._skipped else text + "\n" * self._newlines
