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
    if spelling in names:
        return spelling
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
            return by_key[key]
    near = difflib.get_close_matches(keys[-1], by_key, n=1)
    hint = f" Did you mean {by_key[near[0]]!r}?" if near else ""
    raise InvalidRequest(
        f"There is no provider {quoted(spelling)}.{hint} Known: {', '.join(sorted(names))}."
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name[:200]).casefold())
