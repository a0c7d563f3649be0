"""The same prompt for several providers."""

from collections.abc import Mapping, Sequence

from cdpchat.answer import Answer
from cdpchat.chat.options import Options, check_options
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.settings.names import split_model
from cdpchat_policy import quoted

MAX_PROVIDERS = 20

Outcomes = dict[str, Answer | ChatError]


def entrants(
    providers: Sequence[str], model: object, options: Mapping[str, object]
) -> dict[str, tuple[str, Options]]:
    """For each name as the caller gave it, the provider and its own options."""
    names = providers.split(",") if isinstance(providers, str) else providers
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InvalidRequest('providers must be a list of names, such as ["chatgpt", "claude"].')
    names = [name.strip() for name in names]
    if not 0 < len(names) <= MAX_PROVIDERS or len(set(names)) < len(names):
        raise InvalidRequest(f"Give 1 to {MAX_PROVIDERS} providers, each once.")
    if options.get("conversation") or options.get("project"):
        raise InvalidRequest("An address belongs to one site. Ask that site, and do not compare.")
    models = _for_each(names, "model", model)
    modes = _for_each(names, "mode", options.get("mode"))
    chosen = {}
    for name in names:
        provider, own_model = split_model(name)
        own = {"model": own_model or models[name], "mode": modes[name]}
        chosen[name] = (provider, check_options({**options, **own}))
    return chosen


def _for_each(names: Sequence[str], option: str, given: object) -> dict[str, object]:
    """One value for all, or a mapping whose keys are whole names or only their providers."""
    if not isinstance(given, Mapping):
        return dict.fromkeys(names, given)
    providers = {name: split_model(name)[0] for name in names}
    if strays := [key for key in given if key not in (*providers, *providers.values())]:
        raise InvalidRequest(f"A {option} is given for {quoted(strays[0])}, which is not compared.")
    return {name: given.get(name, given.get(providers[name])) for name in names}
