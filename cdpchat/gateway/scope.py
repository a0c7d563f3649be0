"""The check on a call's arguments. It is no sandbox: a server can still open what it likes."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from attrs import evolve, frozen

from cdpchat.errors import BlockedByPolicy
from cdpchat.outbound.files import FileAccess, Refusal
from cdpchat_policy import Policy, quoted

MAX_PATH_CHARS = 4096

_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_PATH_KEY = re.compile(
    r"(path|file|filename|dir|directory|directorie|folder|source|src|destination|dest|dst|cwd"
    r"|root|repo|target)s?$"
)
_TEXT_KEY = re.compile(r"(content|text|body|message|description|string|str|code)s?$")
_OTHER_SCHEME = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_PLAINLY_A_PATH = re.compile(
    r"file:|~($|[\w.-]*[\\/])|[a-z]:[\\/]|\\\\\w|(.*[\\/])?\.\.($|[\\/])", re.I
)


@frozen
class Scope:
    """The files that a bridge's servers may be asked for.

    `private` are files that no server may be asked for, wherever they lie.
    """

    roots: Sequence[Path]
    policy: Policy
    own_dirs: tuple[Path, ...]
    private: Sequence[Path]

    def check(self, arguments: object, cwd: Path) -> None:
        """Raises `BlockedByPolicy`. It looks at the disk, so call it in a thread."""
        policy = evolve(self.policy, allowed_roots=[str(root) for root in self.roots])
        access = FileAccess(policy, confined=True, own_dirs=self.own_dirs)
        bases = list(dict.fromkeys([cwd, *self.roots]))
        for key, value in _strings(arguments, ""):
            try:
                for path in _readings(value, bases) if _is_path(key, value, bases) else ():
                    self._check_path(access, path)
            except Refusal as refusal:
                why = "lies outside this workspace's scope"
                if refusal.rule != "outside-allowed-roots":
                    why = f"is on the deny list ({refusal.rule})"
                raise BlockedByPolicy(f"{quoted(value)} {why}, so the call was not made.") from None

    def allows(self, uri: object, cwd: Path) -> bool:
        try:
            self.check({"uri": uri}, cwd)
        except BlockedByPolicy:
            return False
        return True

    def _check_path(self, access: FileAccess, path: Path) -> None:
        resolved = access.check(path)
        if any(_same_file(resolved, file) for file in self.private):
            raise Refusal("bridge-configuration")
        if os.path.isdir(resolved):  # noqa: PTH112 - Path's raises on a long name.
            access.check(resolved / "x")  # Or a folder that is denied whole could be renamed.


def _strings(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield "", name
            yield from _strings(item, re.sub(r"[\W_\d]", "", name).lower())


def _is_path(key: str, value: str, bases: list[Path]) -> bool:
    value = _bare(value)
    lines = "\n" in value
    if _PATH_KEY.search(key):
        if ".." in value or not (
            _OTHER_SCHEME.match(value) or (lines and len(value) > MAX_PATH_CHARS)
        ):
            return True
    elif _TEXT_KEY.search(key):
        return False
    if _OTHER_SCHEME.match(value) or not value:
        return False
    if _PLAINLY_A_PATH.match(value):
        return True
    if lines or len(value) > MAX_PATH_CHARS:
        return False
    # Such as /api/users is no path, unless this machine has the like.
    start = Path(*Path(value).parts[: 1 + value.startswith(("/", "\\"))])
    return bool(key) and any(os.path.lexists(base / start) for base in bases)


def _bare(value: str) -> str:
    return value.strip().strip("\"'")


def _readings(value: str, bases: list[Path]) -> Iterator[Path]:
    """Servers differ in how they read a path, so every way has to be within bounds."""
    text = _bare(value)
    if text.lower().startswith("file:"):
        text = _from_uri(text)
    if "\0" in text or len(text) > MAX_PATH_CHARS or re.search("[\ud800-\udfff]", text):
        raise Refusal("outside-allowed-roots")
    expanded = os.path.expandvars(os.path.expanduser(text))  # noqa: PTH111
    spellings = {expanded, expanded.replace("\\", "/"), value if text == _bare(value) else text}
    for spelling in spellings:
        for path in {base / spelling for base in bases}:
            yield path
            yield Path(os.path.normpath(path))  # Here `..` undoes a link, and does not follow it.
            # Some servers take another spelling of an accent for the name that exists.
            starts = [] if spelling.isascii() else [path, *path.parents]
            for start, form in product(starts, _FORMS):
                alike = Path(unicodedata.normalize(form, str(start)))
                if alike != start and os.path.lexists(alike) and not os.path.lexists(start):
                    yield alike / path.relative_to(start)


def _from_uri(uri: str) -> str:
    try:
        parts = urlsplit(uri)
    except ValueError:
        raise Refusal("outside-allowed-roots") from None
    if parts.netloc.lower() not in ("", "localhost"):
        raise Refusal("outside-allowed-roots")
    path = unquote(parts.path)
    if ".." in parts.query + parts.fragment:  # A server that merely cuts the scheme off sees these.
        raise Refusal("outside-allowed-roots")
    return path.lstrip("/") if os.name == "nt" and re.match(r"/+[A-Za-z]:", path) else path


def _same_file(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except OSError:
        return False
