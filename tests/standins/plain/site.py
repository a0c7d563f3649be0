"""A chat that cdpchat has no driver for: a textarea, and replies in a format of its own."""

from contextlib import suppress

from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from ..standin import StandIn
from ..streaming import Stream, relay
from .wire import Encoder

RECORDS = "application/x-ndjson"

_SELECTORS = {
    "composer": "textarea",
    "answer": ".bot .body",
    "stop": "button.stop",
    "send": "button.send",
    "done": ".bot .actions",
    "error": ".notice",
    "question": ".user",
}


class Plain(StandIn):
    """`options["send_over"]` and `options["resume_over"]` are each `fetch` or `socket`."""

    name = "plain"
    host = "chat.example.test"

    def __init__(self):
        super().__init__()
        self.options = {"send_over": "fetch", "resume_over": "fetch"}

    def hooks(self, *optional):
        """A site file's [page] table: the required keys, and any others that are named."""
        return {key: [_SELECTORS[key]] for key in ("composer", "answer", "stop", *optional)}

    def routes(self):
        return [
            Route("/", self.page),
            Route("/c/{id}", self.page),
            Route("/api/history/{id}", self._history),
            Route("/api/say", self._say, methods=["POST"]),
            Route("/api/follow/{id}", self._follow),
            Route("/api/halt/{id}", self._halt, methods=["POST"]),
            WebSocketRoute("/api/socket", self._socket),
        ]

    async def _history(self, request):
        generations = await self.history(request.path_params["id"])
        return JSONResponse([Encoder(each, each.content()).state() for each in generations])

    async def _say(self, request):
        generation, encoder, _ = self._open(await request.json())
        return Stream(generation, encoder, RECORDS)

    async def _follow(self, request):
        generation, encoder, start = self._open({"follow": request.path_params["id"]})
        return Stream(generation, encoder, RECORDS, start=start)

    async def _halt(self, request):
        self.stop(request.path_params["id"])
        return JSONResponse({})

    async def _socket(self, socket):
        async def write(data):
            await socket.send_text(data.decode())

        await socket.accept()
        with suppress(WebSocketDisconnect):
            while True:
                generation, encoder, start = self._open(await socket.receive_json())
                await relay(generation, encoder, write, start)

    def _open(self, order):
        if "follow" in order:
            generation = self.find(order["follow"])
        else:
            generation = self.accept(order["say"], order.get("room"))
        start = len(generation.played)
        return generation, Encoder(generation, generation.content(start)), start
