"""Does the page show content that the wire's text lacks?

Both sides are reduced to their letters and digits, which takes care of nearly all formatting.
Long stretches of the page that occur exactly in the wire, in order, are anchors. Whatever lies
between two anchors on the page must have its words between the same two on the wire.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence

from attrs import frozen

# Lengths are in letters. A character of a script without spaces counts as two.
_LONGEST_LABEL = 28
_SHORT_ANSWER = 80
_SHORTEST_ANCHOR = 16
_NEARBY = 2000
_MISSING_WORDS = 3
_MISSING_CELLS = 6
# Searches beyond what is nearby may cover the wire this many times, which keeps the cost linear.
_FAR_SEARCHES = 64

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_UNSEEN = re.compile(r"\[\^?\d{1,4}\\?\]|\]\([^\s)]*|<br ?/?>")
_CHIP = re.compile(r"(?<![a-z0-9.-])[a-z][a-z0-9.-]*+ ?\+\d+", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])")
_SENTENCE_END = re.compile(r"(?<!\.)[.!?؟।。！？][\"'”’)」]*\s*\Z")
_LABEL = re.compile(
    r"(copy|copied|edit|run|share|export|rewrite|download|retry|answer|related|show(more|less))"
    r"(code|table)?|(thought|thinking|reasoned|worked|researched|searching|searched)(for.{,16})?"
    r"|(reviewed)?\d*(sources?|steps?)(completed)?\d*"
)


def wire_lacks(passages: Sequence[str], wire_markdown: str) -> bool:
    """True only if the page's prose has a sentence's worth that the wire does not.

    `passages` are the plain texts of the page's blocks, with a newline wherever a chip, a button
    or a formula was left out. The page may be behind the wire.
    """
    return _Comparison(_letters(wire_markdown)).lacks(passages)


@frozen
class _Piece:
    text: str
    letters: str

    @property
    def is_sentence(self) -> bool:
        return _SENTENCE_END.search(self.text[-8:]) is not None


class _Comparison:
    def __init__(self, wire: str) -> None:
        self._wire = wire
        self._cursor = 0
        self._anchor_budget = self._word_budget = _FAR_SEARCHES * (len(wire) + _NEARBY)
        self._agreed = False
        self._absent: list[_Piece] = []
        self._absent_in_a_row: set[str] = set()

    def lacks(self, passages: Sequence[str]) -> bool:
        between: list[_Piece] = []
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
                for sentence in _SENTENCE_BREAK.split(_CHIP.sub(" ", line)):
                    if letters := whole.letters if sentence == line else _letters(sentence):
                        yield _Piece(sentence, letters), self._find(letters)

    def _find_nearby(self, letters: str) -> int:
        if len(letters) < _SHORTEST_ANCHOR:
            return -1
        return self._wire.find(letters, self._cursor, self._cursor + len(letters) + _NEARBY)

    def _find(self, letters: str) -> int:
        start = self._find_nearby(letters)
        if start >= 0 or len(letters) < _SHORTEST_ANCHOR or self._anchor_budget < 0:
            return start
        self._anchor_budget -= len(self._wire)
        start = self._wire.find(letters, self._cursor)
        return start if start >= 0 else self._wire.find(letters)

    def _gap_lacks(self, gap: str, pieces: list[_Piece]) -> bool:
        position = 0
        for piece in pieces:
            if _LABEL.fullmatch(piece.letters):
                continue
            start = gap.find(piece.letters, position, position + len(piece.letters) + _NEARBY)
            if start >= 0:
                position = start
                self._agree()
                continue
            words = [word for word in map(_letters, _WORD.findall(piece.text)) if word]
            missing = [word for word in words if not self._holds(gap, word, position)]
            if _is_content(piece, words, missing) and not self._holds(self._wire, piece.letters):
                return True
            if len(missing) * 2 <= len(words) or self._holds(self._wire, piece.letters):
                self._agree()
                continue
            # One cell or list item looks like a label, but labels do not come in long runs.
            self._absent.append(piece)
            self._absent_in_a_row.add(piece.letters)
            if len(self._absent_in_a_row) >= _MISSING_CELLS:
                return True
        return False

    def _holds(self, text: str, letters: str, near: int = 0) -> bool:
        """Once the budget is spent, the wire gets the benefit of the doubt."""
        if text.find(letters, near, near + _NEARBY) >= 0:
            return True
        if len(text) > _NEARBY:
            if self._word_budget < 0:
                return True
            self._word_budget -= len(text)
        return letters in text

    def _agree(self) -> None:
        self._agreed = True
        self._absent_in_a_row.clear()


def _is_content(piece: _Piece, words: list[str], missing: list[str]) -> bool:
    """Whether the `missing` ones among a piece's `words` are more than a label or a stray chip."""
    letters = "".join(missing)
    unspaced = len(_UNSPACED_CHARACTER.findall(letters))
    if len(letters) + unspaced > _LONGEST_LABEL:
        return True
    # Numbers alone may be citations or the numbers of a list.
    count = sum(not word.isdigit() for word in missing) - unspaced / 2
    return piece.is_sentence and (
        count >= _MISSING_WORDS or (count >= 2 and len(missing) * 2 > len(words))
    )


def _letters(text: str) -> str:
    text = html.unescape(_UNSEEN.sub("", text)) if not text.isalnum() else text
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).casefold()
    # Spaces and punctuation go much faster as bytes than through a pattern.
    encoded = text.encode(errors="ignore").translate(None, _ASCII_NOT_LETTERS)
    text = encoded.lower().decode()
    return text if text.isalnum() else _NOT_LETTERS.sub("", text)
