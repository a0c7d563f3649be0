"""Our entry in a client's configuration file: reading it, and changing nothing but it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat.setup import files, json_text, toml_text
from cdpchat.setup.clients import McpClient

SERVER_NAME = "cdpchat"
ATTEMPTS = 5

Entry = dict[str, Any]


class Syntax(Protocol):
    NAME: str

    def parse(self, text: str) -> Any: ...
    def put(self, text: str, path: tuple[str, ...], value: Any) -> str: ...
    def remove(self, text: str, path: tuple[str, ...]) -> str: ...


@frozen
class Edit:
    """None stands for a file, or an entry, that is not there."""

    old: bytes | None
    new: bytes | None
    old_entry: Entry | None
    backup: Path | None = None

    @property
    def changes(self) -> bool:
        return self.old != self.new


@frozen
class ConfigFile:
    """The file in which an MCP client lists its servers."""

    client: McpClient
    path: Path

    def read(self) -> bytes | None:
        with self._explaining():
            return files.read(self.path)

    def entry_in(self, data: bytes | None) -> Entry | None:
        with self._explaining():
            return self._split(files.Encoding.of(data or b"").decode(data or b""))[0]

    def edit(self, change: Callable[[Entry | None], Entry | None], *, dry_run: bool) -> Edit:
        """Replace our entry by what `change` makes of it, after a backup."""
        with self._explaining():
            for _ in range(ATTEMPTS):  # A running client may save the file while we work.
                edit = self._plan(files.read(self.path), change)
                if edit.changes:
                    files.check_writable(self.path)
                if dry_run or not edit.changes:
                    return edit
                if done := self._write(edit):
                    return done
        raise InvalidRequest(f"{self.path} keeps changing. Quit {self.client.title} and try again.")

    def put_back(self, current: bytes, original: bytes | None) -> bool:
        with self._explaining():
            files.check_writable(self.path)
            if original is not None:
                return files.replace(self.path, current, original)
            self.path.resolve().unlink()
            return True

    @property
    def _syntax(self) -> Syntax:
        return toml_text if self.client.uses_toml else json_text

    def _plan(self, old: bytes | None, change: Callable[[Entry | None], Entry | None]) -> Edit:
        encoding = files.Encoding.of(old or b"")
        text = encoding.decode(old or b"")
        entry, others = self._split(text)
        if (wanted := change(entry)) == entry:
            return Edit(old, old, entry)
        try:
            text = self._rewrite(text, (self.client.servers_key, SERVER_NAME), entry, wanted)
            new = encoding.encode(text)
            sound = self._split(encoding.decode(new)) == (wanted, others)
        except ValueError:
            sound = False
        if not sound:
            raise InvalidRequest(
                f"{self.path} could not be changed safely, so it was left alone. Edit its "
                f"{SERVER_NAME} entry by hand."
            )
        return Edit(old, new, entry)

    def _rewrite(self, text: str, path: tuple[str, ...], old: Any, new: Any) -> str:
        """Touch only the values that differ, so that comments inside the entry stay too."""
        if new == old:
            return text
        if new is None:
            return self._syntax.remove(text, path)
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return self._syntax.put(text, path, new)
        for key in {**new, **old}:
            text = self._rewrite(text, (*path, key), old.get(key), new.get(key))
        return text

    def _split(self, text: str) -> tuple[Entry | None, dict[str, Any]]:
        """Our entry, and everything else that the file says."""
        key = self.client.servers_key
        document = self._table(self._syntax.parse(text), "the whole file", optional=False)
        servers = self._table(document.get(key), key)
        entry = servers.pop(SERVER_NAME, None)
        env = self.client.env_key
        self._table(self._table(entry, f"{key}.{SERVER_NAME}").get(env), f"{SERVER_NAME}'s {env}")
        return entry, {**document, key: servers}

    def _table(self, value: object, what: str, *, optional: bool = True) -> dict[str, Any]:
        if isinstance(value, dict):
            return value
        if value is None and optional:
            return {}
        kind = "a [table]" if self.client.uses_toml else "an object in {braces}"
        raise InvalidRequest(
            f"{self.path} was left alone: {what} must be {kind}. Correct it, then try again."
        )

    def _write(self, edit: Edit) -> Edit | None:
        assert edit.new is not None
        backup = None if edit.old is None else files.back_up(self.path, edit.old)
        try:
            if files.replace(self.path, edit.old, edit.new):
                return Edit(edit.old, edit.new, edit.old_entry, backup)
        except OSError:
            _discard(backup)
            raise
        _discard(backup)
        return None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InvalidRequest(
                f"{self.path} was left alone: {error.strerror or error}. Check the path, and that "
                "you may write to the file and its folder."
            ) from error
        except (ValueError, RecursionError) as error:
            raise InvalidRequest(
                f"{self.path} is not valid {self._syntax.NAME}, so it was left alone: {error}. "
                "Correct it, then try again."
            ) from None


def _discard(backup: Path | None) -> None:
    if backup:
        backup.unlink(missing_ok=True)
