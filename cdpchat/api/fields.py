"""Reading a request so that nothing in it is dropped in silence."""

import base64
import binascii
import difflib
import mimetypes
from collections.abc import Iterator
from typing import Any, NoReturn, TypeVar, overload
from urllib.parse import unquote_to_bytes

from cdpchat.errors import InvalidRequest
from cdpchat.outbound.parts import Attachment
from cdpchat_policy import quoted

T = TypeVar("T")

_TYPO = 0.8  # How alike two names must be.
_NEWER_TYPES = {"image/webp": ".webp"}  # Than the table of Python 3.11.
_KINDS = {
    str: "a string",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Fields:
    """A JSON object whose fields are taken one by one. Null counts as absent."""

    def __init__(self, value: object, path: str = "") -> None:
        if not isinstance(value, dict):
            raise InvalidRequest(f"{path or 'The body'} must be a JSON object.")
        self.path = path
        self._left = {key: each for key, each in value.items() if each is not None}
        self._known: list[str] = []

    def name(self, key: str) -> str:
        return f"{self.path}.{key}".lstrip(".")

    def holds(self, key: str, kind: type = object) -> bool:
        return key in self._left and isinstance(self._left[key], kind)

    @overload
    def take(self, key: str, kind: type[T]) -> T | None: ...
    @overload
    def take(self, key: str, kind: type[T], default: T) -> T: ...
    def take(self, key: str, kind: type[T], default: T | None = None) -> T | None:
        self._known.append(key)
        value = self._left.pop(key, default)
        if value is not None and not isinstance(value, kind):
            raise InvalidRequest(f"{self.name(key)} must be {_KINDS[kind]}.")
        return value

    def need(self, key: str, kind: type[T]) -> T:
        if (value := self.take(key, kind)) is None:
            near = difflib.get_close_matches(key, self._left, n=1, cutoff=_TYPO)
            hint = f" Is {quoted(near[0])} meant to be it?" if near else ""
            raise InvalidRequest(f"{self.name(key)} is missing.{hint}")
        return value

    def child(self, key: str) -> "Fields":
        return Fields(self._left.pop(key, {}), self.name(key))

    def children(self, key: str) -> Iterator["Fields"]:
        items: list[Any] = self.take(key, list, [])
        return (Fields(item, f"{self.name(key)}[{index}]") for index, item in enumerate(items))

    def parts(self, key: str) -> Iterator["Fields"]:
        """Content may be a list of parts, or a string that stands for one of text."""
        if self.holds(key, str):
            self._left[key] = [{"type": "text", "text": self._left[key]}]
        return self.children(key)

    def skip(self, keys: str) -> list[str]:
        """Returns the names of those that were there."""
        return [self.name(key) for key in keys.split() if self._left.pop(key, None) is not None]

    def only(self, key: str, *harmless: object) -> None:
        if key in self._left and self._left.pop(key) not in harmless:
            self.refuse(key)

    def refuse(self, key: str, value: str | None = None) -> NoReturn:
        what = quoted(self.name(key)) + (f" = {quoted(value)}" if value else "")
        raise InvalidRequest(f"{what} is not supported by a web chat. Leave it out.")

    def finish(self) -> None:
        for key, value in self._left.items():
            if value in ([], {}):
                continue
            if near := difflib.get_close_matches(key, self._known, n=1, cutoff=_TYPO):
                raise InvalidRequest(
                    f"{quoted(self.name(key))} is not known. Did you mean {near[0]}?"
                )
            self.refuse(key)


def from_data_url(url: str, name: str | None, path: str) -> Attachment:
    header, comma, content = url.partition(",")
    if not (header.startswith("data:") and comma):
        raise InvalidRequest(f"{path} must be a data: URL. We fetch no address for a caller.")
    kind = header[5:].split(";")[0]
    if header.endswith(";base64"):
        return from_base64(content, kind, name, path)
    return _attachment(unquote_to_bytes(content.encode(errors="replace")), kind, name)


def from_base64(content: str, kind: str, name: str | None, path: str) -> Attachment:
    try:
        return _attachment(base64.b64decode("".join(content.split()), validate=True), kind, name)
    except (binascii.Error, ValueError):
        raise InvalidRequest(f"{path} is not valid base64.") from None


def _attachment(data: bytes, kind: str, name: str | None) -> Attachment:
    extension = mimetypes.guess_extension(kind) or _NEWER_TYPES.get(kind, ".txt")
    return Attachment(name or f"file{extension}", kind, data)
