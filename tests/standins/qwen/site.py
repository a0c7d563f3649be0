"""The routes of chat.qwen.ai that its page uses during a chat.

`options` for the page: `unmarked_temporary` (a temporary chat gives no sign of it) and
`resumes_midway` (a resumed stream does not repeat what has come). Set `rival` to the text of a
second answer, which then comes interleaved with each first one.
The history's route is our own invention.
"""

import uuid

from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

from ..account import Features, Model
from ..script import Drop, Handoff
from ..standin import StandIn
from ..streaming import Stream
from .wire import ERRORS, Encoder

COMPLETIONS = "/api/v2/chat/completions"
EVENT_STREAM = "text/event-stream"


class Qwen(StandIn):
    name = "qwen"
    host = "chat.qwen.ai"
    features = Features(
        temporary=True,
        guests=True,
        saves_model=True,
        served_model=False,
        names_substitute=True,
        reset_time=False,
        uploads=False,
        known_history=False,
        known_chat_list=False,
        page_has_sources=False,
        page_has_reasoning=False,
    )
    models = (
        Model("Qwen3.7-Plus", "qwen3.7-plus"),
        Model("Qwen3.8-Max-Preview", "qwen3.8-max-preview"),
        Model("Qwen3.8-Max", "qwen3.8-max"),
        Model("Qwen3-Coder", "qwen3-coder-plus", in_submenu=True),
    )

    def __init__(self):
        super().__init__()
        self.rival = ""

    def routes(self):
        return [
            Route("/", self.page),
            Route("/c/{id}", self.page),
            Route("/stored/{id}", self._history),
            Route("/api/v2/chats/new", self._new_chat, methods=["POST"]),
            Route(COMPLETIONS, self._complete, methods=["POST"]),
            Route(COMPLETIONS, self._resume),
            Route(f"{COMPLETIONS}/stop", self._stop, methods=["POST"]),
        ]

    def refusal_response(self, refusal):
        """All come with HTTP 200."""
        if refusal.wall == "challenge":
            return HTMLResponse(
                "<!doctype html><script>location = '/check?session=secret'</script>"
            )
        kind = {429: "rate_limit", 401: "sign_in", 403: "sign_in"}.get(refusal.status, "error")
        return JSONResponse({"success": False, "data": ERRORS[kind]})

    async def _new_chat(self, request):
        return JSONResponse({"success": True, "data": {"id": str(uuid.uuid4())}})

    async def _complete(self, request):
        body = await request.json()
        generation = self.accept(
            body["messages"][0]["content"],
            request.query_params["chat_id"],
            model=body["model"],
            temporary=body["chat_mode"] == "local",
        )
        return Stream(generation, Encoder(generation, self.rival), EVENT_STREAM)

    async def _resume(self, request):
        generation = self.find(request.query_params["response_id"])
        cuts = [
            n for n, step in enumerate(generation.played, 1) if isinstance(step, Drop | Handoff)
        ]
        start = max(cuts, default=0)
        encoder = Encoder(generation, repeats=0 if self.options.get("resumes_midway") else start)
        return Stream(generation, encoder, EVENT_STREAM, start=start)

    async def _stop(self, request):
        self.stop((await request.json())["response_id"])
        return JSONResponse({"success": True})

    async def _history(self, request):
        return JSONResponse(
            [
                {"id": each.id, "prompt": each.prompt, "running": each.running}
                | {"records": [] if each.running else Encoder(each).stored()}
                for each in await self.history(request.path_params["id"])
            ]
        )
