"""The routes of www.perplexity.ai that its page uses during a chat.

With `options["from_first"]`, a thread is paged from its oldest turn.
"""

import json
import uuid

from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from ..account import MODELS, Features, Model
from ..standin import StandIn
from ..streaming import Stream
from ..uploads import read_form
from .wire import Encoder

EVENT_STREAM = "text/event-stream; charset=utf-8"
BUCKET = "ppl-ai-file-upload.s3.amazonaws.com"
# A mode other than search takes the model's place in a request.
_MODES = {"pplx_alpha": "research", "pplx_study": "study"}


class Perplexity(StandIn):
    name = "perplexity"
    host = "www.perplexity.ai"
    extra_hosts = (BUCKET,)
    chat_prefix = "/search/"
    project_path = "/projects/{name}-{id}"
    features = Features(
        modes=("search", "research"), temporary=True, saves_model=True, guests=True, projects=True
    )
    models = (Model("Best", "turbo"), *MODELS)

    def routes(self):
        return [
            Route("/", self.page),
            Route("/search/{slug:path}", self.page),
            Route("/projects/{project}", self.project_page),
            Route("/api/auth/session", self._account),
            Route("/rest/thread/{slug}", self._thread),
            Route("/rest/sse/perplexity_ask", self._ask, methods=["POST"]),
            Route("/rest/sse/perplexity_ask/reconnect/{id}", self._resume, methods=["GET", "POST"]),
            Route("/rest/sse/perplexity_terminate", self._terminate, methods=["POST"]),
            Route("/rest/uploads/batch_create_upload_urls", self._places, methods=["POST"]),
            Route("/", self._store, methods=["POST"]),
            Route("/rest/sse/attachment_processing/subscribe", self._processing, methods=["POST"]),
        ]

    async def missing_project(self, request):
        return HTMLResponse("<main><h1>This project is private</h1></main>")

    async def _account(self, request):
        return JSONResponse({} if self.faults.signed_out else {"user": {"username": "tester"}})

    async def _thread(self, request):
        generations = await self.history(request.path_params["slug"])
        query, title = request.query_params, self.title(request.path_params["slug"])
        from_first = query.get("from_first") == "true"
        generations, cursor = self.window(generations, query.get("cursor"), from_first=from_first)
        entries = [Encoder(generation, generation.content()).entry() for generation in generations]
        more = {"has_next_page": bool(cursor), "next_cursor": cursor}
        return JSONResponse({"entries": entries, "thread_metadata": {"title": title}, **more})

    async def _ask(self, request):
        body = await request.json()
        params = body["params"]
        last = params.get("last_backend_uuid")
        # Until its history has loaded the page gives the slug, which is no seeded turn's id.
        previous = self.find(last) or self._conversations.get(last, [None])[0]
        mode = _MODES.get(params["model_preference"])
        generation = self.accept(
            body["query_str"],
            previous and previous.conversation,
            model=None if mode else params["model_preference"],
            modes=[mode or "search"],
            temporary=params["is_incognito"],
            project=params.get("target_collection_uuid"),
            files=self.uploads.files(url.rpartition("/")[2] for url in params["attachments"]),
        )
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

    async def _places(self, request):
        place = {"file_uuid": str(uuid.uuid4()), "s3_bucket_url": f"https://{BUCKET}/"}
        return JSONResponse({"results": [place]})

    async def _store(self, request):
        form = await read_form(request)
        self.uploads.receive(form["file"], form["key"])
        return Response(status_code=204)

    async def _processing(self, request):
        uploads = [self.uploads.find(each) for each in (await request.json())["file_uuids"]]

        async def reports():
            yield ": hello\n\n"
            for upload in uploads:
                report = {"file_uuid": upload.id, "success": await upload.settled()}
                yield f"event: message\ndata: {json.dumps(report)}\n\n"
            yield "event: end_of_stream\ndata: {}\n\n"

        return StreamingResponse(reports(), media_type=EVENT_STREAM)
