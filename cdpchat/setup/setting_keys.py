"""The keys of `config.toml`, and their values as people type them."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, get_origin

import attrs

from cdpchat.errors import InvalidRequest
from cdpchat.settings.config import Config
from cdpchat.settings.names import match_provider, split_model
from cdpchat.setup.toml_text import Keys
from cdpchat_policy import quoted

_MODELS = ("serve", "models")
_PROVIDERS = [("default_provider",), ("serve", "default_provider"), ("serve", "side_provider")]
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def _kinds(record: type, above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for field in attrs.fields(record):
        yield (*above, field.name), field.type
        if attrs.has(field.type):
            yield from _kinds(field.type, (*above, field.name))


_KINDS = dict(_kinds(Config))


def split_key(key: str) -> Keys:
    """A name under `serve.models` may have dots of its own."""
    path = tuple(key.split("."))
    if path[:2] == _MODELS and path[2:]:
        return (*_MODELS, ".".join(path[2:]).strip("\"'"))
    return path


def kind_of(path: Keys) -> Any:
    """The type of a key's value. A typo is never guessed at."""
    if path in _KINDS:
        return _KINDS[path]
    if path[:-1] == _MODELS and path[-1]:
        return str
    key, known = ".".join(path), [".".join(each) for each in _KINDS]
    near = [name for name in known if name.endswith(f".{path[-1]}")]
    near = near or difflib.get_close_matches(key.lower(), known, n=1)
    hint = f"Did you mean {' or '.join(near)}?" if near else "`cdpchat config get` lists them."
    raise InvalidRequest(f"There is no setting {quoted(key)}. {hint}")


def is_table(path: Keys) -> bool:
    return path in _KINDS and (attrs.has(_KINDS[path]) or path == _MODELS)


def refuse_table(path: Keys) -> None:
    if is_table(path):
        inner = next((each[-1] for each in _KINDS if each[:-1] == path), "NAME")
        key = ".".join(path)
        raise InvalidRequest(f"{key} is a table. Name one of its keys, such as {key}.{inner}.")


def read_value(path: Keys, words: Sequence[str]) -> Any:
    """What does not fit the key's type stays text, for the loader to refuse in its own words."""
    kind, key = kind_of(path), ".".join(path)
    refuse_table(path)
    if not words:
        raise InvalidRequest(f"Give a value for {key}, or use `cdpchat config unset {key}`.")
    if get_origin(kind) is tuple:
        return _read_list(key, words)
    if len(words) > 1:
        raise InvalidRequest(f"{key} takes one value. Put quotes around one that has spaces.")
    if kind is bool:
        return _TRUTHS.get(words[0].lower(), words[0])
    if kind in (int, float):
        with suppress(ValueError):
            return kind(words[0])
    return words[0]


def _read_list(key: str, words: Sequence[str]) -> Any:
    """A word for each item, or one word in TOML. A glob may begin with a bracket too."""
    first = words[0].replace(" ", "")
    if not (first == "[]" or first.startswith(('["', "['", "[{"))):
        return list(words)
    try:
        return tomllib.loads(f"value = {' '.join(words)}")["value"]
    except (ValueError, RecursionError):
        raise InvalidRequest(
            f"That is not a list in TOML. Give each item as a word of its own: {key} FIRST SECOND."
        ) from None


def with_known_provider(
    path: Keys, value: Any, names: Sequence[str], aliases: Sequence[str]
) -> Any:
    """If the key names a provider, its value with that name as we spell it."""
    if not value or not (path in _PROVIDERS or path[:-1] == _MODELS):
        return value
    if path in _PROVIDERS[1:] and any(fnmatchcase(value, alias) for alias in aliases):
        return value
    provider, model = split_model(value)
    return "/".join(filter(None, [match_provider(provider, names), model]))
