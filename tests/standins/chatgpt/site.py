"""The routes of chatgpt.com that its page uses during a chat.

`options` takes `layout` ("shell" or "classic"), `components` (the shell's second renderer),
`hidden_copy`, `stuck_in_progress`, `busy_mark_delay_s`, `efforts`, `unmarked_guest` and `mapping`
(the history is one tree, as older clients get it).
"""

import mimetypes
from urllib.parse import urlencode

from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute

from ..account import Features, File
from ..standin import ABANDONED, StandIn
from ..streaming import Stream
from . import research, socket
from .wire import HIDDEN, Encoder, message

API = "/backend-api"
EVENT_STREAM = "text/event-stream; charset=utf-8"
_EFFORTS = {None: "instant", "standard": "medium", "extended": "high", "max": "extra", "pro": "pro"}


class ChatGPT(StandIn):
    name = "chatgpt"
    host = "chatgpt.com"
    extra_hosts = ("ws.chatgpt.com", "app.web-sandbox.oaiusercontent.com")
    project_path = "/g/g-p-{id}-{name}/project"
    features = Features(
        modes=("research", "search", *_EFFORTS.values()),
        temporary=True,
        images=True,
        saves_model=True,
        guests=True,
        projects=True,
    )

    def __init__(self):
        super().__init__()
        # The send is answered with nothing but the name of a topic on the socket.
        self.hands_off = False
        # False: a broken stream cannot be resumed, and the page reads the conversation instead.
        self.resumes = True
        # Asked for research, it answers as in any turn, as it does with a question of its own.
        self.clarifies = False
        # The bytes of generated files, by name. Any other file has expired.
        self.sandbox = {}
        self.guest_sends = 0
        self._encoders = {}

    def routes(self):
        return [
            Route("/", self.page),
            Route("/c/{id}", self.page),
            Route("/g/{project}/project", self.project_page),
            Route(f"{API}/f/conversation", self._send, methods=["POST"]),
            Route(f"{API}/f/conversation/prepare", self._nothing, methods=["POST"]),
            Route(f"{API}/conversation/init", self._nothing, methods=["POST"]),
            Route(f"{API}/f/conversation/resume", self._resume, methods=["POST"]),
            Route(f"{API}/stop_conversation", self._stop, methods=["POST"]),
            Route(f"{API}/conversation/{{id}}/stream_status", self._status),
            Route(f"{API}/conversation/{{id}}/interpreter/download", self._find_file),
            Route("/frame", self._nothing),
            Route(f"{API}/conversations/{{id}}", self._conversation),
            Route(f"{API}/conversations/{{id}}/messages", self._conversation),
            Route(f"{API}/conversation/{{id}}", self._conversation),
            Route(f"{API}/files", self._upload, methods=["POST"]),
            Route(f"{API}/estuary/content", self._content),
            Route("/unauth-mweb/conversation/updates", self._guest_send, methods=["POST"]),
            WebSocketRoute("/p1/ws/user/tester", self._socket),
        ]

    async def missing_project(self, request):
        dialog = """<dialog id="gone">Project not found <button>OK</button></dialog>
            <script>gone.showModal()</script>"""
        return await self.page(request, more=dialog)

    def refusal_response(self, refusal):
        if refusal.status != 429:
            return super().refusal_response(refusal)
        detail = {"code": "model_cap_exceeded", "clears_in": refusal.retry_after_s}
        return JSONResponse({"detail": detail}, 429)

    async def _send(self, request):
        body = await request.json()
        (prompt,) = body["messages"]
        hints = ["research" if hint == research.HINT else hint for hint in body["system_hints"]]
        generation = self.accept(
            prompt["content"]["parts"][-1].replace(research.MENTION, "", "research" in hints),
            body.get("conversation_id"),
            model=body["model"],
            modes=[_EFFORTS[body.get("thinking_effort")], *hints],
            temporary=body.get("history_and_training_disabled", False),
            project=body["conversation_mode"].get("gizmo_id", "").removeprefix("g-p-") or None,
            files=self.uploads.files(f["id"] for f in prompt["metadata"].get("attachments", [])),
        )
        if "research" in hints and not self.clarifies:
            self._encoders[generation.id] = app = research.ResearchEncoder(generation, prompt["id"])
            return Response(app.acknowledgement(), media_type=EVENT_STREAM)
        encoder = Encoder(generation, prompt["id"], components=self.options.get("components"))
        self._encoders[generation.id] = encoder
        if self.hands_off:
            return Response(encoder.handoff(), media_type=EVENT_STREAM)
        return Stream(generation, encoder, EVENT_STREAM)

    async def _resume(self, request):
        if not self.resumes:
            return JSONResponse({"detail": "Not Found"}, 404)
        encoder = self._encoders[self._latest((await request.json())["conversation_id"]).id]
        return Stream(encoder.generation, encoder, EVENT_STREAM, start=encoder.position)

    async def _stop(self, request):
        self.stop(self._latest((await request.json())["conversation_id"]).id)
        return JSONResponse({})

    async def _status(self, request):
        running = self._latest(request.path_params["id"]).running
        return JSONResponse({"status": "IS_STREAMING" if running else "COMPLETE"})

    async def _conversation(self, request):
        generations = await self.history(request.path_params["id"])
        if not generations or generations[0].message.temporary:
            return JSONResponse({"detail": "Not Found"}, 404)
        about = {"title": self.title(request.path_params["id"])}
        is_tree, cursor = "/conversation/" in request.url.path, None
        if not is_tree:
            generations, cursor = self.window(generations, request.query_params.get("before"))
        encoders = [self._encoders.get(g.id) or Encoder(g, f"{g.id}-prompt") for g in generations]
        line = [] if cursor else [message("rules", "system", "Be helpful.", HIDDEN)]
        line += [each for encoder in encoders for each in encoder.stored()]
        about["current_node"] = line[-1]["id"]
        if is_tree:
            return JSONResponse(about | {"mapping": self._tree(line)})
        more = {"has_previous_page": bool(cursor), "start_cursor": cursor}
        return JSONResponse(about | {"messages": line, "page_info": more})

    def _tree(self, line):
        nodes, parent = {"root": {"message": None, "parent": None}}, "root"
        for each in line:
            nodes[each["id"]], parent = {"message": each, "parent": parent}, each["id"]
        for each in line if self.faults.branches else ():
            other = message(f"old-{each['id']}", "assistant", ABANDONED, end_turn=True)
            nodes[other["id"]] = {"message": other, "parent": each["id"]}
        return nodes

    async def _upload(self, request):
        upload = self.uploads.receive(File(request.query_params["name"], await request.body()))
        return JSONResponse({"file_id": upload.id if await upload.settled() else None})

    async def _find_file(self, request):
        name = request.query_params["sandbox_path"].rpartition("/")[2]
        if name not in self.sandbox:
            return JSONResponse({"status": "error", "error_code": "ace_pod_expired"})
        url = (
            f"https://{self.host}{API}/estuary/content?{urlencode({'fn': name, 'sig': 'made-up'})}"
        )
        return JSONResponse({"status": "success", "download_url": url, "file_name": name})

    async def _content(self, request):
        if name := request.query_params.get("fn"):
            return Response(self.sandbox[name], media_type=mimetypes.guess_type(name)[0])
        return RedirectResponse(f"/generated/{request.query_params['id']}")

    async def _guest_send(self, request):
        self.guest_sends += 1
        return Response('{"type":"content","markdown":"Hi"}\n', media_type="application/x-ndjson")

    async def _socket(self, websocket):
        await socket.serve(websocket, self._encoders.values())

    async def _nothing(self, request):
        return JSONResponse({})

    def _latest(self, conversation):
        return [g for g in self.generations if g.conversation == conversation][-1]
