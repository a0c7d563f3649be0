"""Changing one key of `config.toml`, and nothing else in it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat.settings.config import parse_config
from cdpchat.settings.home import Home
from cdpchat.settings.sites import site_names
from cdpchat.settings.tables import MAX_FILE_BYTES, read_text
from cdpchat.setup import files, setting_keys, toml_text
from cdpchat.setup.toml_text import Keys
from cdpchat_policy.decoding import decode_text

_PLACEHOLDER = "cdpchat-placeholder"


@frozen
class Change:
    """`problem` is another mistake, which the file still has."""

    value: Any
    changed: bool
    problem: str | None = None


def set_key(home: Home, path: Keys, words: Sequence[str]) -> Change:
    value = setting_keys.read_value(path, words)
    with _explaining(home.config_file):
        file = _File(home.config_file, path)
        models = _at(file.table, ("serve", "models"))
        aliases = list(models) if isinstance(models, dict) else []
        value = setting_keys.with_known_provider(path, value, site_names(home), aliases)
        parse_config(_put("", path, value), Path("That value cannot be set"))
        return file.write(_put(file.text, path, value), value)


def unset_key(home: Home, path: Keys) -> Change:
    """A key that we do not know can be removed too, since that is what repairs the file."""
    with _explaining(home.config_file):
        file = _File(home.config_file, path)
        if (old := _at(file.table, path)) is None:
            setting_keys.kind_of(path)
            return Change(None, changed=False, problem=file.problem)
        if isinstance(old, dict):
            setting_keys.refuse_table(path)
        return file.write(
            _checked(file.text, [toml_text.remove(file.text, path)], path, None), None
        )


class _File:
    """The file as it is now, in which the value at `key` may be too broken to parse."""

    def __init__(self, path: Path, key: Keys) -> None:
        if path.exists():
            read_text(path)  # It says what is wrong with a folder, a binary file or a huge one.
        self._path, self._old = path, files.read(path)
        self._encoding = files.Encoding.of(self._old or b"")
        self.problem = self._problem_in(self._old or b"")
        text = self._encoding.decode(self._old or b"")
        self._newline = "\n" if "\n" in text or "\r" not in text else "\r"  # TOML has no lone CR.
        for reading in _readings(text.replace(self._newline, "\n"), key):
            with suppress(ValueError):
                self.text, self.table = reading, toml_text.parse(reading)
                if _PLACEHOLDER not in self.text or _at(self.table, key) == _PLACEHOLDER:
                    return
        raise self._left_alone(self.problem)

    def write(self, text: str, value: Any) -> Change:
        """A file with several mistakes is repaired one at a time, so fewer of them will do."""
        new = self._encoding.encode(text.replace("\n", self._newline))
        problem = self._problem_in(new)
        if problem and self.problem in (None, problem):
            raise self._left_alone(problem)
        if new == self._old:
            return Change(value, changed=False)
        files.check_writable(self._path)
        if not files.replace(self._path, self._old, new):
            raise InvalidRequest(f"{self._path} changed meanwhile, and was left alone. Try again.")
        return Change(value, changed=True, problem=problem)

    def _problem_in(self, data: bytes) -> str | None:
        if len(data) > MAX_FILE_BYTES or (text := decode_text(data)) is None:
            return f"{self._path} would no longer be a text file of at most 1 MB."
        try:
            parse_config(text, self._path)
        except InvalidRequest as error:
            return error.message
        return None

    def _left_alone(self, problem: str | None) -> InvalidRequest:
        problem = problem or f"{self._path} could not be edited."
        return InvalidRequest(f"{problem} The file was left alone: correct that first.")


def _readings(text: str, key: Keys) -> Iterator[str]:
    """The text, and then the text with a placeholder for each value that may be the key's."""
    yield text
    name = re.escape(key[-1])
    line = rf"(?m)^[ \t]*(?:[\w-]+\.)*{name}[ \t]*=[ \t]*([^\r\n]*?)(?:[ \t]+#[^\r\n]*)?\r?$"
    for found in re.finditer(line, text):
        yield f'{text[: found.start(1)]}"{_PLACEHOLDER}"{text[found.end(1) :]}'


def _put(text: str, path: Keys, value: Any) -> str:
    def edits() -> Iterator[str]:
        # The old value may be tables of its own, and the key's table may not be there yet.
        for base in (text, toml_text.remove(text, path)):
            for depth in range(len(path), 0, -1):
                with suppress(ValueError, TypeError):
                    yield toml_text.put(base, path[:depth], _with({}, path[depth:], value))

    return _checked(text, edits(), path, value)


def _checked(text: str, edits: Iterator[str] | list[str], path: Keys, value: Any) -> str:
    """The first edit that says all that `text` said, but for this key."""
    wanted = _pruned(_with(toml_text.parse(text), path, value))
    for edited in edits:
        if _pruned(toml_text.parse(edited)) == wanted:
            return edited
    raise ValueError("no edit is safe")


def _at(table: Any, path: Keys) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _with(table: Any, path: Keys, value: Any) -> Any:
    if not path:
        return value
    table = table if isinstance(table, dict) else {}
    return table | {path[0]: _with(table.get(path[0]), path[1:], value)}


def _pruned(value: Any) -> Any:
    """Without the keys that say nothing: those that are None, and empty tables."""
    if not isinstance(value, dict):
        return value
    inner = {key: _pruned(each) for key, each in value.items()}
    return {key: each for key, each in inner.items() if each not in (None, {})}


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidRequest(f"{path} was left alone: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InvalidRequest(
            f"{path} could not be changed safely, so it was left alone. Edit it by hand."
        ) from None
