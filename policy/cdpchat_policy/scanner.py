"""Finding secrets and personal data in a text."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from attrs import evolve

from cdpchat_policy import rulebook
from cdpchat_policy.authorship import authors_among
from cdpchat_policy.checks.stand_ins import is_for_show
from cdpchat_policy.disguises import readings
from cdpchat_policy.finding import Finding
from cdpchat_policy.policy import Policy
from cdpchat_policy.samples import sample_spans
from cdpchat_policy.views import View

DEFAULT = Policy()


class _Hit(NamedTuple):
    start: int
    end: int
    category: str
    fallback: bool
    rule: str
    address: str = ""  # As it reads, if the built-in rule found one.
    authorship: bool = False


def scan(text: str, policy: Policy = DEFAULT, file: str | None = None) -> list[Finding]:
    """Everything that the rules find and `allow_values` does not excuse, in order of position.

    `file` names the file that the text is, which may tell that it lists authors or is a test.
    """
    samples = cache(lambda: sample_spans(text, file))

    def is_sample(start: int, end: int) -> bool:
        index = bisect(samples(), (start, len(text)))
        return index > 0 and end <= samples()[index - 1][1]

    hits = []
    for view, data in readings(text):
        # Within one reading, the `pass@host` of a URL is a secret and not also an address.
        for hit in _outermost(_hits(view, data, policy, file, is_sample), secrets_absorb=True):
            if not _is_allowed(view.text[hit.start : hit.end], policy):
                start, end = view.origin(hit.start, hit.end)
                hits.append(hit._replace(start=start, end=end))
    # A reading of single lines lacks what stood above them, so one that knows an author decides.
    authors = {(hit.end, hit.address) for hit in hits if hit.authorship}
    hits = [h._replace(authorship=True) if (h.end, h.address) in authors else h for h in hits]
    kept = list(_outermost(hits, secrets_absorb=policy.secret != "allow"))
    findings = locate(text, ((hit.rule, hit.category, hit.start, hit.end) for hit in kept))
    return [
        evolve(finding, authorship=True) if hit.authorship else finding
        for finding, hit in zip(findings, kept, strict=True)
    ]


def locate(text: str, spans: Iterable[tuple[str, str, int, int]]) -> list[Finding]:
    """Findings, with their lines and columns, for spans in order of position."""
    findings = []
    line, line_start, counted = 1, 0, 0
    for rule, category, start, end in spans:
        if breaks := text.count("\n", counted, start):
            line, line_start = line + breaks, text.rfind("\n", counted, start) + 1
        counted = start
        setting = (
            "policy.allow_files"
            if category == "file"
            else f'policy.allow_values, or policy.{category} = "redact" or "allow"'
        )
        column = start - line_start + 1
        findings.append(
            Finding(rule, category, start, end, line=line, column=column, setting=setting)
        )
    return findings


def _hits(
    view: View, data: bytes, policy: Policy, file: str | None, is_sample: Callable[[int, int], bool]
) -> Iterator[_Hit]:
    found = list(rulebook.matches(view.text, data))
    addresses = sorted({span for rule, span in found if rule.name == "email"})
    authors = authors_among(addresses, view.text, data, file)
    for rule, (start, end) in found:
        value = view.text[start:end]
        if rule.category == "secret" and is_for_show(value) and is_sample(*view.origin(start, end)):
            continue
        address = value if rule.name == "email" else ""
        authorship = bool(address) and (start, end) in authors
        yield _Hit(start, end, rule.category, rule.fallback, rule.name, address, authorship)
    if policy.rules:
        text = view.text.encode(errors="replace").decode()  # RE2 refuses lone surrogates.
        for custom in policy.rules:
            for match in custom.regex.finditer(text):
                start, end = match.span(1 if custom.regex.groups and match[1] else 0)
                if start < end:
                    yield _Hit(start, end, custom.category, False, custom.name)


def _outermost(hits: Iterable[_Hit], *, secrets_absorb: bool) -> Iterator[_Hit]:
    """Drop each hit that lies inside another of its category."""
    reach = {"secret": 0, "pii": 0}
    for hit in sorted(hits, key=_precedence):
        if hit.end > max(reach[hit.category], reach["secret"] if secrets_absorb else 0):
            reach[hit.category] = hit.end
            yield hit


def _precedence(hit: _Hit) -> tuple[int, ...]:
    return hit.start, -hit.end, hit.category != "secret", hit.authorship, hit.fallback


def _is_allowed(value: str, policy: Policy) -> bool:
    return any(
        value == allowed or ("*" in allowed and fnmatchcase(value.lower(), allowed.lower()))
        for allowed in policy.allow_values
    )
