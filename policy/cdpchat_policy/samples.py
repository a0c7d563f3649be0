"""The parts of a text that are a project's tests, examples or manual."""

import re

from cdpchat_policy.diffs import headers, lines_under
from cdpchat_policy.rulebook import Span
from cdpchat_policy.terminal import shown

_NAME = re.compile(
    r"(?:^|[/\\])(?:(?:test_\w+|conftest)\.py|[\w.-]+[._](?:test|spec)\.(?:[cm]?[jt]sx?|go|py|rb|rs)"
    r"|\w+Tests?\.(?:java|kt|cs|php|swift))\Z"
)
_FOLDER = re.compile(r"(?:^|/)(?:tests?(?:[_-]\w+)?|__tests__|testdata|fixtures|examples?|docs)/")
# Settings for a test server are real ones, wherever they are kept.
_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|mdx?|rst|snap)\Z")


def sample_spans(text: str, file: str | None) -> list[Span]:
    """In order: all of a test file, or the changes that a diff makes to such files."""
    if file and _NAME.search(file):  # Its folders may be anybody's, such as `~/docs`.
        return [(0, len(text))]
    view = shown(text)
    files = [
        header[-1] if header[-1].path != "/dev/null" else header[0] for header in headers(view.text)
    ]
    changes = lines_under(view.text, (named.end for named in files))
    limits = [named.start for named in files[1:]] + [len(view.text)]
    return [
        view.origin(start, min(end, limit))
        for named, (start, end), limit in zip(files, changes, limits, strict=False)
        if start < min(end, limit) and _is_sample(named.path)
    ]


def _is_sample(path: str) -> bool:
    is_in_project = not path.startswith(("/", "~", "..")) and ":" not in path
    return bool(
        _NAME.search(path) or (is_in_project and _FOLDER.search(path) and _SOURCE.search(path))
    )
