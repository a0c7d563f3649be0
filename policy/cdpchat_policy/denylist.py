"""Files that must not be sent, judged by their paths alone. The rules are `denied_files.toml`."""

import posixpath
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve, frozen

from cdpchat_policy import gitignore
from cdpchat_policy.diffs import headers, lines_under
from cdpchat_policy.finding import Finding
from cdpchat_policy.policy import Policy
from cdpchat_policy.scanner import locate
from cdpchat_policy.terminal import shown

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_BACKUP_SUFFIXES = ("~", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".tmp", ".copy")
_MAX_BACKUP_SUFFIXES = 8
_DRIVE = re.compile(r"(?://[?.]/)?([a-z]):/?")
# Globs do not cross a line break, and pathspec's RE2 backend refuses lone surrogates.
_UNMATCHABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


@frozen
class _Globs:
    """Built-in patterns. Unlike git's, one without a slash never matches a folder."""

    names: "GitIgnoreSpec"
    paths: "GitIgnoreSpec"

    @classmethod
    def of(cls, patterns: list[str]) -> "_Globs":
        return cls(
            gitignore.compiled(pattern for pattern in patterns if "/" not in pattern),
            gitignore.compiled(f"**/{pattern}" for pattern in patterns if "/" in pattern),
        )

    def match(self, paths: Iterable[str]) -> bool:
        return any(
            self.names.match_file(posixpath.basename(path)) or self.paths.match_file(path)
            for path in paths
        )


def denying_rule(path: str, policy: Policy) -> str | None:
    """The name of the rule that denies this path, if one does and `allow_files` does not lift it.

    An absolute pattern is anchored at the root; any other applies at any depth.
    """
    path = _canonical(path)
    if policy.allow_files and _configured(policy.allow_files).match_file(path):
        return None
    forms = _with_originals(path)
    for name, patterns, exceptions in _rules():
        if patterns.match(forms) and not exceptions.match(forms):
            return name
    if policy.deny_files and any(map(_configured(policy.deny_files).match_file, forms)):
        return "custom"
    return None


class DeniedChange(NamedTuple):
    """A denied file in a diff: its path in the header, and its lines, which no preview may show."""

    path: Finding
    lines: Finding


def denied_in_diff(text: str, policy: Policy) -> list[DeniedChange]:
    """Each denied file in the diffs that a text holds, coloured or not."""
    view = shown(text)
    named = _denied_paths(view.text, policy)
    paths = locate(text, ((rule, "file", *view.origin(start, end)) for rule, start, end in named))
    changes = []
    for path, span in zip(paths, lines_under(view.text, (end for *_, end in named)), strict=True):
        start, end = view.origin(*span) if span[0] < span[1] else (path.end, path.end)
        changes.append(DeniedChange(path, evolve(path, start=start, end=end)))
    return changes


def _denied_paths(text: str, policy: Policy) -> list[tuple[str, int, int]]:
    found = []
    judge = cache(lambda path: denying_rule(path, policy))
    reported: set[str] = set()
    for header in headers(text):
        denied = [(rule, file) for file in header if (rule := judge(file.path))]
        # One file's change has several headers, and each may give it an old and a new name.
        if denied and reported.isdisjoint(file.path for _, file in denied):
            rule, file = denied[0]
            found.append((rule, file.start, file.end))
        reported.update(file.path for _, file in denied)
    return found


def _folded(path: str) -> str:
    """One spelling for a path or a pattern, whatever the system."""
    path = unicodedata.normalize("NFC", _UNMATCHABLE.sub("_", path)).casefold().replace("\\", "/")
    if drive := _DRIVE.match(path):
        return f"/{drive[1]}/{path[drive.end() :]}"
    return path


def _canonical(path: str) -> str:
    # Windows opens the same file whatever dots, spaces or stream name follow its name.
    *folders, name = posixpath.normpath(_folded(path)).split("/")
    parts = (part.rstrip(". ") for part in (*folders, name.removesuffix(":$data").rstrip(":")))
    return "/".join(filter(None, parts))


def _with_originals(path: str) -> list[str]:
    """The path, and those of the files that it may be a backup or a named stream of."""
    folder, name = posixpath.split(path)
    names = [name, name.partition(":")[0].strip("#")]
    for _ in range(_MAX_BACKUP_SUFFIXES):
        suffix = next((suffix for suffix in _BACKUP_SUFFIXES if names[-1].endswith(suffix)), None)
        if suffix is None:
            break
        names.append(names[-1].removesuffix(suffix))
    return [posixpath.join(folder, name) for name in dict.fromkeys(names)]


@cache
def _rules() -> list[tuple[str, _Globs, _Globs]]:
    table = tomllib.loads((files(__package__) / "denied_files.toml").read_text("utf-8"))
    return [
        (name, _Globs.of(rule["patterns"]), _Globs.of(rule.get("exceptions", [])))
        for name, rule in table.items()
    ]


@lru_cache(maxsize=16)
def _configured(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    lines = []
    for pattern in patterns:
        negation = "!" if pattern.startswith("!") else ""
        if glob := _folded(pattern.removeprefix("!").strip()).removeprefix("./"):
            lines.append(negation + ("/" + glob.lstrip("/") if glob[0] == "/" else f"**/{glob}"))
    return gitignore.compiled(lines)
