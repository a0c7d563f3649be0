"""The routes of www.perplexity.ai that its page uses during a chat."""

from starlette.responses import JSONResponse
from starlette.routing import Route

from ..account import Features
from ..standin import StandIn
from ..streaming import Stream
from .wire import Encoder

EVENT_STREAM = "text/event-stream; charset=utf-8"


class Perplexity(StandIn):
    name = "perplexity"
    host = "www.perplexity.ai"
    features = Features(guests=True)

    def routes(self):
        return [
            Route("/", self.page),
            Route("/search/{slug:path}", self.page),
            Route("/api/auth/session", self._account),
            Route("/rest/thread/{slug}", self._thread),
            Route("/rest/sse/perplexity_ask", self._ask, methods=["POST"]),
            Route("/rest/sse/perplexity_ask/reconnect/{id}", self._resume, methods=["GET", "POST"]),
            Route("/rest/sse/perplexity_terminate", self._terminate, methods=["POST"]),
        ]

    async def _account(self, request):
        return JSONResponse({} if self.faults.signed_out else {"user": {"username": "tester"}})

    async def _thread(self, request):
        generations = await self.history(request.path_params["slug"])
        entries = [Encoder(generation, generation.content()).entry() for generation in generations]
        return JSONResponse({"status": "success", "entries": entries, "has_next_page": False})

    async def _ask(self, request):
        body = await request.json()
        previous = self.find(body["params"].get("last_backend_uuid"))
        generation = self.accept(body["query_str"], previous and previous.conversation)
        encoder = Encoder(generation, generation.content(0))
        return Stream(generation, encoder, EVENT_STREAM, linger_s=1)

    async def _resume(self, request):
        generation = self.find(request.path_params["id"])
        if generation is None:
            return JSONResponse({}, 403)
        encoder = Encoder(generation, generation.content(), resumed=True)
        return Stream(generation, encoder, EVENT_STREAM, start=len(generation.played), linger_s=1)

    async def _terminate(self, request):
        self.stop((await request.json())["entry_uuid"])
        return JSONResponse({})
