"""The delta encoding: numbered slots, each a JSON document that patches change."""

from itertools import pairwise
from typing import Any

from jsonpointer import JsonPointer, JsonPointerException

from cdpchat_drivers.conventions import Chunks
from cdpchat_drivers.live_text import Part, join
from cdpchat_drivers.loose_json import Object, at, well_formed
from cdpchat_drivers.wire import WireError

_MOST_SLOTS = 10_000
_TEXT = "/message/content/parts"


def part(value: object, *keys: str) -> Part:
    found = at(value, *keys)
    return found if isinstance(found, Chunks | str) else ""


def text(value: object, *keys: str) -> str:
    found = at(value, *keys)
    if isinstance(found, str):
        return well_formed(found)
    return well_formed(join([found])) if isinstance(found, Chunks) else ""


def is_delta(frame: object) -> bool:
    return isinstance(frame, dict) and "type" not in frame and ("v" in frame or "o" in frame)


class Slots:
    """The numbered JSON documents of a stream, each holding a message that deltas change."""

    def __init__(self) -> None:
        self._documents: dict[str, Object] = {}
        # A delta leaves out whichever of these are as in the one before.
        self._last: Object = {"c": 0, "p": "", "o": "add"}

    def __bool__(self) -> bool:
        return bool(self._documents)

    def apply(self, delta: Object) -> Object | None:
        """Return the document that `delta` changed."""
        self._last.update({key: delta[key] for key in "cpo" if key in delta})
        slot, path, operation = (str(self._last[key]) for key in "cpo")
        value = delta.get("v")
        if "p" not in delta and isinstance(at(value, "message"), dict):
            path, operation = "", "add"
        elif "o" not in delta and _is_patch_list(value):
            operation = "patch"

        if not path and operation in ("add", "replace"):
            if not isinstance(value, dict) or len(self._documents) > _MOST_SLOTS:
                raise WireError("a delta opens a slot with no document")
            self._documents[slot] = value
        elif operation != "patch":
            self._change(slot, path, operation, value)
        elif isinstance(value, list):
            for patch in value:
                inner = text(patch, "p")
                whole = inner if inner.startswith("/message") else path + inner
                self._change(slot, whole, text(patch, "o"), at(patch, "v"))
        else:
            raise WireError("a list of patches is no list")
        return self._documents.get(slot)

    def _change(self, slot: str, path: str, operation: str, value: object) -> None:
        try:
            _change({"": self._documents[slot]}, ["", *JsonPointer(path).parts], operation, value)
        except (JsonPointerException, LookupError, TypeError, ValueError):
            # Metadata changes shape often, and the answer can do without any one piece of it.
            if path.startswith(_TEXT) or _TEXT.startswith(path):
                raise WireError("a patch does not fit the answer") from None


def _is_patch_list(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(at(v, "o") for v in value)


def _change(holder: Any, keys: list[str], operation: str, value: Any) -> None:
    for name, following in pairwise(keys):
        key = _key(holder, name)
        if _get(holder, key) is None:
            _set(holder, key, [] if following.isdecimal() else {})
        holder = holder[key]
    key = _key(holder, keys[-1])
    old = _get(holder, key)
    match operation, old, value:
        case "add" | "replace", _, _:
            _set(holder, key, value)
        case "remove", _, _:
            del holder[key]
        case "truncate", Chunks() | str(), int():
            # The page counts in UTF-16 code units.
            units = text(old).encode("utf-16-le")[: 2 * value]
            holder[key] = units.decode("utf-16-le", "surrogatepass")
        case "truncate", list(), int():
            del old[value:]
        case "append", None, _:
            _set(holder, key, value)
        case "append", Chunks(), str():
            old.append(value)
        case "append", str(), str():
            holder[key] = Chunks([old, value])
        case "append", list(), _ if not isinstance(old, Chunks):
            old.extend(value if isinstance(value, list) else [value])
        case "append", dict(), dict():
            old.update(value)
        case _:
            raise ValueError


def _key(holder: object, name: str) -> str | int:
    if isinstance(holder, dict):
        return name
    if isinstance(holder, list) and not isinstance(holder, Chunks):
        return len(holder) if name == "-" else abs(int(name))
    raise TypeError


def _get(holder: Any, key: str | int) -> Any:
    return holder.get(key) if isinstance(key, str) else next(iter(holder[key : key + 1]), None)


def _set(holder: Any, key: str | int, value: object) -> None:
    if key == len(holder):
        holder.append(value)
    else:
        holder[key] = value
