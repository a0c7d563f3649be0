"""The built-in rules, which are data in `rules/`, and running them over a text.

Patterns are RE2, so no input can make one slow. They see each character as one Latin-1 byte, and
any other character as OTHER; offsets thus need no converting, and lone surrogates do no harm.
"""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal

import re2
from attrs import define, frozen

OTHER = b"\x1a"
_SCREEN_CHARS = 2000
Span = tuple[int, int]


@frozen
class Candidate:
    """A match for a check to judge. `text[start:end]` is the pattern's first group that matched,
    or else the whole match, which begins at `match_start`."""

    text: str
    match_start: int
    start: int
    end: int

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]


Check = Callable[[Candidate], bool | Span | list[Span]]
"""Accepts a candidate, rejects it, or gives the true span or spans."""


@define(slots=False, kw_only=True)
class Rule:
    """One kind of thing to find: a pattern, and the check that judges its matches."""

    name: str
    category: Literal["secret", "pii"]
    pattern: str
    check: str | None = None  # "module.function", under `checks/`.
    fallback: bool = False  # Yields to a more specific rule that finds the same span.
    examples: list[str]
    counterexamples: list[str] | None = None

    def find(self, text: str, data: bytes) -> Iterator[Span]:
        position = 0
        while position < len(data) and (match := self._regex.search(data, position)):
            begin, finish = match.span()
            groups = (match.span(n) for n in range(1, self._groups + 1))
            start, end = next((span for span in groups if span[0] >= 0), (begin, finish))
            verdict = self._check(Candidate(text, begin, start, end)) if self._check else True
            if not verdict:
                # What was taken for a value may itself hold a name and a value.
                position = start if start > begin else max(end, begin + 1)
                continue
            spans = verdict if isinstance(verdict, list) else [verdict]
            for span in spans:
                start, end = span if isinstance(span, tuple) else (start, end)
                yield start, end
            position = max(end, begin + 1)

    @cached_property
    def _regex(self) -> Any:
        return compile_latin1(self.pattern)

    @cached_property
    def _groups(self) -> int:
        return int(self._regex.groups)

    @cached_property
    def _check(self) -> Check | None:
        if self.check is None:
            return None
        module, _, function = self.check.rpartition(".")
        check: Check = getattr(import_module(f"{__package__}.checks.{module}"), function)
        return check


def compile_latin1(pattern: str) -> Any:
    return re2.compile(pattern.encode("latin-1"), _options())


def as_bytes(text: str) -> bytes:
    try:
        return text.encode("latin-1")
    except UnicodeEncodeError:
        # The codec writes "?" for what it lacks, so real question marks step aside meanwhile.
        data = text.replace("?", "\x01").encode("latin-1", "replace")
        return data.translate(bytes.maketrans(b"?\x01", OTHER + b"?"))


@cache
def rules() -> list[Rule]:
    found = []
    for path in sorted((files(__package__) / "rules").iterdir(), key=lambda path: path.name):
        table = tomllib.loads(path.read_text("utf-8"))
        # What stands above a file's first rule holds for each rule that does not say otherwise.
        defaults = {key: table.pop(key) for key in ("category", "check") if key in table}
        found += [Rule(name=name, **(defaults | rule)) for name, rule in table.items()]
    return found


def matches(text: str, data: bytes) -> Iterator[tuple[Rule, Span]]:
    for screen in _screens():
        for rule in screen.worth_running(data):
            for span in rule.find(text, data):
                yield rule, span


class _Screen:
    """Several rules' patterns at once: one pass tells which of them are worth running."""

    def __init__(self, screened: list[Rule]) -> None:
        self._rules = screened
        self._set = re2.Set.SearchSet(_options(megabytes=16))
        for pattern in [*(rule.pattern for rule in screened), ""]:
            self._set.Add(pattern.encode("latin-1"))
        self._set.Compile()

    def worth_running(self, data: bytes) -> list[Rule]:
        hits = self._set.Match(data) or []
        # RE2 reports running out of memory as no match at all, so the last pattern always matches.
        if len(self._rules) not in hits:
            return self._rules
        return [self._rules[index] for index in sorted(hits)[:-1]]


@cache
def _screens() -> list[_Screen]:
    """One screen for all would have so many states that new text would keep RE2 building them."""
    groups, size = defaultdict[int, list[Rule]](list), 0
    for rule in rules():
        size += len(rule.pattern)
        groups[size // _SCREEN_CHARS].append(rule)
    return [_Screen(group) for group in groups.values()]


def _options(megabytes: int = 64) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = megabytes * 2**20
    options.log_errors = False
    return options
