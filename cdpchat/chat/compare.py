"""The same prompt for several providers."""

from collections.abc import Mapping, Sequence
from typing import Any

from cdpchat.answer import Answer
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat_policy import quoted

MAX_PROVIDERS = 20

Outcomes = dict[str, Answer | ChatError]


def entrants(providers: Sequence[str], model: object) -> dict[str, tuple[str, Any]]:
    """For each name as the caller gave it, the provider and its model."""
    names = providers.split(",") if isinstance(providers, str) else providers
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InvalidRequest('providers must be a list of names, such as ["chatgpt", "claude"].')
    names = [name.strip() for name in names]
    if not 0 < len(names) <= MAX_PROVIDERS or len(set(names)) < len(names):
        raise InvalidRequest(f"Give 1 to {MAX_PROVIDERS} providers, each once.")
    if isinstance(model, Mapping) and (strays := [key for key in model if key not in names]):
        raise InvalidRequest(f"A model is given for {quoted(strays[0])}, which is not compared.")
    chosen = {}
    for name in names:
        provider, _, own_model = (name, "", "") if "://" in name else name.partition("/")
        shared = model.get(name) if isinstance(model, Mapping) else model
        chosen[name] = (provider, own_model or shared)
    return chosen
