"""From HTML to an answer and its reasoning."""

from collections.abc import Iterable

from attrs import Factory, frozen
from bs4 import Tag

from cdpchat_drivers.findings import Findings, together
from cdpchat_drivers.markdown import dom
from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.layout import lay_out
from cdpchat_drivers.markdown.outline import Outliner


@frozen
class Rendered:
    """An answer and its reasoning, as Markdown."""

    text: str
    reasoning: str
    findings: Findings = Factory(Findings)


def to_markdown(html: str, citations: Citations, *, with_report: bool = False) -> Rendered:
    """Convert a fragment whose special parts carry `data-cdpchat` roles.

    `with_report` says that the report to which a card points is being read as well.
    """
    return render([dom.parse(html)], citations, with_report=with_report)


def render(parts: Iterable[Tag], citations: Citations, *, with_report: bool = False) -> Rendered:
    outliner = Outliner(citations, with_report=with_report)
    for part in parts:
        outliner.add(part)
    text, reasoning = lay_out(outliner.answer), lay_out(outliner.reasoning)
    return Rendered(text, reasoning, together(outliner.findings))
