"""Whether a file may be read, and reading it once: the bytes scanned are the bytes sent."""

import os
import stat
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from attrs import Factory, frozen

from cdpchat.errors import InvalidRequest
from cdpchat.outbound.exclusions import Exclusions
from cdpchat_policy import Policy, quoted
from cdpchat_policy.denylist import denying_rule

MAX_TEXT_CHARS = 16_000_000
MAX_FILE_BYTES = 50 * 2**20

Paths = Sequence[str | os.PathLike[str]]

# Opening a pipe that was swapped in would wait for ever, and a link would lead past the deny list.
_OPEN_FLAGS = os.O_RDONLY | sum(
    getattr(os, flag, 0) for flag in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY")
)


class Refusal(Exception):
    """The policy keeps a file on this machine. `setting` is what would let it go, if anything."""

    def __init__(self, rule: str, setting: str = "") -> None:
        super().__init__(rule)
        self.rule = rule
        self.setting = setting


@frozen(slots=False)
class FileAccess:
    """Which files a request may read.

    `confined` is for callers that are not the user, such as an agent over MCP. `encoding` is for
    text that is not Unicode. `config_file` is where the policy is set, if it came from there.
    """

    policy: Policy
    confined: bool = False
    own_dirs: tuple[Path, ...] = ()
    encoding: str | None = None
    config_file: Path | None = None
    exclude: Exclusions = Factory(Exclusions)

    def check(self, path: Path) -> Path:
        """The resolved path, if both it and the path as given may be read."""
        self.check_root(path)
        resolved = _resolve(path)
        names = [os.path.abspath(path), str(resolved)]  # noqa: PTH100
        # The deny list knows our own folder by its usual name, and the user may have moved it.
        for folder in map(_resolve, self.own_dirs):
            if resolved.is_relative_to(folder):
                names.append(f"cdpchat/{resolved.relative_to(folder)}")
        for name in names:
            if rule := denying_rule(name, self.policy):
                raise Refusal(rule, "policy.allow_files")
        return resolved

    def check_root(self, path: Path) -> None:
        if not self.confined:
            return
        # On Windows, merely resolving a network path would sign in to that host.
        remote = path.drive.startswith("\\\\") and all(r.drive != path.drive for r in self._roots)
        if remote or not any(_resolve(path).is_relative_to(root) for root in self._roots):
            raise Refusal("outside-allowed-roots", "policy.allowed_roots")

    def read(self, path: Path) -> bytes:
        resolved = self.check(path)
        try:
            _check_kind(resolved.stat(), path)
            with os.fdopen(os.open(resolved, _OPEN_FLAGS), "rb") as file:
                _check_kind(os.fstat(file.fileno()), path)
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InvalidRequest(f"{quoted(path)} cannot be read: {error.strerror}.") from None
        if len(data) > MAX_FILE_BYTES:
            raise _too_large(path)
        return data

    @cached_property
    def _roots(self) -> list[Path]:
        if self.policy.allowed_roots:
            return [_resolve(Path(root)) for root in self.policy.allowed_roots]
        here = _resolve(Path())
        too_wide = here == here.parent or _resolve(Path.home()).is_relative_to(here)
        return [] if too_wide else [here]


def _resolve(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike Path.resolve, it bears with a loop of links.


def _check_kind(status: os.stat_result, path: Path) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise InvalidRequest(f"{quoted(path)} is a folder. Give it as a context file.")
    if not stat.S_ISREG(status.st_mode):
        raise Refusal("not-a-regular-file")
    if status.st_size > MAX_FILE_BYTES:
        raise _too_large(path)


class TooLarge(InvalidRequest):
    pass


def _too_large(path: Path) -> TooLarge:
    return TooLarge(f"{quoted(path)} is over the limit of {MAX_FILE_BYTES // 2**20} MB a file.")
