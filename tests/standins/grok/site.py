"""The routes of grok.com that its page uses during a chat.

`options` for the page: `old` (the markup and the two-frame send of August 2026), `free` (all but
the first model open an offer to upgrade), `unmarked_private` (the switch gives no sign of its
state), `repeats_send`, and `starts_in_s` (a textarea stands in for the editor this long).
The history's route and the frames `response.cancel` and `response.follow` are our own inventions.
"""

import uuid
from contextlib import suppress

import trio
from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from ..account import Features, Model
from ..script import Drop
from ..standin import Refused, StandIn
from ..streaming import relay
from .wire import Encoder, frame, stream_error


class Grok(StandIn):
    name = "grok"
    host = "grok.com"
    features = Features(
        temporary=True,
        guests=True,
        reset_time=False,
        uploads=False,
        known_history=False,
        known_chat_list=False,
        page_has_sources=False,
    )
    models = tuple(Model(name, name.lower()) for name in ("Fast", "Auto", "Expert", "Heavy"))

    def routes(self):
        return [
            Route("/", self.page),
            Route("/c/{id}", self.page),
            Route("/stored/{id}", self._history),
            WebSocketRoute("/ws/mgw/", self._gateway),
            WebSocketRoute("/ws/bot/", self._bot),
        ]

    async def _history(self, request):
        return JSONResponse(
            [
                {"id": each.id, "prompt": each.prompt, "running": each.running}
                | {"frames": [] if each.running else Encoder(each, "").stored()}
                for each in await self.history(request.path_params["id"])
            ]
        )

    async def _bot(self, socket):
        await socket.accept()
        with suppress(WebSocketDisconnect):
            while True:
                await socket.send_text(await socket.receive_text())

    async def _gateway(self, socket):
        await socket.accept()
        async with trio.open_nursery() as nursery:
            connection = _Connection(self, socket, nursery)
            with suppress(WebSocketDisconnect):
                while True:
                    await connection.take(**await socket.receive_json())
            nursery.cancel_scope.cancel()


class _Connection:
    """One page's socket. A session's id is that of its conversation."""

    def __init__(self, site, socket, nursery):
        self._site, self._socket, self._nursery = site, socket, nursery
        self._sessions = {}
        self._item = self._last = None

    async def take(self, event, session_id=""):
        match event["type"]:
            case "session.create":
                session = event["session"]
                session_id = session["x_grok"].get("conversation_id") or str(uuid.uuid4())
                self._sessions[session_id] = session
                attached = {"conversation": {"id": session_id}}
                await self._write(frame(session_id, "conversation.attached", **attached))
            case "conversation.item.create":
                self._item = event["item"]
            case "response.create":
                await self._respond(session_id, event)
            case "response.follow":
                self._nursery.start_soon(self._relay, self._site.find(event["response_id"]), "")
            case "response.cancel":
                self._site.stop(event["response_id"])
            case "ping":
                await self._write(frame(session_id, "pong"))

    async def _respond(self, session_id, event):
        session, item = self._sessions[session_id], event.get("item") or self._item
        if self._last:  # The last answer's trimmings can be this late.
            await self._write(Encoder(self._last, "").suggestions())
        try:
            generation = self._last = self._site.accept(
                "".join(chunk["text"]["text"] for chunk in item["x_grok"]["input_chunks"]),
                session_id,
                model=session["model"],
                temporary=session["x_grok"]["is_temporary"],
            )
        except Refused as refused:
            kind = "rate_limit" if refused.args[0].status == 429 else "error"
            await self._write(stream_error(session_id, event["event_id"], kind))
        else:
            self._nursery.start_soon(self._relay, generation, event["event_id"])

    async def _relay(self, generation, cause):
        with suppress(WebSocketDisconnect):
            if isinstance(await relay(generation, Encoder(generation, cause), self._write), Drop):
                await self._socket.close(1011)

    async def _write(self, data):
        for line in data.splitlines():
            await self._socket.send_text(line.decode())
