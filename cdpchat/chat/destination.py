"""Which conversation a turn goes to, given its session and the addresses that its caller gave."""

import re
import secrets

from attrs import evolve

from cdpchat.chat.addresses import same_place
from cdpchat.chat.context import TurnContext
from cdpchat.chat.options import Destination, Options, is_address
from cdpchat.errors import InvalidRequest
from cdpchat.store.records import Conversation, digest
from cdpchat_policy import quoted

_GENERATED = re.compile(r"chat-[0-9a-f]{8}")


def name_session(options: Options, *, by_client: bool) -> str:
    """The caller's name for it, or one of ours. An address always gets the same one."""
    if options.session:
        return options.session
    if url := options.destination.conversation:
        return f"chat-{digest(url, str(by_client))[:8]}"
    return f"chat-{secrets.token_hex(4)}"


def with_session_as_address(options: Options) -> Options:
    """For a session that does not exist, and whose name is an address."""
    assert options.session and is_address(options.session)
    if options.destination.conversation:
        raise InvalidRequest("Give the address once: as conversation, or as session.")
    destination = Destination(options.session.strip(), options.destination.project)
    return evolve(options, session=None, destination=destination)


def check_destination(options: Options) -> None:
    conversation, project = options.destination.conversation, options.destination.project
    if conversation and (project or options.new_chat):
        other = "project" if project else "new_chat"
        raise InvalidRequest(f"conversation continues a chat, and {other} begins one. Give one.")
    if (conversation or project) and options.choices.temporary:
        kind = "conversation" if conversation else "project"
        raise InvalidRequest(f"The site keeps a {kind}'s chat, so it cannot be temporary.")


def conversation_for(turn: TurnContext, stored: Conversation | None) -> Conversation | None:
    """The one to continue, where `stored` is the session's. None stands for a new chat."""
    request = turn.request
    url, project = request.destination.conversation, request.destination.project
    if request.new_chat:
        return None
    if stored is None:
        if request.names_session and _GENERATED.fullmatch(request.session) and not url:
            turn.transcript.warn(
                "SESSION_RESTARTED",
                f"{request.provider} had no session {request.session}, so this is a new chat. "
                "`cdpchat sessions` lists those that can be continued.",
            )
        return Conversation(url=url, by_client=request.by_client) if url else None
    if url and not request.names_session and not _is_at(stored, url):
        return Conversation(url=url, by_client=request.by_client)  # It was started afresh.
    if url and not _is_at(stored, url):
        raise InvalidRequest(
            f"Session {quoted(request.session)} has another conversation. Leave out session, or "
            "give a new name."
        )
    if project and stored.project != digest(project):
        raise InvalidRequest(
            f"The chat of session {quoted(request.session)} was not begun in that project. "
            "Add new_chat to begin one there."
        )
    return stored


def _is_at(conversation: Conversation, url: str) -> bool:
    return conversation.url is not None and same_place(conversation.url, url)
