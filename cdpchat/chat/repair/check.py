"""Judging an answer against all the text that the page came to show after the question.

No selector has a say in what that text is, so a wrong one cannot vouch for itself.
"""

import textwrap
from collections.abc import Sequence

from cdpchat.browser.watcher import Passage
from cdpchat_drivers.agreement import left_out, page_lacks

QUOTED_CHARS = 60


def fault_in(answer: str, appeared: Sequence[Passage]) -> str | None:
    """What is wrong with `answer`, as the end of a sentence about it, or None if it is right."""
    if not answer.strip():
        return "is empty"
    for passage in appeared:
        if passage.kind != "furniture" and left_out(passage.text, answer, passage.kind == "item"):
            quoted = textwrap.shorten(passage.text, QUOTED_CHARS, placeholder="...")
            return f"leaves out {quoted!r}, which the page shows"
    if page_lacks([passage.text for passage in appeared], answer):
        return "has text that does not follow the question on the page"
    return None


def is_rich(appeared: Sequence[Passage]) -> bool:
    """Whether a reply had the paragraphs, and the list or code, that a probe asks for."""
    kinds = [passage.kind for passage in appeared]
    return kinds.count("prose") > 1 and "item" in kinds
