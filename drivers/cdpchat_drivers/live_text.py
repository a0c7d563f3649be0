"""From a text that the site keeps changing to the deltas and rewrites that a caller sees."""

import re
from collections.abc import Callable, Sequence

from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import well_formed

Part = str | list[object]
"""A fixed string, or a list of chunks that only ever changes by growing at its end."""

_HALF_CHARACTER = "[\ud800-\udbff]"
HALF_CHARACTER = re.compile(rf"{_HALF_CHARACTER}\Z")
HALF_MARKER = re.compile(rf"(?:\[\d{{0,4}}|{_HALF_CHARACTER})\Z")
_LONGEST_HALF = 5


class LiveText:
    """Follows a changing text, and gives a delta when it grows and a replacement otherwise.

    Growth at the end costs only as much as was added; any other change costs the whole text.
    An ending that matches `unfinished` is held back until more comes, and so is the whole text
    while it could still become `suspect`.
    """

    def __init__(
        self,
        delta: Callable[[str], WireEvent],
        replace: Callable[[str], WireEvent],
        *,
        unfinished: re.Pattern[str] = HALF_CHARACTER,
        suspect: str = "",
    ) -> None:
        self._delta = delta
        self._replace = replace
        self._unfinished = unfinished
        self._suspect = suspect
        self._parts: Sequence[Part] = ()
        self._lengths: list[int] = []
        self._shown: list[str] = []
        self._held = ""
        # A resumed stream can start behind what was shown. This much is expected again.
        self._ahead = ""
        self._caught_up = 0

    @property
    def started(self) -> bool:
        return bool(self._shown)

    def update(self, parts: Sequence[Part]) -> list[WireEvent]:
        """The text is now `parts`, joined."""
        added = self._growth(parts)
        self._parts, self._lengths = parts, [len(part) for part in parts]
        if added is None:
            return self._show(self._hold_back(join(parts), whole=True))
        text = self._hold_back(self._held + added, whole=not self._shown)
        if self._ahead:
            expected = self._ahead[self._caught_up : self._caught_up + len(text)]
            if not text.startswith(expected):
                return self._show(self._hold_back(join(parts), whole=True))
            self._caught_up += len(expected)
            text = text[len(expected) :]
        return self._append(text)

    def release(self) -> list[WireEvent]:
        """No more may come, so hold nothing back."""
        self._held = ""
        self._lengths = []  # Should more come after all, compare it afresh.
        return self._show(well_formed(join(self._parts)))

    def settle(self, parts: Sequence[Part]) -> list[WireEvent]:
        """`parts` is the last word, even if it is less than what was shown."""
        self._parts = parts
        events = self.release()
        text = well_formed(join(parts))
        return self._rewrite(text) if self._ahead and text else events

    def _growth(self, parts: Sequence[Part]) -> str | None:
        """What was added at the end, or None if anything else may have changed."""
        if not 0 < len(self._lengths) <= len(parts):
            return None
        last = len(self._lengths) - 1
        for index, (old, length) in enumerate(zip(self._parts, self._lengths, strict=True)):
            if parts[index] is not old or (index < last and len(old) != length):
                return None
        return join([parts[last][self._lengths[last] :], *parts[last + 1 :]])

    def _hold_back(self, text: str, *, whole: bool) -> str:
        if whole and self._suspect.startswith(text):
            cut = 0
        else:
            half = self._unfinished.search(text, max(0, len(text) - _LONGEST_HALF))
            cut = half.start() if half else len(text)
        self._held = text[cut:]
        return well_formed(text[:cut])

    def _show(self, text: str) -> list[WireEvent]:
        shown = "".join(self._shown)
        self._shown = [shown] if shown else []
        self._ahead, self._caught_up = "", 0
        if text.startswith(shown):
            return self._append(text[len(shown) :])
        if shown.startswith(text):
            self._ahead = shown[len(text) :]
            return []
        return self._rewrite(text)

    def _append(self, text: str) -> list[WireEvent]:
        if not text:
            return []
        self._shown.append(text)
        return [self._delta(text)]

    def _rewrite(self, text: str) -> list[WireEvent]:
        self._shown, self._ahead = [text], ""
        return [self._replace(text)]


def join(parts: Sequence[Part]) -> str:
    return "".join(
        part if isinstance(part, str) else "".join(c for c in part if isinstance(c, str))
        for part in parts
    )
