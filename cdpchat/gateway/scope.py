"""The check on a call's arguments. It is no sandbox: a server can still open what it likes."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from attrs import evolve, frozen

from cdpchat._values import SURROGATE
from cdpchat.errors import BlockedByPolicy
from cdpchat.gateway.arguments import MAX_PATH_CHARS, Role, bare, candidates
from cdpchat.gateway.globs import Globber, is_broad, is_glob
from cdpchat.outbound.files import FileAccess, Refusal
from cdpchat_policy import Policy, quoted

JUDGED_MATCHES = 50

_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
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
        globber = Globber()
        for value, role in candidates(arguments):
            try:
                if _is_path(value, role, bases):
                    self._check_text(access, value, bases)
                for base in bases if _may_be_glob(value, role) else ():
                    self._check_glob(access, globber, value, base)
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

    def _check_text(self, access: FileAccess, value: str, bases: list[Path]) -> None:
        for path in dict.fromkeys(_readings(value, bases)):
            self._check_path(access, path)

    def _check_glob(self, access: FileAccess, globber: Globber, value: str, base: Path) -> None:
        """It is refused if it aims at what is, and not if it merely takes that in with the rest."""
        glob = _expanded(bare(value))
        broad = is_broad(glob)
        matches = list(islice(globber.matches(glob, base), 1 if broad else JUDGED_MATCHES))
        if matches:
            self._check_text(access, value, [base])
        refusals = []
        for path in () if broad else matches:
            try:
                self._check_path(access, path)
            except Refusal as refusal:
                refusals.append(refusal)
        if refusals and 2 * len(refusals) >= len(matches):
            raise refusals[0]

    def _check_path(self, access: FileAccess, path: Path) -> None:
        resolved = access.check(path)
        if any(_same_file(resolved, file) for file in self.private):
            raise Refusal("bridge-configuration")
        if os.path.isdir(resolved):  # noqa: PTH112 - Path's raises on a long name.
            access.check(resolved / "x")  # Or a folder that is denied whole could be renamed.


def _is_path(value: str, role: Role, bases: list[Path]) -> bool:
    text = bare(value)
    lines, long = "\n" in text, len(text) > MAX_PATH_CHARS
    if role is Role.PATH and (".." in text or not (lines and long)):
        return True
    if _PLAINLY_A_PATH.match(text):
        return True
    if lines or long or not text:
        return False
    # Such as /api/users is no path, unless this machine has the like.
    for spelling in _spellings(text):
        start = Path(*Path(spelling).parts[: 1 + spelling.startswith(("/", os.sep))])
        if _PLAINLY_A_PATH.match(spelling) or any(os.path.lexists(b / start) for b in bases):
            return True
    return False


def _may_be_glob(value: str, role: Role) -> bool:
    text = bare(value)
    is_prose = role is not Role.PATH and " " in text
    return not (is_prose or "\n" in text or len(text) > MAX_PATH_CHARS) and is_glob(text)


def _expanded(text: str) -> str:
    try:
        return os.path.expandvars(os.path.expanduser(text))  # noqa: PTH111
    except ValueError:  # No user's or variable's name has such a character.
        return text


def _spellings(text: str) -> set[str]:
    """A backslash at the start is more often a regular expression's than a separator."""
    expanded = _expanded(text)
    return {text, expanded, expanded[:1] + expanded[1:].replace("\\", "/")}


def _readings(value: str, bases: list[Path]) -> Iterator[Path]:
    """Servers differ in how they read a path, so every way has to be within bounds."""
    text = bare(value)
    if text.lower().startswith("file:"):
        text = _from_uri(text)
    if "\0" in text or len(text) > MAX_PATH_CHARS or SURROGATE.search(text):
        raise Refusal("outside-allowed-roots")
    expanded = _expanded(text)
    spellings = {expanded, expanded.replace("\\", "/"), value if text == bare(value) else text}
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
