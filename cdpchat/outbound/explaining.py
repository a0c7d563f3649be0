"""Telling a user what was found, and what to do about it. No value is ever repeated."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from attrs import field, frozen

from cdpchat_policy import Finding
from cdpchat_policy.policy import Action
from cdpchat_policy.terminal import shown

LISTED_KINDS = 10
LISTED_PLACES = 3
_AROUND_CHARS = 60
_MASK = "********"


@frozen
class Case:
    """A finding, and what becomes of it.

    `text` is what it was found in, and `findings` are all that were found there. `section` is its
    place in a document, out of which nothing can be cut.
    """

    finding: Finding
    action: Action
    text: str = field(default="", repr=False)
    findings: Sequence[Finding] = field(default=(), repr=False)
    section: str | None = None

    @property
    def can_be_redacted(self) -> bool:
        return self.section is None and self.finding.category != "file"

    @property
    def place(self) -> str:
        finding = self.finding
        name = finding.file or "prompt"
        if self.section:
            return f"{name} ({self.section})"
        return f"{name}:{finding.line}:{finding.column}" if finding.end > finding.start else name

    @property
    def kind(self) -> str:
        return f"{self.finding.rule} ({self.finding.category})"

    def line(self) -> str:
        """The finding's line, cut to fit a terminal, with every value in it masked."""
        text, start, end = self.text, self.finding.start, self.finding.end
        line_start, line_end = (
            text.rfind("\n", 0, start) + 1,
            text.find("\n", end) % (len(text) + 1),
        )
        first, last = max(line_start, start - _AROUND_CHARS), min(line_end, end + _AROUND_CHARS)
        pieces, position = ["…" * (first > line_start)], first
        for other in self.findings:
            if other.category != "file" and other.start < last and other.end > position:
                is_apart = other.start > position or len(pieces) == 1
                pieces += [text[position : other.start], _MASK * is_apart]
                position = other.end
        line = "".join([*pieces, text[position:last], "…" * (last < line_end)])
        return shown(line).text.strip()


def explain_block(cases: Sequence[Case], config_file: Path | None) -> str:
    return f"The policy does not let this go: {list_cases(cases)}. {remedies(cases, config_file)}"


def list_cases(cases: Sequence[Case]) -> str:
    places = defaultdict[str, list[str]](list)
    for case in cases:
        places[case.kind].append(case.place)
    kinds = [f"{kind} in {_some(where, LISTED_PLACES, ', ')}" for kind, where in places.items()]
    return _some(kinds, LISTED_KINDS, "; ")


def remedies(cases: Sequence[Case], config_file: Path | None) -> str:
    told = ["Leave it out and ask again."]
    if any(case.can_be_redacted for case in cases):
        told.append("On the command line, --redact sends placeholders for the values.")
    if any(case.section is not None for case in cases):
        told.append("Only a text file can be redacted, so save a document as text first.")
    if any(case.finding.rule == "binary-file" for case in cases):
        told.append("Save a document of another kind as PDF, docx, xlsx, pptx or text.")
    if settings := "; ".join(dict.fromkeys(filter(None, (c.finding.setting for c in cases)))):
        told.append(f"Or the user may set, in {config_file or 'config.toml'}: {settings}.")
    return " ".join(told)


def _some(items: Sequence[str], limit: int, joint: str) -> str:
    return joint.join(items[:limit]) + f" and {len(items) - limit:,} more" * (len(items) > limit)
