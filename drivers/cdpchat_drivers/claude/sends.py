"""What a request to send says, on either transport."""

import re

from attrs import field, frozen

from cdpchat_drivers.claude.connect import MAX_FRAME_BYTES
from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.conventions import GZIP_MAGIC, gunzip
from cdpchat_drivers.loose_json import array, at, parse_or_none, string
from cdpchat_drivers.wire import Request, WireError

_COMPLETION = re.compile(r"/chat_conversations/([^/?#]+)/")


@frozen(kw_only=True)
class Send:
    """What the page's request to send a prompt holds.

    The page makes up the ids, so they are known before the server has heard of the turn.
    """

    prompt: str | None = field(default=None, repr=False)
    conversation: str = ""
    prompt_id: str = ""
    answer_id: str = ""
    model: str | None = None
    temporary: bool | None = None
    files: int | None = None


def read_action(request: Request) -> Send | None:
    """None for any other action, such as a stop or a warm-up. One that is unreadable may send."""
    body = request.body or b""
    try:
        action = Message(gunzip(body, MAX_FRAME_BYTES) if body.startswith(GZIP_MAGIC) else body)
    except WireError:
        return Send()
    if action and 2 not in action:
        return None
    send = action.child(2)
    # Only the send that makes a chat names a model, and only that one need say it is incognito.
    makes_chat = 7 in send
    return Send(
        prompt=send.text(3) or None,
        conversation=action.text(1, 2),
        prompt_id=send.text(1),
        answer_id=send.text(2),
        model=send.text(7, 2) or None,
        temporary=bool(send.number(10)) if makes_chat or 10 in send else None,
    )


def read_completion(request: Request) -> Send:
    body = parse_or_none(request.body)
    address = _COMPLETION.search(request.url)
    flags = (at(body, "is_temporary"), at(body, "create_conversation_params", "is_temporary"))
    lists_files = at(body, "attachments") is not None and at(body, "files") is not None
    return Send(
        prompt=string(body, "prompt") or None,
        conversation=address[1] if address else "",
        prompt_id=string(body, "turn_message_uuids", "human_message_uuid"),
        answer_id=string(body, "turn_message_uuids", "assistant_message_uuid"),
        model=string(body, "model") or None,
        temporary=next((flag for flag in flags if isinstance(flag, bool)), None),
        files=len(array(body, "attachments") + array(body, "files")) if lists_files else None,
    )
