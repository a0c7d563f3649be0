"""From HTML to an answer and its reasoning."""

from collections.abc import Iterable

from attrs import frozen
from bs4 import Tag

from cdpchat_drivers.markdown import dom
from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.layout import lay_out
from cdpchat_drivers.markdown.outline import Outliner


@frozen
class Rendered:
    """An answer and its reasoning, as Markdown."""

    text: str
    reasoning: str


def to_markdown(html: str, citations: Citations) -> Rendered:
    """Convert a fragment whose special parts carry `data-cdpchat` roles."""
    return render([dom.parse(html)], citations)


def render(parts: Iterable[Tag], citations: Citations) -> Rendered:
    outliner = Outliner(citations)
    for part in parts:
        outliner.add(part)
    return Rendered(lay_out(outliner.answer), lay_out(outliner.reasoning))
