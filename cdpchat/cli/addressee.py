"""Which site a command is for, when its user may leave that out."""

from cdpchat.chat.options import TurnOptions, is_address
from cdpchat.chat.service import Service
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.names import match_provider, nearest_provider, split_model
from cdpchat.settings.sites import site_names

NAME_WORDS = 2  # A lone argument of more is no misspelt provider.


def provider_and_prompt(first: str | None, second: str | None) -> tuple[str | None, str | None]:
    """A lone argument is the provider if it is spelled like one, and else the prompt."""
    if first is None or second is not None:
        return first, second
    names, provider = site_names(Home.locate()), split_model(first)[0]
    near, is_meant = nearest_provider(provider, names)
    if is_meant:
        return first, None
    if near and len(provider.split()) <= NAME_WORDS:
        try:
            match_provider(provider, names)
        except InvalidRequest as typo:
            advice = "If that was the prompt, name the provider before it."
            raise InvalidRequest(f"{typo.message} {advice}") from None
    return None, first


async def address(
    service: Service, named: str | None, options: TurnOptions, *, resume: bool
) -> tuple[str, TurnOptions]:
    """The provider, and the options with the model and the session that go with it."""
    provider, model = split_model(named) if named is not None else (None, None)
    if model and options.get("model") not in (None, model):
        raise InvalidRequest("Give the model once: as PROVIDER/MODEL, or with --model.")
    if resume:
        if any(options.get(key) for key in ("session", "new_chat", "conversation", "project")):
            raise InvalidRequest(
                "--continue picks the chat, so leave out --session, --new-chat, --conversation "
                "and --project."
            )
        last = await service.sessions.last(provider)
        provider, options = last.provider, options | {"session": last.name}
    if provider is None:
        provider = await _implied(service, options)
    if provider is None:
        provider, model = split_model(await _default(service))
    return provider, options | {"model": options.get("model") or model}


async def _implied(service: Service, options: TurnOptions) -> str | None:
    session = options.get("session")
    for url in (options.get("conversation"), options.get("project")):
        if url and is_address(url):
            return await service.provider_at(url)
    known = await service.sessions.find(name=session) if session and session.isprintable() else []
    if len(known) > 1:
        sites = ", ".join(sorted(each.provider for each in known))
        raise InvalidRequest(f"Several sites have that session: {sites}. Name the provider.")
    if known:
        return known[0].provider
    return await service.provider_at(session) if session and is_address(session) else None


async def _default(service: Service) -> str:
    if provider := (await service.config()).default_provider:
        return provider
    raise InvalidRequest(
        f"Name a provider first: {', '.join(await service.site_names())}. Or choose one for "
        "good, as in `cdpchat config set default_provider claude`."
    )
