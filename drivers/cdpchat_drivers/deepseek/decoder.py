"""What the page's requests say, and which responses belong to the turn."""

import re
from urllib.parse import urlsplit

from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.deepseek import refusals
from cdpchat_drivers.deepseek.history import DeepSeekHistory
from cdpchat_drivers.deepseek.recording import LastResponse
from cdpchat_drivers.deepseek.stream import AnswerBuilder, Stream
from cdpchat_drivers.loose_json import array, at, parse_or_none, string
from cdpchat_drivers.reader import Unread
from cdpchat_drivers.recorded import Recording, read_whole
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request, Upload

_RESUMES = ("/resume_stream", "/continue")
_CONVERSATION = re.compile(r"[\w-]{1,64}", re.ASCII)
_ACCEPTED = {"SUCCESS": True, "FAILED": False}


class DeepSeekDecoder(Decoder):
    """Decodes one DeepSeek turn: the response to the send, and any that resume it."""

    def __init__(self) -> None:
        self._builder: AnswerBuilder | None = None

    def asked(self, request: Request) -> Asked:
        body = parse_or_none(request.body)
        files = at(body, "ref_file_ids")
        return Asked(
            prompt=string(body, "prompt") or None,
            temporary=False,
            files=len(files) if isinstance(files, list) else None,
        )

    def open(self, request: Request) -> BodyReader:
        body = parse_or_none(request.body)
        # The stream never names its conversation.
        conversation = string(body, "chat_session_id")
        if not _CONVERSATION.fullmatch(conversation):
            conversation = ""
        if not urlsplit(request.url).path.endswith(_RESUMES):
            self._builder = AnswerBuilder(conversation, string(body, "model_type"))
        elif self._builder is None or not _resumes(
            self._builder, conversation, at(body, "message_id")
        ):
            return Unread()
        return SseOrJsonReader(Stream(self._builder))

    def history(self, conversation: str) -> DeepSeekHistory:
        return DeepSeekHistory(conversation)

    def open_recording(self) -> BodyReader:
        return Recording(lambda body: read_whole(SseOrJsonReader(LastResponse()), body))

    def uploads_in(self, body: bytes) -> list[Upload]:
        reply = parse_or_none(body)
        if refusals.in_reply(reply):
            return [Upload("", accepted=False)]
        details = at(reply, "data", "biz_data")
        return [
            Upload(string(file, "id"), _ACCEPTED[status])
            for file in array(details, "files") or [details]
            if (status := string(file, "status")) in _ACCEPTED
        ]


def _resumes(builder: AnswerBuilder, conversation: str, message_id: object) -> bool:
    """The page also resumes earlier answers that it finds unfinished."""
    same_message = None in (message_id, builder.message_id) or message_id == builder.message_id
    return same_message and conversation in ("", builder.conversation)
