"""The files that a caller leaves out of a request."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat_policy import gitignore, quoted

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_PATTERNS = 2000
MAX_PATTERN_CHARS = 1000


@frozen
class Exclusions:
    """Patterns as in `.gitignore`. One that is a whole path also matches as such."""

    _patterns: "GitIgnoreSpec | None" = None
    _whole_paths: tuple[Path, ...] = ()

    @classmethod
    def read(cls, given: object) -> Self:
        patterns = [given] if isinstance(given, str | os.PathLike) else given or []
        if not isinstance(patterns, list | tuple) or len(patterns) > MAX_PATTERNS:
            raise InvalidRequest(f"exclude must be a list of at most {MAX_PATTERNS:,} patterns.")
        lines = [_line(pattern) for pattern in patterns]
        whole = tuple(path for line in lines if (path := Path(line)).is_absolute())
        return cls(gitignore.compiled(lines), whole) if lines else cls()

    def cover(self, path: Path, top: Path, *, is_folder: bool = False) -> bool:
        """Whether a path is left out. It is judged as from here, and from the folder named."""
        if self._patterns is None:
            return False
        absolute, top = (Path(os.path.abspath(each)) for each in (path, top))  # noqa: PTH100
        here = Path.cwd()
        bases = [base for base in (here, top) if base in absolute.parents]
        bases += [] if top.is_relative_to(here) else [top.parent]  # The site is told that name.
        names = [absolute.relative_to(base).as_posix() + "/" * is_folder for base in bases]
        return any(map(self._patterns.match_file, names)) or any(
            each.match(str(whole))
            for whole in self._whole_paths
            for each in (absolute, *absolute.parents)
        )


def _line(pattern: object) -> str:
    text = os.fspath(pattern) if isinstance(pattern, os.PathLike) else pattern
    if not (isinstance(text, str) and text.strip() and len(text) <= MAX_PATTERN_CHARS):
        raise InvalidRequest("exclude must be a list of patterns, such as *.lock or tests/.")
    line = os.path.expanduser(text).replace(os.sep, "/")  # noqa: PTH111
    line = line[1:] if line.startswith("./") else line
    line = f"\\{line}" if line.startswith("#") else line  # Here it is a name, and no comment.
    try:
        gitignore.compiled([line])
    except ValueError:
        raise InvalidRequest(f"{quoted(text)} is not a valid pattern for exclude.") from None
    return line
