"""Which site, and which of its models, a question goes to."""

import re
from fnmatch import fnmatchcase

from cdpchat.api.question import Question
from cdpchat.chat.service import Service
from cdpchat.errors import InvalidRequest, ModelUnavailable
from cdpchat.settings.names import match_provider, split_model
from cdpchat_drivers.site import Site

PROVIDER_HEADER = "x-cdpchat-provider"
_OPENING_CHARS = 400
_SIDE_TASK = re.compile(
    r"\b(generat|writ|creat|produc|nam)\w*\b[^.]{0,80}\b(title|commit message|session)s?\b"
    r"|\btitle generator\b",
    re.IGNORECASE,
)


async def destination(service: Service, question: Question) -> tuple[Site, str | None]:
    settings = (await service.config()).serve
    names = await service.site_names()
    wanted = (is_side_request(question) and settings.side_provider) or question.model
    wanted = settings.models.get(wanted) or wanted or question.fallback or settings.default_provider
    if not wanted:
        raise InvalidRequest("Name a provider, or set serve.default_provider in config.toml.")
    if wanted.partition("/")[0].lower() not in names:
        aliases = (to for glob, to in settings.models.items() if fnmatchcase(wanted, glob))
        wanted = next(aliases, question.fallback or wanted)
    provider, model = split_model(wanted)
    try:
        provider = match_provider(provider, names)
    except InvalidRequest as error:
        advice = "Other names can be mapped to these under [serve.models] in config.toml."
        raise ModelUnavailable(f"{error.message} {advice}") from None
    return await service.site(provider), model


def is_side_request(question: Question) -> bool:
    """Whether an agent asks on its own account, for a title or a commit message."""
    has_replies = any(message.role == "assistant" for message in question.messages)
    if has_replies or question.previous_turn or question.options.get("session"):
        return False
    if question.schema and question.schema.get("required") == ["title"]:
        return len(question.schema.get("properties", ())) == 1  # Codex sends its tools even so.
    openings = (text[:_OPENING_CHARS] for text in question.system)
    return not question.tools and any(map(_SIDE_TASK.search, openings))
