"""Does the page show content that the wire's text lacks?

Both sides are reduced to their letters and digits, which takes care of nearly all formatting.
Long stretches of the page that occur exactly in the wire, in order, are anchors. Whatever lies
between two anchors on the page must have its words between the same two on the wire.
"""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from attrs import frozen

# Lengths are in letters. A character of a script without spaces counts as two.
_LONGEST_LABEL = 28
_SHORT_ANSWER = 80
_SHORTEST_ANCHOR = 16
_RUN = 10
_NEARBY = 2000
_MISSING_WORDS = 3
_MISSING_CELLS = 6
# Searches beyond what is nearby may cover the wire this many times, which keeps the cost linear.
_FAR_SEARCHES = 64

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\s{_UNSPACED}]+")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
# Markers, link targets and tags. They go from the page as well, where code can show them.
_UNSEEN = re.compile(
    r"\[\^?\d{1,4}\\?\]|\]\([^\s)]*"
    r"""|</?(?:br|su[bp]|[biu]|em|strong|span|mark|kbd|a)(?: \w+="[^"\n]{0,200}")* ?/?>"""
)
_CHIP = re.compile(r"(?<![a-z0-9.-])[a-z][a-z0-9.-]*+ ?\+\d+", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])")
_SENTENCE_END = re.compile(r"(?<!\.)[.!?؟।。！？][\"'”’)」]*\s*\Z")
_LABEL = re.compile(
    r"(copy|copied|edit|run|share|export|rewrite|download|retry|answer|related|show(more|less))"
    r"(code|table)?|(thought|thinking|reasoned|worked|researched|searching|searched)(for.{,16})?"
    r"|(reviewed)?\d*(sources?|steps?)(completed)?\d*"
)
_DISPLAY_MATH = re.compile(r"\$\$.*?\$\$|\\\[.*?\\\]", re.DOTALL)
_LEFT_OUT = re.compile(r"\[Not captured: [^\[\]\n]*\]")
_FENCE_OR_BREAK = re.compile(r"^ *(```+|~~~+)|\n(?=\n)", re.MULTILINE)
_BLOCK = re.compile(
    r"\[(?:Not captured|File): |!\[|^[ >]*(?:```+\w|\|? ?:?-{3,}:? ?\|.*)", re.MULTILINE
)


def wire_lacks(passages: Sequence[str], wire_markdown: str) -> bool:
    """True only if the page's prose has a sentence's worth that the wire does not.

    `passages` are the plain texts of the page's blocks, with a newline wherever a chip, a button
    or a formula was left out. The page may be behind the wire.
    """
    return _Comparison(_letters(wire_markdown)).lacks(passages)


def same_prose(passages: Sequence[str], markdown: str) -> bool:
    """Whether the page and a finished answer say the same, give or take their markup."""
    lacking = wire_lacks(passages, markdown) or page_lacks(passages, markdown)
    return not lacking and len(_letters(_plain(markdown))) > len(_letters("\n".join(passages))) / 2


def page_lacks(passages: Sequence[str], markdown: str) -> bool:
    """Whether a finished answer has a sentence's worth that the page does not."""
    shown, plain = "\n\n".join(passages), _plain(markdown)
    return wire_lacks(plain.split("\n"), shown) or len(_letters(shown)) <= len(_letters(plain)) / 2


def opens_with_more(passages: Sequence[str], markdown: str) -> bool:
    """Whether an answer has a sentence's worth before the page's first words, such as thoughts."""
    opening = _letters(" ".join(passages))[:_SHORTEST_ANCHOR]
    return _letters(_DISPLAY_MATH.sub("", _plain(markdown))).find(opening) > _LONGEST_LABEL


def left_out(passage: str, markdown: str, is_item: bool) -> bool:
    """Whether an answer lacks one block of the page.

    A few loose words may be a label, unless they are an item of a list, a cell or a line of code.
    """
    answer = _letters(markdown)
    for line in passage.split("\n"):
        piece = _Piece(line, _letters(line))
        if piece.letters in answer or piece.letters.isdigit() or _LABEL.fullmatch(piece.letters):
            continue
        if is_item or piece.is_sentence or len(piece.letters) > _LONGEST_LABEL:
            # Single words are found anywhere. A chip spoils only the runs that it is in.
            starts = range(max(1, len(piece.letters) - _RUN + 1))
            if 2 * sum(piece.letters[at : at + _RUN] in answer for at in starts) < len(starts):
                return True
    return False


def _plain(markdown: str) -> str:
    return re.sub(r"\]\([^)\s]*\)|^```.*", "", markdown, flags=re.MULTILINE)


def unaccounted_for(
    page_markdown: str, wire_markdown: str, *, page_is_done: bool
) -> dict[int, int]:
    """Those of the page's notes for which the wire has nothing, and where each belongs in that.

    A note is given by its number, from 0. The wire may have a note, code, an image or a table that
    the page does not, or else a passage of its own at the very place.
    """
    offsets = [0, *_paragraph_ends(wire_markdown)]
    paragraphs = [_letters(wire_markdown[start:end]) for start, end in pairwise(offsets)]
    letter_ends = [0, *accumulate(map(len, paragraphs))]
    wire, cursor, bare = "".join(paragraphs), 0, {}
    stretches = _LEFT_OUT.split(page_markdown)
    for number, (before, after) in enumerate(pairwise(map(_letters, stretches))):
        tail, head = before[-_SHORTEST_ANCHOR:], after[:_SHORTEST_ANCHOR]
        start = wire.find(tail, cursor)
        cursor = start + len(tail) if start >= 0 else cursor
        # After the last words of a page that is not done, the wire may simply be ahead.
        end = wire.find(head, cursor) if head else len(wire) if page_is_done else cursor
        if start < 0 or end - cursor <= _LONGEST_LABEL:
            bare[number] = offsets[bisect_left(letter_ends, cursor) if start >= 0 else -1]
    surplus = len(_BLOCK.findall(wire_markdown)) - len(_BLOCK.findall("\n".join(stretches)))
    return bare if len(stretches) - 1 > surplus else {}


def _paragraph_ends(markdown: str) -> Iterator[int]:
    fence = ""
    for found in _FENCE_OR_BREAK.finditer(markdown):
        if not found[1]:
            if not fence:
                yield found.start()
        elif not fence:
            fence = found[1]
        elif found[1].startswith(fence):
            fence = ""
    yield len(markdown)


@frozen
class _Piece:
    text: str
    letters: str

    @property
    def is_sentence(self) -> bool:
        return _SENTENCE_END.search(self.text[-8:]) is not None


class _Budget:
    def __init__(self, wire: str) -> None:
        self._left = _FAR_SEARCHES * len(wire)

    def allows(self, text: str) -> bool:
        if len(text) <= _NEARBY:
            return True
        self._left -= len(text)
        return self._left >= 0


class _Haystack:
    """A stretch of the wire, searched first around the last thing found in it."""

    def __init__(self, text: str, budget: _Budget) -> None:
        self._text = text
        self._budget = budget
        self._last = 0

    def holds_nearby(self, letters: str) -> bool:
        start = self._text.find(letters, self._last, self._last + len(letters) + _NEARBY)
        if start >= 0:
            self._last = start
            return True
        return letters in self._text[max(0, self._last - _NEARBY) : self._last + len(letters)]

    def holds(self, letters: str) -> bool:
        """Once the budget is spent, the wire gets the benefit of the doubt."""
        if self.holds_nearby(letters) or not self._budget.allows(self._text):
            return True
        start = self._text.find(letters)
        if start >= 0:
            self._last = start
        return start >= 0


class _Comparison:
    def __init__(self, wire: str) -> None:
        self._wire = wire
        self._cursor = 0
        self._anchor_budget = _Budget(wire)
        self._word_budget = _Budget(wire)
        self._anywhere = _Haystack(wire, _Budget(wire))
        self._agreed = False
        self._absent: list[_Piece] = []
        self._absent_in_a_row: set[str] = set()

    def lacks(self, passages: Sequence[str]) -> bool:
        between: list[_Piece] = []
        anchored = 0
        for piece, start in self._align(passages):
            if start < 0:
                between.append(piece)
                continue
            if between:
                in_order = start >= self._cursor
                gap = self._wire[self._cursor : start] if in_order else self._wire
                if self._gap_lacks(gap, between):
                    return True
                between = []
            self._agree()
            self._cursor = start + len(piece.letters)
            # A sentence may anchor twice, but not so often that the page outgrows the wire.
            anchored += len(piece.letters)
            if anchored > 1.25 * len(self._wire):
                return True
        if self._gap_lacks(self._wire[self._cursor :], between):
            return True
        # What would pass for a label beside an answer is the answer when nothing else agrees.
        short = len(self._wire) <= _SHORT_ANSWER
        return not self._agreed and any(short or piece.is_sentence for piece in self._absent)

    def _align(self, passages: Sequence[str]) -> Iterator[tuple[_Piece, int]]:
        """Each piece of the page, and where it is anchored in the wire, or -1."""
        for passage in passages:
            for line in passage.split("\n"):
                whole = _Piece(line, _letters(line))
                if (start := self._find_nearby(whole.letters)) >= 0:
                    yield whole, start
                    continue
                for sentence in _SENTENCE_BREAK.split(
                    _CHIP.sub(" ", line) if "+" in line else line
                ):
                    if letters := whole.letters if sentence == line else _letters(sentence):
                        yield _Piece(sentence, letters), self._find(letters)

    def _find_nearby(self, letters: str) -> int:
        if len(letters) < _SHORTEST_ANCHOR:
            return -1
        return self._wire.find(letters, self._cursor, self._cursor + len(letters) + _NEARBY)

    def _find(self, letters: str) -> int:
        start = self._find_nearby(letters)
        if start >= 0 or len(letters) < _SHORTEST_ANCHOR:
            return start
        if not self._anchor_budget.allows(self._wire):
            return -1
        start = self._wire.find(letters, self._cursor)
        return start if start >= 0 else self._wire.find(letters)

    def _gap_lacks(self, text: str, pieces: list[_Piece]) -> bool:
        gap = _Haystack(text, self._word_budget)
        for piece in pieces:
            if _LABEL.fullmatch(piece.letters):
                continue
            if gap.holds_nearby(piece.letters):
                self._agree()
                continue
            words = list(_words_held(piece.text, gap))
            missing = [word for word, held in words if not held]
            is_content = _is_content(piece, len(words), missing)
            is_mostly_there = not is_content and len(missing) * 2 <= len(words)
            if is_mostly_there or self._anywhere.holds(piece.letters):
                self._agree()
                continue
            # One cell or list item looks like a label, but labels do not come in long runs.
            self._absent.append(piece)
            self._absent_in_a_row.add(piece.letters)
            if is_content or len(self._absent_in_a_row) >= _MISSING_CELLS:
                return True
        return False

    def _agree(self) -> None:
        self._agreed = True
        self._absent_in_a_row.clear()


def _words_held(text: str, gap: _Haystack) -> Iterator[tuple[str, bool]]:
    """Each word, and whether `gap` has it.

    Without spaces a word is a character, which must be found along with its neighbours on a side:
    one of them in CJK text, two in the small alphabets of South East Asia.
    """
    for word in map(_letters, _WORD.findall(text)):
        if not _UNSPACED_CHARACTER.match(word):
            if word:
                yield word, gap.holds(word)
            continue
        size = min(len(word), 2 if word[0] >= "\u3040" else 3)
        found = [gap.holds(word[at : at + size]) for at in range(len(word) - size + 1)]
        for at, character in enumerate(word):
            yield character, any(found[max(0, at - size + 1) : at + 1])


def _is_content(piece: _Piece, words: int, missing: list[str]) -> bool:
    """Whether the `missing` ones among a piece's `words` are more than a label or a stray chip."""
    letters = "".join(missing)
    unspaced = len(_UNSPACED_CHARACTER.findall(letters))
    if len(letters) + unspaced > _LONGEST_LABEL:
        return True
    # Numbers alone may be citations or the numbers of a list.
    count = sum(not word.isdigit() for word in missing) - unspaced / 2
    return piece.is_sentence and (
        count >= _MISSING_WORDS or (count >= 2 and len(missing) * 2 > words)
    )


def _letters(text: str) -> str:
    text = _UNSEEN.sub("", html.unescape(text))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).casefold()
    # Spaces and punctuation go much faster as bytes than through a pattern.
    encoded = text.encode(errors="ignore").translate(None, _ASCII_NOT_LETTERS)
    text = encoded.lower().decode()
    return text if text.isalnum() else _NOT_LETTERS.sub("", text)
