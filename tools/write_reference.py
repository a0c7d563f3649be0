"""Write docs/reference.md from the signatures and docstrings of the public names."""

import inspect
import re
import subprocess
import sys
import typing
from collections.abc import Iterator
from pathlib import Path

import attrs

import cdpchat
import cdpchat.testing

PAGE = Path(__file__).parents[1] / "docs/reference.md"
OPENING = """# Reference

The signatures of `cdpchat` and `cdpchat.testing`. [The library's page](library.md) explains them.
`cdpchat.sync` and `cdpchat.aio` have the same `connect`, `Client` and `Turn`.
`tools/write_reference.py` writes this page.
"""
RECORDS = (
    "Answer Source Image File Notice Model Provider Session Conversation Message RecentChat "
    "TextDelta TextReplace ReasoningDelta ReasoningReplace SourcesUpdate Status"
)


def summary(thing: object) -> str:
    return (inspect.getdoc(thing) or "").split("\n")[0]


def function(name: str, thing: typing.Any, indent: str = "") -> Iterator[str]:
    """As it is written in the source, which is shorter than what Python makes of it."""
    source = inspect.getsource(inspect.unwrap(thing))
    head = re.search(r"(?s)(async )?def \w+\((.*?)\)( -> [^\n]+):\n", source)
    assert head, name
    is_block = "asynccontextmanager" in source[: head.start()]
    parameters = re.sub(r"\s+", " ", head[2]).strip().rstrip(",")
    result = head[3].replace("AsyncIterator", "AsyncContextManager") if is_block else head[3]
    prefix = "async " if head[1] and not is_block else ""
    yield f"{indent}{prefix}def {name}({parameters}){result}:"
    yield f'{indent}    """{summary(thing)}"""'


def members(owner: type) -> Iterator[str]:
    yield f"class {owner.__name__}:"
    for name, member in vars(owner).items():
        if isinstance(member, property):
            yield "    @property"
            yield from function(name, member.fget, "    ")
        elif inspect.isfunction(member) and not name.startswith("_"):
            yield from function(name, member, "    ")


def fields(record: type) -> Iterator[str]:
    source = inspect.getsource(record)
    names = attrs.fields_dict(record) if attrs.has(record) else record.__annotations__
    yield re.search(r"(?m)^class .*:$", source)[0]
    for name, kind in re.findall(r"(?m)^    (\w+): (.*?)(?: = .*|  # .*)?$", source):
        if name in names and not name.startswith("_"):
            yield f"    {name}: {kind}"


def section(title: str, *blocks: Iterator[str]) -> str:
    return f"\n## {title}\n\n```py\n" + "\n\n".join("\n".join(b) for b in blocks) + "\n```\n"


def page() -> str:
    testing = cdpchat.testing
    text = "".join(
        [
            OPENING,
            section(
                "Asking",
                function("connect", cdpchat.connect),
                *map(members, (cdpchat.Client, cdpchat.Turn)),
                *map(fields, (cdpchat.SharedOptions, cdpchat.TurnOptions)),
            ),
            section("Results and events", *(fields(getattr(cdpchat, n)) for n in RECORDS.split())),
            section("The policy", function("scan", cdpchat.scan), fields(cdpchat.Finding)),
            section(
                "Testing",
                function("connect", testing.connect),
                members(testing.Script),
                *map(fields, (testing.Delay, testing.SentPrompt)),
            ),
        ]
    )
    tidy = [sys.executable, "-m", "ruff", "format", "--stdin-filename", PAGE]
    return subprocess.check_output(tidy, input=text, encoding="utf-8")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
