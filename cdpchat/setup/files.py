"""Changing a file that belongs to another program, without ever leaving it half written."""

import itertools
import json
import os
import re
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from attrs import frozen
from bs4.dammit import EncodingDetector

from cdpchat.errors import InvalidRequest

MAX_FILE_BYTES = 256 * 2**20


@frozen
class Encoding:
    """Gives back the very bytes that it read. We add only ASCII, so any code page survives."""

    mark: bytes
    codec: str

    @classmethod
    def of(cls, data: bytes) -> Self:
        rest, codec = EncodingDetector.strip_byte_order_mark(data)
        return cls(data[: len(data) - len(rest)], codec or json.detect_encoding(data))

    def decode(self, data: bytes) -> str:
        return data.removeprefix(self.mark).decode(self.codec, self._errors)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, self._errors)

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self.codec == "utf-8" else "surrogatepass"


def newline_of(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise InvalidRequest(f"{path} is not a file. Name the configuration file itself.")
    if status.st_size > MAX_FILE_BYTES:
        raise InvalidRequest(f"{path} is over 256 MB, too large for a configuration file.")
    return path.read_bytes()


def check_writable(path: Path) -> None:
    """Replacing a file would get round its mode, and root may write anything."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InvalidRequest(
            f"{path} is read-only, so it was left alone. Make it writable, then try again."
        )


def back_up(path: Path, data: bytes) -> Path:
    """Keep `data` beside the file, under a new name. Such files hold other servers' tokens."""
    for number in itertools.count(1):
        backup = path.with_name(f"{path.name}.cdpchat-{number}.bak")
        with suppress(FileExistsError):
            backup.touch(0o600, exist_ok=False)
            break
    try:
        _fill(backup, data)
        _copy_owner(path, backup)
    except BaseException:
        backup.unlink()
        raise
    return backup


def replace(path: Path, old: bytes | None, new: bytes, *, mode: int = 0o600) -> bool:
    """Put `new` in place at one stroke, unless the file no longer holds `old`.

    A link stays a link, and a file keeps its mode and owner. `mode` is for a new file.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".cdpchat-")
    os.close(descriptor)
    draft = Path(name)
    try:
        _fill(draft, new)
        if old is not None:
            mode = stat.S_IMODE(target.stat().st_mode)
            _copy_owner(target, draft)
        draft.chmod(mode)
        if read(target) != old:
            return False
        draft.replace(target)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _fill(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _copy_owner(source: Path, copy: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        with suppress(PermissionError):
            os.chown(copy, status.st_uid, status.st_gid)
