"""The one JSON document that a stream's `{p, o, v}` patches edit. They are not JSON Patch."""

import re
from typing import Any

from cdpchat_drivers.conventions import Chunks
from cdpchat_drivers.loose_json import Object, at
from cdpchat_drivers.wire import WireError

_INDEX = re.compile(r"-?[0-9]{1,9}")
_DEEPEST_BATCH = 16


def chunks_at(holder: object, key: str) -> Chunks:
    """The string at `key`. It is the same object for as long as the string only grows."""
    if not isinstance(holder, dict):
        return Chunks()
    if isinstance(holder.get(key), str):
        holder[key] = Chunks([holder[key]])
    found = holder.get(key)
    return found if isinstance(found, Chunks) else Chunks()


class _Cursor:
    """The path and the operation that a patch inherits, each where it has none of its own."""

    def __init__(self) -> None:
        self.path = ""
        self.operation = "SET"

    def advance(self, patch: Object) -> None:
        path, operation = patch.get("p"), patch.get("o")
        if not (isinstance(path, str | None) and isinstance(operation, str | None)):
            raise WireError("a patch has an unknown shape")
        self.path = self.path if path is None else path
        self.operation = self.operation if operation is None else operation


class Document:
    """The site's message as JSON, kept up to date from one response's snapshot and patches."""

    def __init__(self) -> None:
        self.response: Object | None = None
        self.lost_prose = False
        """Some text was sent to a place that does not exist."""
        self.revision = 0
        """Counts the changes other than text being appended."""
        self._cursor = _Cursor()

    def apply(self, patch: object) -> None:
        if is_snapshot(patch):  # Whatever came before it, as where two recordings are joined.
            self._cursor = _Cursor()
        self._apply(patch, self._cursor, [], 0)

    def _apply(self, patch: object, cursor: _Cursor, base: list[str], depth: int) -> None:
        if not isinstance(patch, dict):
            raise WireError("a patch has an unknown shape")
        cursor.advance(patch)
        if "v" not in patch:
            return
        path, value = base + [step for step in cursor.path.split("/") if step], patch["v"]
        if cursor.operation == "BATCH" and isinstance(value, list) and depth < _DEEPEST_BATCH:
            inner = _Cursor()
            for member in value:
                self._apply(member, inner, path, depth + 1)
        elif cursor.operation not in ("SET", "APPEND"):
            raise WireError("a patch has an unknown operation")
        elif path in ([], ["response"]):
            self._replace(value if path else at(value, "response"))
        elif self.response is None:
            raise WireError("a patch came before any snapshot")
        elif path[0] == "response" and not self._edit(path[1:], cursor.operation, value):
            self.lost_prose |= path[-1] in ("content", "fragments")

    def _replace(self, response: object) -> None:
        if not isinstance(response, dict):
            raise WireError("a snapshot has an unknown shape")
        self.response, self.lost_prose = response, False
        self.revision += 1

    def _edit(self, path: list[str], operation: str, value: object) -> bool:
        holder: Any = self.response
        for step in path[:-1]:
            holder = _child(holder, step)
        key = _key(holder, path[-1])
        if key is None:
            return False
        old = _child(holder, path[-1])
        if operation == "APPEND" and isinstance(value, str) and isinstance(old, Chunks | str):
            holder[key] = text = old if isinstance(old, Chunks) else Chunks([old])
            text.append(value)
            return True
        if operation == "SET" or old is None:
            holder[key] = value
        elif isinstance(old, list) and not isinstance(old, Chunks):
            old.extend(value if isinstance(value, list) else [value])
        else:
            return False
        self.revision += 1
        return True


def is_snapshot(patch: object) -> bool:
    return isinstance(at(patch, "v", "response"), dict) and not at(patch, "p")


def _key(holder: object, step: str) -> str | int | None:
    if isinstance(holder, dict):
        return step
    if isinstance(holder, list) and not isinstance(holder, Chunks) and _INDEX.fullmatch(step):
        return int(step) if -len(holder) <= int(step) < len(holder) else None
    return None


def _child(holder: Any, step: str) -> object:
    if isinstance(holder, dict):
        return holder.get(step)
    index = _key(holder, step)
    return None if index is None else holder[index]
