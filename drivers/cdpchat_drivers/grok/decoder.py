"""Which frames of Grok's standing socket belong to our turn."""

from cdpchat_drivers.described.extended import ExtendedDecoder
from cdpchat_drivers.described.records import Lines, Record, read_record
from cdpchat_drivers.events import WireEvent
from cdpchat_drivers.grok.answer import GrokAnswer
from cdpchat_drivers.loose_json import at, string
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.wire import Asked, Request

_SENDS = ("response.create", "conversation.item.create")


class GrokDecoder(ExtendedDecoder):
    """Follows one chain: our frame, the `response.created` that quotes its id, and that response.

    The socket also carries the last turn's late chunks, and news of other conversations.
    """

    def __init__(self, wire: WireHooks) -> None:
        super().__init__(wire)
        self._model = ""  # The one that the page has asked for.
        self._attached: Record | None = None  # It comes with the session, maybe before the send.
        self._session = self._request = self._response = ""

    def new_answer(self) -> GrokAnswer:
        return GrokAnswer(self._wire, self._model)

    def asked(self, request: Request) -> Asked | None:
        asked = super().asked(request) or Asked()
        # Any other frame may hold a short prompt's word by chance.
        is_send = string(_frame(request.body or b"").value, "event", "type") in _SENDS
        return asked if is_send or asked.prompt else None

    def socket_send(self, data: bytes, *, ours: bool) -> None:
        frame = _frame(data).value
        event = at(frame, "event")
        if string(event, "type").startswith("session."):
            self._model = string(event, "session", "model")
        super().socket_send(data, ours=ours)
        # The older page sends the prompt first, and then asks for a response to it.
        if self._answer and not self._request and string(event, "type") == "response.create":
            self._session, self._request = string(frame, "session_id"), string(event, "event_id")

    def socket_frame(self, data: bytes) -> list[WireEvent]:
        return self._take(_frame(data))

    def read_saved(self, body: bytes) -> list[WireEvent]:
        events: list[WireEvent] = []
        lines = Lines()
        for record in (*lines.feed(body), *lines.close()):
            if self._answer is None or string(record.value, "event", "type") == "response.created":
                self._answer, self._session, self._response, events = self.new_answer(), "", "", []
            events += self._take(record)
        return events

    def _take(self, record: Record) -> list[WireEvent]:
        event, session = at(record.value, "event"), string(record.value, "session_id")
        kind = string(event, "type")
        if kind == "conversation.attached":
            self._attached = record
        if self._answer is None or not self._concerns_us(session, event):
            return []
        if kind != "response.created":
            return self._answer.take(record)
        self._session, self._response = session, string(event, "response", "id")
        events = self._answer.take(record)
        if self._attached and string(self._attached.value, "session_id") == session:
            events += self._answer.take(self._attached)
        return events

    def _concerns_us(self, session: str, event: object) -> bool:
        kind, cause = string(event, "type"), string(event, "client_event_id")
        if self._request and cause and kind in ("response.created", "error"):
            return cause == self._request
        if session and self._session not in ("", session):
            return False
        if kind == "response.created":
            return not self._response
        if kind == "conversation.attached" or kind.startswith("response."):
            its = string(event, "response_id") or string(event, "response", "id")
            return bool(self._response) and its in ("", self._response)
        return True


def _frame(data: bytes) -> Record:
    return read_record(data.decode(errors="replace"))
