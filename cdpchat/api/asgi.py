"""One HTTP response for one question: its keep-alives, its retries and its client's leaving."""

import json

import trio
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from cdpchat._background import open_background_nursery
from cdpchat.api.asking import Asker
from cdpchat.api.dialect import Frames, Writer
from cdpchat.api.failures import NO_RETRY, error_body, error_response, json_response
from cdpchat.api.question import Reply
from cdpchat.api.relay import Caller
from cdpchat.api.retries import Attempts, Identity, Outcome
from cdpchat.api.routing import PROVIDER_HEADER
from cdpchat.chat.service import TurnTask
from cdpchat.errors import ChatError
from cdpchat.store.records import digest
from cdpchat_drivers.events import Event, TextDelta, TextReplace

KEEP_ALIVE_S = 10.0
# Until the first byte, a failure can still have its own status. Node gives up after 300 s.
STREAM_COMMITS_S = 20.0
BODY_COMMITS_S = 240.0
SEND_LIMIT_S = 120.0


class AskingResponse:
    """The ASGI response to one question. It owns a nursery, as a generator safely cannot."""

    def __init__(self, asker: Asker, attempts: Attempts, writer: Writer, request: bytes) -> None:
        self._asker, self._attempts = asker, attempts
        self._writer, self._request = writer, request
        self._stream = writer.question.stream
        self._committed = False
        self._given: list[str] = []
        self._turns: list[TurnTask] = []
        self._writing = trio.Lock()
        self._scope = trio.CancelScope()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send = send
        with self._scope:
            async with open_background_nursery() as nursery:
                nursery.start_soon(self._heed_leaving, receive)
                nursery.start_soon(self._keep_alive)
                outcome = await self._outcome(Headers(scope=scope))
            if self._committed or (self._stream and isinstance(outcome, Reply)):
                await self._end(outcome)
            elif isinstance(outcome, Reply):
                body = self._writer.whole(outcome)
                await json_response(body, headers=self._headers())(scope, receive, send)
            else:
                await error_response(outcome)(scope, receive, send)

    async def _outcome(self, headers: Headers) -> Outcome:
        question, named = self._writer.question, headers.get("idempotency-key", "")
        question.fallback = headers.get(PROVIDER_HEADER, "")
        marked = headers.get("x-stainless-retry-count", "0") != "0"
        request = Identity(question.digest, digest(self._request), named and digest(named), marked)
        try:
            if retried := await self._attempts.retried_by(request):
                self._name(retried[0])
                return retried[1]
        except ChatError as error:
            return error
        with self._attempts.making(request) as attempt:
            try:
                caller = Caller(self._began, self._tell, self._writer.rewrites)
                attempt.outcome = await self._asker.ask(question, caller)
            except ChatError as error:
                attempt.outcome = error
            finally:
                attempt.sent = next((turn.id for turn in self._turns if turn.may_be_sent), "")
            return attempt.outcome

    def _began(self, turn: TurnTask) -> str:
        self._turns.append(turn)
        self._name(turn.id)
        return self._writer.turn_id

    def _name(self, turn_id: str) -> None:
        if not self._committed:
            self._writer.turn_id = turn_id

    async def _tell(self, event: Event) -> None:
        if isinstance(event, TextReplace):
            self._given.clear()
        if isinstance(event, TextDelta | TextReplace):
            self._given.append(event.text)
        if self._stream:
            await self._write(self._writer.event(event))

    async def _end(self, outcome: Outcome) -> None:
        writer, given = self._writer, "".join(self._given)
        if not self._stream and isinstance(outcome, ChatError):
            # The status has gone. Only an unfinished body keeps this from passing as success.
            await self._write(iter([json.dumps(error_body(outcome))]))
            return
        if isinstance(outcome, ChatError):
            await self._write(writer.failure(outcome))
        elif not self._stream:
            await self._write(iter([json.dumps(writer.whole(outcome))]))
        else:
            if outcome.text.startswith(given) and outcome.text != given:
                await self._write(writer.event(TextDelta(outcome.text[len(given) :])))
            elif outcome.text != given.rstrip():
                await self._write(writer.event(TextReplace(outcome.text)))
            await self._write(writer.closing(outcome))
        await self._send({"type": "http.response.body"})

    async def _write(self, frames: Frames) -> None:
        with trio.move_on_after(SEND_LIMIT_S):
            async with self._writing:
                opening = ""
                if not self._committed:
                    self._committed = True
                    await self._send_head()
                    opening = "".join(self._writer.opening()) if self._stream else ""
                body = (opening + "".join(frames)).encode()
                await self._send({"type": "http.response.body", "body": body, "more_body": True})
            return
        self._scope.cancel()  # The client has stopped reading.

    async def _send_head(self) -> None:
        kind = "text/event-stream" if self._stream else "application/json"
        headers = NO_RETRY | self._headers() | {"content-type": kind, "cache-control": "no-store"}
        raw = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": 200, "headers": raw})

    def _headers(self) -> dict[str, str]:
        ignored = ", ".join(self._writer.question.ignored)
        return {"x-cdpchat-ignored": ignored} if ignored else {}

    async def _keep_alive(self) -> None:
        await trio.sleep(STREAM_COMMITS_S if self._stream else BODY_COMMITS_S)
        while True:
            with trio.CancelScope(shield=True):  # Or a head could be left half written.
                await self._write(self._writer.keep_alive() if self._stream else iter(" "))
            await trio.sleep(KEEP_ALIVE_S)

    async def _heed_leaving(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._scope.cancel()
