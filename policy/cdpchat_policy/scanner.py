"""Finding secrets in text."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import re2
from attrs import frozen


@frozen
class Finding:
    """Where a rule matched, in characters. It never holds the value."""

    rule: str
    category: str
    start: int
    end: int


@cache
def _rules() -> dict[str, Any]:
    table = tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))
    return {name: re2.compile(pattern) for name, pattern in table.items()}


def scan(text: str) -> list[Finding]:
    """Find what the default policy would block, in order of position."""
    # RE2 refuses lone surrogates; one "?" for each keeps the offsets.
    text = text.encode("utf-8", "replace").decode()
    findings = [
        Finding(name, "secret", match.start(), match.end())
        for name, pattern in _rules().items()
        for match in pattern.finditer(text)
    ]
    return sorted(findings, key=lambda finding: finding.start)
