"""Matching a provider's name as people spell it."""

import difflib
import re
import unicodedata
from collections.abc import Collection

from cdpchat.errors import InvalidRequest
from cdpchat_policy import quoted

_DECORATION = frozenset({"web", "chat", "ai", "www", "com", "http", "https", "google", "app"})


def match_provider(spelling: str, names: Collection[str]) -> str:
    """The name meant by `ChatGPT Web`, `perplexity.ai` and the like. A typo is never guessed at."""
    name, is_meant = nearest_provider(spelling, names)
    if name and is_meant:
        return name
    hint = f" Did you mean {name!r}?" if name else ""
    raise InvalidRequest(
        f"There is no provider {quoted(spelling)}.{hint} Known: {', '.join(sorted(names))}."
    )


def nearest_provider(spelling: str, names: Collection[str]) -> tuple[str | None, bool]:
    """The name that is spelled so or nearly so, if any, and whether it is surely the one meant."""
    if spelling in names:
        return spelling, True
    words = _words(spelling)
    by_key = {"".join(_words(name)): name for name in names}
    keys = ["".join(words)]
    while words and words[-1] in _DECORATION:
        words.pop()
        keys.append("".join(words))
    while words and words[0] in _DECORATION:
        words.pop(0)
        keys.append("".join(words))
    for key in keys:
        if key and key in by_key:
            return by_key[key], True
    near = [match for key in reversed(keys) for match in difflib.get_close_matches(key, by_key, 1)]
    return by_key[near[0]] if near else None, False


def split_model(name: str) -> tuple[str, str | None]:
    """The two parts of PROVIDER/MODEL. A provider may be spelled as its address."""
    provider, _, model = (name, "", "") if "://" in name else name.partition("/")
    return provider, model or None


def words_of(model: str) -> list[str]:
    """Case, spaces and dashes do not tell two names apart. A dot in a number and a plus do."""
    return re.findall(r"\d+(?:\.\d+)*|[^\W\d_]+|\+", model.casefold())


def essence_of_model(name: str, family: str) -> list[str]:
    """A picker may leave out the word that all its models' names begin with."""
    words = words_of(name)
    return words[1:] if words[:1] == words_of(family) else words


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name[:200]).casefold())
