"""The skill file, which tells an agent when and how to use cdpchat."""

import os
from importlib.resources import files as packaged
from pathlib import Path

from cdpchat.errors import InvalidRequest
from cdpchat.setup import files
from cdpchat.setup.outcome import Outcome


def read_skill() -> bytes:
    return (packaged("cdpchat") / "skills/cdpchat/SKILL.md").read_bytes()


def install_skill(skills: Path) -> Outcome:
    """Write it into an agent's folder of skills. A file that differs is backed up first."""
    # Path.expanduser raises on an unknown user.
    path = Path(os.path.expanduser(skills)).absolute() / "cdpchat/SKILL.md"  # noqa: PTH111
    try:
        old, new = files.read(path), read_skill()
        if old == new:
            return Outcome("skill", path, "unchanged")
        files.check_writable(path)
        backup = None if old is None else files.back_up(path, old)
        if not files.replace(path, old, new, mode=0o644):
            raise InvalidRequest(f"{path} changed while it was being written. Try again.")
    except OSError as error:
        raise InvalidRequest(
            f"{path} cannot be written: {error.strerror or error}. Name a folder that is yours."
        ) from error
    return Outcome("skill", path, "added" if old is None else "updated", backup)
