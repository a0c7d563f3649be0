"""What setup has made, so that undoing it touches nothing else. It holds no configuration."""

import hashlib
import json
from pathlib import Path
from typing import Self

import cattrs
from attrs import Factory, define, frozen

from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.tables import check_version
from cdpchat.setup import files
from cdpchat.setup.clients import ClientName

FORMAT_VERSION = 1


@frozen
class Registered:
    client: ClientName
    command: str
    variables: list[str]
    had_entry: bool
    # The file before setup first touched it; None if setup made it.
    backup: str | None
    # Of the file as setup left it; None once someone else has changed it as well.
    digest: str | None


@define
class Record:
    version: int = FORMAT_VERSION
    registered: dict[str, Registered] = Factory(dict)
    shortcuts: list[str] = Factory(list)
    pii: str | None = None  # What it set `policy.pii` to.

    @classmethod
    def load(cls, home: Home) -> Self:
        path = _path(home)
        try:
            fields = dict(json.loads(files.read(path) or "{}"))
            check_version(fields, FORMAT_VERSION, path)
            return cattrs.structure(fields, cls)
        except (OSError, ValueError, TypeError, cattrs.BaseValidationError):
            raise InvalidRequest(
                f"{path}, the list of what setup made, cannot be read. Delete it; "
                "`cdpchat unregister` works without it."
            ) from None

    def save(self, home: Home) -> None:
        path = _path(home)
        try:
            if self.registered or self.shortcuts or self.pii:
                home.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                data = json.dumps(cattrs.unstructure(self), indent=2).encode()
                files.replace(path, files.read(path), data)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise InvalidRequest(
                f"{path} cannot be written: {error.strerror}. `setup --undo` will miss this change."
            ) from error


def digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def _path(home: Home) -> Path:
    return home.data_dir / "setup.json"
