"""False alarms on real code: the running Python's own library, its tests included."""

import sysconfig
from pathlib import Path

import pytest

from cdpchat_policy import scan

CHUNK = 4096


def chunks():
    library = Path(sysconfig.get_path("stdlib"))
    for path in sorted(library.rglob("*.py")):
        if not {"site-packages", "dist-packages"} & set(path.relative_to(library).parts):
            text = path.read_text("utf-8", errors="replace")
            for start in range(0, len(text), CHUNK):
                yield f"{path.relative_to(library)}+{start}", text[start : start + CHUNK]


@pytest.mark.lengthy
def test_at_most_two_chunks_in_a_thousand_are_flagged():
    found = {
        place: {finding.rule for finding in scan(text) if "email" not in finding.rule}
        for place, text in chunks()
    }
    flagged = {place: rules for place, rules in found.items() if rules}
    assert len(found) > 1000
    assert len(flagged) <= 0.002 * len(found), flagged
