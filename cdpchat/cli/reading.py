"""The commands that read what a site keeps: `show` and `history`."""

from attrs import asdict

from cdpchat.chat.service import Service
from cdpchat.cli.addressee import address
from cdpchat.cli.calling import with_service
from cdpchat.cli.flags import Json
from cdpchat.cli.output import FAILED, note, report_warnings, say, say_json, say_markdown
from cdpchat.cli.transcripts import as_markdown
from cdpchat.conversation import Conversation, RecentChat


def show(target: str | None = None, /, *, as_json: Json = False) -> int:
    """Print a whole conversation, as Markdown. Sends nothing.

    Parameters
    ----------
    target
        A session, or the chat's address. By default, your last chat.
    """

    async def read(service: Service) -> Conversation:
        if target is not None:
            return await service.read(target)
        return await service.sessions.read_session(await service.sessions.last(None))

    conversation = with_service(read)
    if as_json:
        say_json(conversation.to_json())
    else:
        say_markdown(as_markdown(conversation))
        report_warnings(conversation.warnings)
    return 0 if conversation.complete else FAILED


def history(provider: str | None = None, /, *, as_json: Json = False) -> int:
    """List the chats that a site shows as recent, with their addresses. Sends nothing.

    Parameters
    ----------
    provider
        By default, default_provider of config.toml.
    """

    async def listed(service: Service) -> tuple[str, list[RecentChat]]:
        name, _ = await address(service, provider, {}, resume=False)
        return (await service.site(name)).name, await service.history(name)

    name, chats = with_service(listed)
    if as_json:
        say_json({"provider": name, "chats": list(map(asdict, chats))})
        return 0
    for chat in chats:
        say(f"{chat.conversation_url}  {' '.join(chat.title.split())}")
    if not chats:
        note(f"{name} lists no chats.")
    return 0
