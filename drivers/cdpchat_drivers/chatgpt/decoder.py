"""Which requests and responses belong to the turn."""

from contextlib import suppress
from urllib.parse import urlsplit

from cdpchat_drivers.body import SseOrJsonReader
from cdpchat_drivers.chatgpt.answer_builder import DONE, AnswerBuilder
from cdpchat_drivers.chatgpt.history import ChatGptHistory
from cdpchat_drivers.chatgpt.recording import read_recording
from cdpchat_drivers.chatgpt.refusals import refusal_in
from cdpchat_drivers.chatgpt.research import research_in, without_mention
from cdpchat_drivers.chatgpt.transports import Transports, frame_in, is_frame
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.loose_json import array, at, parse_or_none, string
from cdpchat_drivers.recorded import Recording
from cdpchat_drivers.sse import SseEvent
from cdpchat_drivers.wire import Asked, BodyReader, Decoder, Request, Research, WireError

_STRANGERS_BEFORE_GIVING_UP = 3


class ChatGptDecoder(Decoder):
    """Decodes one ChatGPT turn, from its responses and from the account's WebSocket."""

    def __init__(self) -> None:
        self._transports: Transports | None = None

    def asked(self, request: Request) -> Asked:
        body = parse_or_none(request.body)
        if (prompt := _prompt_in(body)) is None:
            return Asked(continues=at(body, "action") == "continue")
        parts = [string(part) for part in array(prompt, "content", "parts") if string(part)]
        if any("deep_research" in string(hint) for hint in array(body, "system_hints")):
            parts = [without_mention("".join(parts))]
        attachments = at(prompt, "metadata", "attachments")
        return Asked(
            "".join(parts) or None,
            temporary=at(body, "history_and_training_disabled") is True,
            files=len(attachments) if isinstance(attachments, list) else None,
            in_project=bool(at(mode, "gizmo_id"))
            if (mode := at(body, "conversation_mode"))
            else None,
        )

    def open(self, request: Request) -> BodyReader:
        body = parse_or_none(request.body)
        path = urlsplit(request.url).path
        if "/conversation/" in path or "/conversations/" in path:
            named = string(body, "conversation_id")
            ours = self._transports.builder.conversation if self._transports else ""
            # The page also takes up other chats that are still running.
            follows = bool(ours) and (named == ours or ours in path.split("/"))
            return SseOrJsonReader(_Response(self._transports if follows else None, is_send=False))
        builder = AnswerBuilder(
            string(body, "model"), temporary=bool(self.asked(request).temporary)
        )
        builder.conversation = string(body, "conversation_id")
        self._transports = Transports(builder, string(_prompt_in(body), "id") or None)
        return SseOrJsonReader(_Response(self._transports, is_send=True))

    def history(self, conversation: str) -> ChatGptHistory:
        return ChatGptHistory(conversation)

    def open_recording(self) -> BodyReader:
        return Recording(read_recording)

    def socket_frame(self, data: bytes) -> list[WireEvent]:
        with suppress(WireError):
            if self._transports and not self._transports.builder.over:
                return self._transports.socket(parse_or_none(data))
        return []

    def research_in(self, body: bytes, message_id: str | None) -> Research | None:
        return research_in(parse_or_none(body), message_id)


class _Response:
    """A `BodyHandler` for one response. Without `transports`, it belongs to another chat."""

    def __init__(self, transports: Transports | None, *, is_send: bool) -> None:
        self._transports = transports
        self._is_send = is_send
        self._understood = False
        self._strangers = 0

    def event(self, event: SseEvent) -> list[WireEvent]:
        if self._transports is None or (frame := frame_in(event)) is None:
            return []
        if event.name == "delta_encoding" or (isinstance(frame, str) and frame != DONE):
            if frame != "v1":
                raise WireError("the deltas have an unknown encoding")
        elif is_frame(frame):
            self._understood |= frame != DONE
            return self._transports.frame(frame, self) if self._understood else []
        else:
            self._strangers += 1
        if not self._understood and self._strangers >= _STRANGERS_BEFORE_GIVING_UP:
            raise WireError("the stream's frames have an unknown shape")
        return []

    def document(self, document: object) -> list[WireEvent]:
        if self._transports is None:
            return []
        if not self._is_send:
            return self._transports.stored(document)
        refusal = refusal_in(document)
        if refusal is None or refusal.code == "SITE_ERROR":
            raise WireError("the JSON names no known refusal")  # The HTTP status says more.
        return self._transports.builder.refuse(refusal)

    def end(self) -> list[WireEvent]:
        if self._strangers and not self._understood:
            raise WireError("the stream's frames have an unknown shape")
        return self._transports.builder.break_off() if self._transports and self._understood else []


def _prompt_in(body: object) -> object:
    listed = array(body, "messages")
    prompts = [message for message in listed if string(message, "author", "role") in ("user", "")]
    return prompts[-1] if prompts else None
